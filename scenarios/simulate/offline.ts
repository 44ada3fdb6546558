import { modelBoundFor } from "../../actors/bounds/model.ts";
import type { Environment } from "../../actors/environments/environment.ts";
import { policyValue } from "../../actors/environments/evaluate.ts";
import { play } from "../../actors/environments/play.ts";
import { type OfflineBaseline, peviPolicy } from "../../actors/learners/pevi.ts";
import { type PolicyBound, setUpBound } from "../../streams/agent/bound.ts";
import { demand, demandInteger } from "../../streams/model/errors.ts";
import type { MarkovPolicy } from "../../streams/model/policy.ts";
import type { Trajectory } from "../../streams/model/problem.ts";
import { randomStream } from "../../streams/runtime/random.ts";

/** The baseline of one run, and what the agent may believe of it. */
export interface SettledBaseline {
  readonly policy: MarkovPolicy;
  /** V0. */
  readonly value: number;
  /** What wrappers credit a baseline episode with: V0, or a lower bound on it. */
  readonly credit: number;
  /** The share of δ that is left for the wrappers. */
  readonly deltaLeft: number;
  readonly offline?: {
    readonly behaviourValue: number;
    readonly bound: PolicyBound;
    /** How many trajectories this environment generated: all of them, or 0. */
    readonly simulated: number;
  };
}

/** The share of δ spent on the learned baseline's lower bound. */
const OFFLINE_SHARE = 0.5;

/** Values a given baseline; or learns one, and bounds it from the same offline data. */
export function settleBaseline(
  environment: Environment,
  baseline: MarkovPolicy | OfflineBaseline,
  seed: number,
  delta: number,
): SettledBaseline {
  if (baseline.kind !== "pevi") {
    const value = policyValue(environment, baseline);
    return { policy: baseline, value, credit: value, deltaLeft: delta };
  }
  const { problem } = environment;
  const { behaviour, trajectories } = baseline;
  const behaviourValue = policyValue(environment, behaviour);
  const simulated = typeof trajectories === "number" ? trajectories : 0;
  const history = typeof trajectories === "number"
    ? simulate(environment, behaviour, trajectories, seed)
    : rereadable(trajectories);
  const policy = peviPolicy(problem, history, baseline);
  // The bound holds for all policies at once, so it holds for one chosen from the same data.
  const bound = modelBoundFor(problem);
  const baselineValue = behaviourValue;
  const setting = { problem, baseline: behaviour, baselineValue, delta, episodes: 0, history };
  const { logic, start } = setUpBound(bound, setting, OFFLINE_SHARE);
  return {
    policy,
    value: policyValue(environment, policy),
    credit: logic.lower(start(), policy),
    deltaLeft: delta * (1 - OFFLINE_SHARE),
    offline: { behaviourValue, bound, simulated },
  };
}

/** Earlier episodes are read once by each of their users, so a generator's are kept in a list. */
export function rereadable(episodes: Iterable<Trajectory>): Iterable<Trajectory> {
  return Object.is(episodes[Symbol.iterator](), episodes) ? [...episodes] : episodes;
}

/** The same `count` trajectories each time that they are read, and never all in memory. */
function simulate(
  environment: Environment,
  policy: MarkovPolicy,
  count: number,
  seed: number,
): Iterable<Trajectory> {
  demandInteger("the number of trajectories", count, 1);
  demand(count <= 10_000_000, "the number of trajectories", count, "at most 10,000,000");
  const luckFor = randomStream(seed, "offline environment");
  const coinsFor = randomStream(seed, "offline policy");
  return {
    *[Symbol.iterator](): Iterator<Trajectory> {
      for (let i = 1; i <= count; i++) yield play(environment, policy, luckFor(i), coinsFor(i));
    },
  };
}
