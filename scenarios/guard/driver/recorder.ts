import { serialize } from "node:v8";
import type { AgentSnapshot } from "../../../streams/agent/agent.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import { evolveStanding, pendingOf, type Standing } from "../../../streams/events/live_standing.ts";
import { VERSIONS } from "../../files/versions.ts";
import type { LiveAgent } from "../plan/agent.ts";
import type { Change, Journal, Soon, Waiting } from "../stores/store.ts";
import type { LiveBacklog } from "./backlog.ts";
import type { Sightings } from "./refutation.ts";

/** A restart replays at most about this many events. */
const SNAPSHOT_EVERY = 100_000;

/** Another's snapshot is ignored. Raise the count when any state that is saved changes its shape. */
export const SNAPSHOT_VERSION = `${VERSIONS.belay}/1`;

/** An experiment's state after a commit. It is a cache: the events would rebuild it. */
export interface Snapshot {
  readonly version: string;
  readonly standing: Standing;
  /** What the agent was built from. One that is built otherwise must be shown the whole history. */
  readonly fingerprint: string;
  readonly agent: AgentSnapshot | undefined;
  readonly sightings: Sightings[];
}

/** An experiment's state, as its history has left it. */
export interface State {
  readonly standing: Standing;
  readonly live: LiveAgent;
  readonly backlog: LiveBacklog;
  readonly sightings: Sightings[];
  /** Absent where the store keeps no history, and so needs no snapshot. */
  readonly fingerprint: string | undefined;
}

/** Gives the agent its share of an event. A decision that is not kept at hand is given back. */
export function tellAgent(
  { live: { agent }, backlog }: Pick<State, "live" | "backlog">,
  event: LiveEvent,
): Waiting | undefined {
  switch (event.type) {
    case "PolicyProposed":
    case "LCBComputed":
    case "MixtureChosen":
    case "PolicyCommitted":
    case "EpisodeCompleted":
      return void agent.evolve(event);
    case "ArmServed":
      return backlog.serve(event);
  }
}

/** Numbers an experiment's events, folds each into its state, and commits them in groups. */
export class Recorder {
  readonly #state: State;
  readonly #journal: Journal;
  #change: Change;
  #snapshotAt: number;

  /** `opening` are events that the standing has taken in, and the journal has not. */
  constructor(state: State, journal: Journal, opening: readonly LiveEvent[]) {
    [this.#state, this.#journal] = [state, journal];
    this.#change = this.#begin(state.standing.next - opening.length);
    this.#change.events.push(...opening);
    this.#snapshotAt = state.standing.next;
  }

  /** What has been recorded since the last commit. */
  get uncommitted(): Pick<Change, "events" | "units"> {
    return this.#change;
  }

  record(event: LiveEvent): void {
    const { standing, backlog } = this.#state;
    const change = this.#change;
    (event as { seq: number }).seq = standing.next;
    change.events.push(event);
    evolveStanding(standing, event);
    const shelved = tellAgent(this.#state, event);
    if (shelved) change.shelved.push(shelved);
    if (event.type === "ArmServed") {
      const { unit, episode, probability } = event;
      const action = event.diverted ? standing.baselineArm : event.action;
      change.units.push({ unit, episode, action, probability });
    } else if (event.type === "RewardReported") {
      backlog.report(event.episode, event);
      change.reports.push(event);
    }
  }

  commit(alive: number, snapshot: boolean = false): Soon<void> {
    const { standing, fingerprint, live, sightings } = this.#state;
    const change = this.#change;
    this.#change = this.#begin(standing.next);
    change.closed = this.#change.closedBefore;
    change.alive = alive;
    if (fingerprint && (snapshot || standing.next - this.#snapshotAt >= SNAPSHOT_EVERY)) {
      const [version, agent] = [SNAPSHOT_VERSION, live.agent.save()];
      const saved: Snapshot = { version, standing, fingerprint, agent, sightings };
      change.snapshot = serialize(saved);
      this.#snapshotAt = standing.next;
    }
    return this.#journal.append(change);
  }

  #begin(expected: number): Change {
    const { standing } = this.#state;
    const closed = standing.decisions - pendingOf(standing);
    return {
      expected,
      events: [],
      units: [],
      reports: [],
      shelved: [],
      closedBefore: closed,
      closed,
      alive: 0,
    };
  }
}
