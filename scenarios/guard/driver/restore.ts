import { randomInt } from "node:crypto";
import { deserialize } from "node:v8";
import {
  type ExperimentSpec,
  firstArms,
  type GuardStarted,
  type LiveEvent,
} from "../../../streams/events/live.ts";
import {
  evolveStanding,
  type Standing,
  startStanding,
} from "../../../streams/events/live_standing.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { Encoding } from "../../data/encoding.ts";
import type { Files } from "../../files/files.ts";
import { VERSIONS } from "../../files/versions.ts";
import { pathsOf } from "../../spec/paths.ts";
import { quote } from "../../text/words.ts";
import { liveAgent } from "../plan/agent.ts";
import { changesTo, demandContinuity } from "../plan/changes.ts";
import { encodingIn } from "../plan/encoding.ts";
import { boundByArms, demandPossible, promiseOf } from "../plan/guarantee.ts";
import type { Journal } from "../stores/store.ts";
import { LiveBacklog } from "./backlog.ts";
import type { Clock } from "./clock.ts";
import { type Snapshot, SNAPSHOT_VERSION, type State, tellAgent } from "./recorder.ts";
import { isWatched, sight, type Sightings } from "./refutation.ts";

/** An experiment of the file, whose parts have been found to fit each other. */
export interface Plan {
  readonly spec: ExperimentSpec;
  readonly files: Files;
  /** Its first event, should the store have none. */
  readonly header: Omit<GuardStarted, "at">;
  readonly boundByArms: string | undefined;
  readonly encoding: Encoding | undefined;
}

/** Puts the experiment's name before a refusal. */
export async function inExperiment<Result>(
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`experiment ${quote(name)}: ${error.message}`);
  }
}

export async function planOf(
  experiment: string,
  spec: ExperimentSpec,
  files: Files,
  seed: number = randomInt(2 ** 48 - 1),
): Promise<Plan> {
  const { learner, wrappers } = spec;
  const { agent, baseline } = await liveAgent({
    spec,
    learner,
    arms: firstArms(spec),
    seed,
    files,
  });
  demandPossible(spec, agent.wrappers);
  const splitting = boundByArms(agent.wrappers);
  if (splitting && !spec.arms) {
    throw new InputError(`the ${splitting} bound splits δ by arms, so list them under arms`);
  }
  const header = {
    seq: 0,
    type: "GuardStarted",
    formatVersion: 2,
    experiment,
    seed,
    versions: VERSIONS,
    spec,
    files: pathsOf([learner, wrappers]).map((one) => ({ ...one, sha256: files.sha256(one.path) })),
    baseline,
    ...promiseOf(spec, agent.wrappers),
  } as const;
  return { spec, files, header, boundByArms: splitting, encoding: encodingIn(spec) };
}

function snapshotIn({ snapshot }: Journal): Snapshot | undefined {
  try {
    const saved: Snapshot | undefined = snapshot && deserialize(snapshot);
    return saved?.version === SNAPSHOT_VERSION ? saved : undefined;
  } catch {
    // A newer runtime wrote it, and the events hold all that it does.
    return undefined;
  }
}

/** An experiment's state, and the events that it has yet to commit. */
export interface Restored {
  readonly state: State;
  readonly opening: readonly LiveEvent[];
}

/**
 * Rebuilds an experiment from its journal, and brings it up to the file. It writes nothing. The
 * history is read twice, since the agent cannot be made until all the arms are known.
 */
export async function restore(
  plan: Plan,
  journal: Journal,
  durable: boolean,
  clock: Clock,
): Promise<Restored> {
  const { spec, files } = plan;
  const saved = snapshotIn(journal);
  const { next: savedAt = 0 } = saved?.standing ?? {};
  const sightings = saved?.sightings ?? [];
  const stored = await foldHistory(journal, saved?.standing, sightings);
  const at = clock.now();
  const standing = stored ?? startStanding({ ...plan.header, at });
  const opening: LiveEvent[] = stored ? [] : [standing.header];
  if (stored) {
    demandContinuity(stored, spec, files);
    const changes = changesTo(stored, spec, plan.boundByArms, at);
    for (const change of stored.state === "finished" ? [] : changes) {
      const event = { ...change, seq: stored.next };
      opening.push(event);
      evolveStanding(stored, event);
    }
  }

  const { learner, arms, header: { seed } } = standing;
  const backlog = new LiveBacklog();
  const live = await liveAgent({ spec, learner: spec.learner, arms, seed, files }, backlog);
  const fingerprint = JSON.stringify([learner, plan.header.files, spec.arms && arms.length]);
  const state = {
    standing,
    live,
    backlog,
    sightings,
    fingerprint: durable ? fingerprint : undefined,
  };
  // A finished experiment never asks its agent again.
  if (standing.state === "finished") return { state, opening };
  const agent = saved?.fingerprint === fingerprint ? saved.agent : undefined;
  if (agent) live.agent.restore(agent);
  await replay(journal, agent ? savedAt : 0, state);
  return { state, opening };
}

async function foldHistory(
  journal: Journal,
  standing: Standing | undefined,
  sightings: Sightings[],
): Promise<Standing | undefined> {
  for await (const events of journal.read(standing?.next ?? 0)) {
    for (const event of events) {
      standing = evolveStanding(standing, event);
      if (event.type !== "EpisodeCompleted" || event.spoiled || !isWatched(standing)) continue;
      sight(sightings, event.actions[0], event.rewards[0], standing.header.spec.reward.range);
    }
  }
  return standing;
}

async function replay(journal: Journal, from: number, state: State): Promise<void> {
  const { backlog, live: { agent } } = state;
  backlog.refill(agent.settled, []);
  for await (const events of journal.read(from)) {
    for (const event of events) {
      if (event.type === "EpisodeCompleted" && !backlog.oldest) {
        backlog.refill(agent.settled, await journal.waiting(agent.settled + 1));
      }
      tellAgent(state, event);
    }
  }
  // What is at hand has no rewards, which the journal holds.
  backlog.refill(agent.settled, []);
}
