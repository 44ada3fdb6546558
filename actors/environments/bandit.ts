import { demand, demandNoTypos } from "../../streams/model/errors.ts";
import type { Range } from "../../streams/model/problem.ts";
import { type DeclaredRanges, defineBandit, type Outcome } from "./define.ts";
import { driftingRounds, type DriftOptions, extremeMeans } from "./drift.ts";
import type { Environment } from "./environment.ts";

/** Options of {@linkcode bandit}. */
export interface BanditOptions extends DeclaredRanges, DriftOptions {
  /** Each arm's mean reward. */
  readonly means: readonly number[];
  /** The arms' names; 0, 1, 2… by default. */
  readonly labels?: readonly string[];
  /** The deviation of Gaussian rewards. Without it, rewards are 0 or 1. */
  readonly noise?: number;
}

/** A reward of 1 with this probability, and otherwise 0. */
export function bernoulli(rate: number): Outcome[] {
  return [{ next: 0, probability: rate, reward: 1 }, { next: 0, probability: 1 - rate, reward: 0 }];
}

/** [0, 1], widened to hold these means. Their own range would tell the agent the best one. */
function aroundUnit(means: readonly number[]): Range {
  return [means.reduce((a, b) => Math.min(a, b), 0), means.reduce((a, b) => Math.max(a, b), 1)];
}

/** A multi-armed bandit with Bernoulli or Gaussian rewards: one state and one step. */
export function bandit(options: BanditOptions): Environment {
  demandNoTypos("bandit", options, ["drift", "changes"]);
  const { means, labels, noise, drift, changes = [], ...ranges } = options;
  const drifts = Boolean(drift?.swing) || changes.length > 0;
  const extremes = extremeMeans(means, options);
  const named = !labels ||
    (labels.length === means.length && new Set(labels).size === means.length);
  demand(named, "labels", labels, `${means.length} different names, one for each mean`);
  for (const mean of noise === undefined ? extremes : []) {
    const what = drifts ? "a mean, as it drifts," : "a mean";
    demand(mean >= 0 && mean <= 1, what, mean, "between 0 and 1, unless noise is given");
  }
  // Drifting Gaussian means are in no table, so their ranges are checked here.
  for (const range of drifts ? [ranges.rewardRange, ranges.returnRange] : []) {
    const reached = noise === undefined ? [0, 1] : extremes;
    const wide = !range || reached.every((mean) => mean >= range[0] && mean <= range[1]);
    demand(wide, "a declared range", `[${range}]`, "wide enough for every reward as it drifts");
  }
  const environment = defineBandit({
    rewardRange: ranges.rewardRange ?? aroundUnit(extremes),
    returnRange: ranges.returnRange,
    actions: labels ?? means.length,
    noise,
    outcomes: (_, arm) =>
      noise === undefined
        ? bernoulli(means[arm])
        : [{ next: 0, probability: 1, reward: means[arm] }],
  });
  if (!drifts) return environment;
  const problem = { ...environment.problem, randomRewards: noise === undefined };
  const rounds = driftingRounds(means, options, (mean, luck) => {
    const uniform = luck.uniform();
    return noise === undefined ? Number(uniform < mean) : mean + noise * luck.normal();
  });
  return { ...environment, problem, rounds };
}
