import { gateOf } from "../../../actors/experiment/gate.ts";
import { lanesOf } from "../../../actors/experiment/lanes.ts";
import { ledgerEvents } from "../../../actors/experiment/ledger.ts";
import { referee } from "../../../actors/experiment/referee.ts";
import type { Assignment } from "../../../actors/experiment/serve.ts";
import { type ExperimentState, pendingOf } from "../../../actors/experiment/state.ts";
import { statusOf } from "../../../actors/experiment/summary.ts";
import { verdictOn } from "../../../actors/experiment/trial.ts";
import { FORMAT_VERSION, UNNUMBERED } from "../../../streams/events/events.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import type { Dispatcher } from "../../../streams/runtime/dispatcher.ts";
import type { LiveAgent } from "../../define/experiment/agent.ts";
import { VERSIONS } from "../../support/files/versions.ts";
import { quote } from "../../support/text/words.ts";
import { type Decided, GuardError, type Observed } from "../calls/api.ts";
import { invalid, type Observation, type Question } from "../calls/requests.ts";
import { hasherFor } from "../stores/hash.ts";
import type { Journal, MaybePromise, StoredDefinition } from "../stores/store.ts";
import type { Clock } from "./clock.ts";
import { Decider, type Known } from "./decider.ts";
import { nearestArm } from "./questions.ts";
import { Recorder } from "./recorder.ts";
import { RequestCounter } from "./request_counter.ts";
import type { Restored } from "./restore.ts";
import { Rewards } from "./rewards.ts";
import { Settler } from "./settler.ts";
import { upgradeRows } from "./upgrade.ts";

const seq = UNNUMBERED;

/** A learner that has owed an answer for this many milliseconds will give none. */
const HUNG = 60_000;

/**
 * The live driver of one agent: it turns calls into events. Its answers stand only once `commit`
 * has resolved. After any error but a `GuardError`, it must be rebuilt from its journal.
 */
export class Experiment {
  readonly journal: Journal;
  readonly hash: (text: string) => string;
  readonly #live: LiveAgent;
  readonly #settler: Settler;
  readonly #rewards: Rewards;
  readonly #decider: Decider;
  readonly #standing: ExperimentState;
  readonly #recorder: Recorder;
  readonly #dispatcher: Dispatcher<LiveEvent>;
  readonly #committed: (events: readonly LiveEvent[]) => void;
  readonly #clock: Clock;
  /** The clock's leaps that it has taken in. */
  #leapt = 0;
  #openedAt = 0;
  #committedAt = 0;
  /** The time of this turn. It never goes back, but by a recorded leap. */
  #at: number;
  readonly #terms: Pick<Restored, "promised" | "aims">;
  readonly #hadSnapshot: boolean;
  readonly #requests = new RequestCounter();

  /** `committed` hears of events once they are in the store. */
  constructor(
    restored: Restored,
    journal: Journal,
    clock: Clock,
    committed: (events: readonly LiveEvent[]) => void,
  ) {
    const { standing, live, dispatcher, promised, aims } = restored;
    [this.#standing, this.#live, this.#dispatcher] = [standing, live, dispatcher];
    [this.journal, this.#clock, this.#committed] = [journal, clock, committed];
    this.#recorder = new Recorder(restored, journal, dispatcher);
    this.#decider = new Decider(restored, this.#recorder, this.#requests, () => this.#referee());
    [this.#at, this.#hadSnapshot] = [standing.at, restored.saved !== undefined];
    this.#terms = { promised, aims };
    this.hash = hasherFor(journal.key);
    this.#settler = new Settler(restored, journal, () => {
      const { units, reports } = this.#recorder.uncommitted;
      return units.length + reports.size > 0 ? this.commit() : undefined;
    });
    this.#rewards = new Rewards(standing, this.#recorder, dispatcher, this.hash);
  }

  get pending(): number {
    return pendingOf(this.#standing);
  }

  /** The length of its history. */
  get events(): number {
    return this.#standing.next;
  }

  get fault(): string | null {
    return this.#standing.state === "finished" ? null : this.#decider.fault;
  }

  get isHung(): boolean {
    return this.#clock.now() - (this.#decider.stuckSince ?? Infinity) > HUNG;
  }

  get finishedAt(): number | undefined {
    return this.#standing.state === "finished" ? this.#standing.at : undefined;
  }

  /** Whether a turn would record nothing. */
  get isIdle(): boolean {
    const now = this.#clock.now();
    return this.#leapt === this.#clock.leapt && this.#requests.isEmpty &&
      this.#settler.next(now) === undefined;
  }

  /** After a crash, the time since the last commit counts as an outage, so it is kept short. */
  get mustNoteTime(): boolean {
    if (this.pending === 0) return false;
    const windows = lanesOf(this.#standing.header).map(({ window }) => window || Infinity);
    return this.#clock.now() - this.#committedAt >= Math.max(10_000, Math.min(...windows) / 100);
  }

  /** Whether there is anything to commit. */
  get changed(): boolean {
    return this.#recorder.uncommitted.events.length > 0;
  }

  /**
   * Commits the start or the restart. Downtime ends here, however long the rebuilding took.
   * `requested` is the definition, where a request has just given it.
   */
  async open(maxPending: number, stored: StoredDefinition, requested?: unknown): Promise<void> {
    const { state, header, formatVersion, next } = this.#standing;
    const { events } = this.#recorder.uncommitted;
    const isRestart = state !== "finished" && events[0] !== header;
    // A finished one records no restart, so only its snapshot shows that its rows were upgraded.
    const revisions = formatVersion < FORMAT_VERSION && (isRestart || !this.#hadSnapshot)
      ? await upgradeRows(this.journal, this.#standing, next - events.length)
      : [];
    const at = this.#at = this.#openedAt = this.#clock.now();
    this.#leapt = this.#clock.leapt;
    this.#recorder.uncommitted.definition = stored;
    if (isRestart) {
      this.#dispatcher.drain([{
        seq,
        type: "GuardRestarted",
        at,
        downtime: this.#clock.downSince(this.journal.alive, at),
        versions: VERSIONS,
        maxPending,
        formatVersion: FORMAT_VERSION,
        ...this.#terms,
      }]);
    }
    if (isRestart) this.#dispatcher.drain(revisions);
    if (requested !== undefined && state !== "finished") {
      this.#dispatcher.drain([{ seq, type: "DefinitionPut", at, definition: requested }]);
    }
    await this.commit(true);
  }

  readClock(): void {
    const at = this.#clock.now();
    const downtime = this.#clock.leapt - this.#leapt;
    [this.#at, this.#leapt] = [downtime ? at : Math.max(this.#at, at), this.#clock.leapt];
    if (downtime && this.pending > 0) {
      this.#dispatcher.drain([{ seq, type: "ClockJumped", at, downtime }]);
    }
  }

  /** Whether the oldest pending decision is due, or has yet to be fetched. */
  get mustSettle(): boolean {
    return this.#settler.next(this.#at) !== undefined;
  }

  /** Settles what is due, in order, up to `most` decisions, and gives how many it did. */
  settle(most: number): Promise<number> {
    // A test's answers must not depend on how its calls fall into turns.
    return this.#settler.settle(this.#at, this.#clock.isGiven ? Infinity : most);
  }

  /**
   * Settles the decisions whose windows had closed by the wall clock when it was opened, as it is
   * about to close: their rewards have had a whole opening to come in. Where a guard is open for a
   * moment at a time, nearly all time is an outage, and nothing else would ever settle.
   */
  async settleOverdue(): Promise<void> {
    await this.#settler.settle(this.#at, Infinity, this.#openedAt);
    this.catchUp();
  }

  commit(snapshot: boolean = false): MaybePromise<void> {
    this.#committedAt = this.#at;
    this.#finishIfReady();
    this.#readLedger();
    const { events } = this.#recorder.uncommitted;
    const committing = this.#recorder.commit(this.#at, snapshot);
    return committing ? committing.then(() => this.#committed(events)) : this.#committed(events);
  }

  endUpkeep(): Promise<void> {
    return this.#recorder.upkeep.end();
  }

  #referee(): void {
    const { trial, decisions, state } = this.#standing;
    if (state !== "finished") {
      referee(trial!, decisions, (events) => this.#dispatcher.drain(events));
    }
  }

  /** Under `finish: auto`, finishes on a ready winner that a gate would pass. */
  #finishIfReady(): void {
    const { trial, state } = this.#standing;
    if (state !== "running" || trial!.aims.finish !== "auto") return;
    this.#readLedger();
    const { ready, winner } = trial!.announced;
    if (ready && gateOf(this.#standing, trial!).verdict === "pass") this.#end(winner!);
  }

  #end(action: number): void {
    this.catchUp();
    this.#dispatcher.drain([{ seq, type: "GuardFinished", at: this.#at, action }]);
  }

  #readLedger(): void {
    const standing = this.#standing;
    this.#referee();
    if (!standing.hasMoved || standing.state === "finished") return;
    this.#dispatcher.drain(ledgerEvents(standing, this.#live.agent, this.#at));
  }

  /** `units` are the questions' units, as hashes. */
  decide(
    questions: readonly Question[],
    units: readonly string[],
    known: Known,
  ): MaybePromise<Decided[]> {
    this.#finishIfReady();
    return this.#decider.decide(questions, units, known, this.#at);
  }

  observe(observation: Observation, assignment?: Assignment): Observed {
    const { unit } = observation;
    if (!assignment) {
      this.#requests.unknownReward();
      const error = `no decision is recorded for the unit ${quote(unit)}; report a reward only ` +
        `after decide has given the unit a decision that is not null`;
      return { status: "unknown", error };
    }
    if (this.#standing.state === "finished") return { status: "late" };
    return this.#rewards.record(assignment, observation, this.#at);
  }

  /** Brings the record up to date. Requests that made no decision are counted only now and then. */
  catchUp(): void {
    const counted = this.#requests.take(this.#at);
    if (counted && this.#standing.state !== "finished") this.#dispatcher.drain([counted]);
    this.#readLedger();
  }

  status(): ExperimentStatus {
    this.#finishIfReady();
    this.catchUp();
    return this.glance();
  }

  /** The status as it is, even within a turn. */
  glance(): ExperimentStatus {
    return Object.assign(statusOf(this.#standing, this.#at), { fault: this.fault });
  }

  turnTo(state: "paused" | "running"): ExperimentStatus {
    this.#demandUnfinished();
    const type = state === "paused" ? "GuardPaused" : "GuardResumed";
    if (this.#standing.state !== state) this.#dispatcher.drain([{ seq, type, at: this.#at }]);
    return this.status();
  }

  finish({ arm, force }: { readonly arm: string; readonly force?: boolean }): ExperimentStatus {
    if (this.#decider.actions.get(arm) === this.#standing.finishedWith) return this.status();
    const [action, trial] = [this.#inUse(arm), this.#standing.trial!];
    this.#referee();
    const verdict = verdictOn(trial, action, trial.aims.goal);
    if (!force && action !== trial.baseline && (verdict === "worse" || verdict === "dropped")) {
      const why = verdict === "worse"
        ? "is proven worse than the baseline"
        : "was dropped as harmful";
      throw new GuardError(
        "conflict",
        `${quote(arm)} ${why}; to give it to everyone all the same, add force: true`,
      );
    }
    this.#end(action);
    return this.status();
  }

  restore(arm: string): ExperimentStatus {
    const action = this.#inUse(arm);
    if (this.#standing.trial!.arms.get(action)?.dropped) {
      this.#dispatcher.drain([{ seq, type: "ArmRestored", at: this.#at, action }]);
    }
    return this.status();
  }

  #inUse(arm: string): number {
    this.#demandUnfinished();
    const action = this.#decider.actions.get(arm);
    if (action !== undefined && !this.#standing.arms[action].retired) return action;
    throw invalid(
      "arm",
      arm,
      `the experiment has no such arm in use; ${nearestArm(this.#standing, arm)}`,
    );
  }

  #demandUnfinished(): void {
    const { finishedWith, arms, header } = this.#standing;
    if (finishedWith === null) return;
    throw new GuardError(
      "conflict",
      `${quote(header.experiment)} has finished with ${quote(arms[finishedWith].arm)}, for good; ` +
        `to go on, add an experiment with a new name`,
    );
  }
}
