import { modelBoundFor } from "../../../actors/bounds/model.ts";
import type { Environment } from "../../../actors/environments/environment.ts";
import { policyValue } from "../../../actors/environments/evaluate.ts";
import { play } from "../../../actors/environments/play.ts";
import type { OfflineLearner } from "../../../actors/learners/offline_learner.ts";
import { type OfflineBaseline, peviPolicy } from "../../../actors/learners/pevi.ts";
import { type PolicyBound, setUpBound } from "../../../streams/agent/bound.ts";
import type { Estimated } from "../../../streams/events/header.ts";
import { demand, demandInteger, InputError } from "../../../streams/model/errors.ts";
import { deterministic, type MarkovPolicy, stochastic } from "../../../streams/model/policy.ts";
import { policyFault } from "../../../streams/model/policy_fault.ts";
import type { Problem, Trajectory } from "../../../streams/model/problem.ts";
import { randomStream } from "../../../streams/runtime/random.ts";

/** The baseline of one run, and what the agent may believe of it. */
export interface SettledBaseline {
  readonly policy: MarkovPolicy;
  /** V0. */
  readonly value: number;
  /** What wrappers credit a baseline episode with: V0, or a lower bound on it. */
  readonly credit: number;
  /** The share of δ that is left for the wrappers. */
  readonly deltaLeft: number;
  /** If it was learned, the value of the policy that made its data. */
  readonly behaviourValue?: number;
  readonly estimated?: Estimated;
  readonly offline?: {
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
  const history = offlineData(environment, baseline, seed);
  const policy = baseline.learner
    ? learnedBy(baseline.learner, problem, history, seed)
    : peviPolicy(problem, history, baseline, delta);
  // The bound holds for all policies at once, so it holds for one chosen from the same data, in
  // whatever way. It is the premise of the episode-wise paper's Theorem 6, proven and not assumed.
  const bound = modelBoundFor(problem);
  const baselineValue = behaviourValue;
  const setting = { problem, baseline: behaviour, baselineValue, delta, episodes: 0, history };
  const { logic, start } = setUpBound(bound, setting, OFFLINE_SHARE);
  return {
    policy,
    value: policyValue(environment, policy),
    credit: logic.lower(start(), policy),
    deltaLeft: delta * (1 - OFFLINE_SHARE),
    behaviourValue,
    offline: { bound, simulated },
  };
}

/** The trajectories that a baseline is learned from. */
export function offlineData(
  environment: Environment,
  { behaviour, trajectories }: OfflineBaseline,
  seed: number,
): Iterable<Trajectory> {
  return typeof trajectories === "number"
    ? simulate(environment, behaviour, trajectories, seed)
    : rereadable(trajectories);
}

/** A user's learner is given copies and gives one, so it can alter nothing that the bound reads. */
function learnedBy(
  learner: OfflineLearner,
  problem: Problem,
  history: Iterable<Trajectory>,
  seed: number,
): MarkovPolicy {
  const copies = {
    *[Symbol.iterator](): Iterator<Trajectory> {
      for (const trajectory of history) yield structuredClone(trajectory);
    },
  };
  const random = randomStream(seed, "offline learner")(0);
  const policy = learner.learn(structuredClone(problem), copies, random);
  const fault = policy instanceof Promise ? "it is a promise" : policyFault(policy, problem);
  if (fault) throw new InputError(`the baseline's learner gave what is not a policy: ${fault}`);
  return policy.kind === "deterministic"
    ? deterministic(policy.actions)
    : stochastic(policy.probabilities);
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
