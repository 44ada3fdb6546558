// A bandit with several metrics. Each is a bandit of its own over the same arms, in its own units.

import {
  type Metric,
  type MetricOptions,
  type MetricsOptions,
  rewardRangeOf,
  signed,
} from "../../streams/model/aims.ts";
import { demand, InputError } from "../../streams/model/errors.ts";
import { deterministic } from "../../streams/model/policy.ts";
import { isBandit, type Range } from "../../streams/model/problem.ts";
import { defineBandit } from "./define.ts";
import { driftingRounds, type DriftOptions, extremeMeans } from "./drift.ts";
import type { Environment, Round, Rounds, Sample } from "./environment.ts";
import { play } from "./play.ts";
import { drawnFrom } from "./rounds.ts";

/** A metric of a simulated run. With neither `means` nor `perArm`, the environment supplies it. */
export interface SimulatedMetric extends MetricOptions, DriftOptions {
  /** Each arm's mean. A value is one end of the `range` or the other: by default 0 or 1. */
  readonly means?: readonly number[];
}

/** Where each metric's values come from, in order, and the metrics with their ranges filled in. */
export function sourcesOf(
  environment: Environment,
  { metrics = {} }: MetricsOptions<SimulatedMetric>,
): { sources: (Environment | undefined)[]; metrics: Record<string, SimulatedMetric> } {
  if (!isBandit(environment.problem)) {
    throw new InputError("metrics are for a bandit, and this environment has states or steps");
  }
  const found = Object.entries(metrics).map(([name, metric]) => {
    try {
      const source = sourceOf(environment, name, metric);
      const range = source ? rangeIn(source, metric.range) : metric.range;
      return { source, entry: [name, { ...metric, range }] };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`the metric ${JSON.stringify(name)}: ${error.message}`);
    }
  });
  return {
    sources: found.map(({ source }) => source),
    metrics: Object.fromEntries(found.map(({ entry }) => entry)),
  };
}

function sourceOf(
  { labels: { actions }, metrics = {}, rounds }: Environment,
  name: string,
  metric: SimulatedMetric,
): Environment | undefined {
  const { means, perArm, drift, changes } = metric;
  if (means && perArm) throw new InputError("it has both means and perArm; keep one");
  if ((drift ?? changes) && !means) throw new InputError("drift and changes need means");
  if (perArm) return undefined;
  if (means) return twoValued(actions, means, metric);
  if (!Object.hasOwn(metrics, name)) {
    throw new InputError(
      "nothing says where its values come from; give means (for bandit), column (for arms), " +
        "columns (for labelled) or perArm, or put it among your own environment's metrics",
    );
  }
  const source = metrics[name];
  const own = source?.labels?.actions ?? [];
  const isAlike = own.length === actions.length && isBandit(source.problem) &&
    own.every((label, arm) => label === actions[arm] || label === String(arm));
  if (!isAlike) throw new InputError(`it must be a bandit with the arms ${actions.join(", ")}`);
  if (source.problem.noise > 0) {
    throw new InputError("its values have Gaussian noise, and a metric needs them within a range");
  }
  const cases = source.rounds?.cases;
  const isAligned = cases && cases.length === rounds?.cases?.length &&
    cases.every(({ weight }, i) => weight === rounds.cases![i].weight);
  if (source.rounds?.varies.includes("context") && !isAligned) {
    throw new InputError("it must have the same visitors as the environment");
  }
  return source;
}

function twoValued(
  actions: readonly string[],
  means: readonly number[],
  metric: SimulatedMetric,
): Environment {
  const { range: [least, most] = [0, 1], drift, changes = [] } = metric;
  demand(least < most, "range", `[${least}, ${most}]`, "the least value, and then a greater one");
  const each = `${actions.length} numbers, one for each arm`;
  demand(means.length === actions.length, "means", `[${means}]`, each);
  for (const mean of extremeMeans(means, metric)) {
    demand(mean >= least && mean <= most, "a mean", mean, `in its range, ${least} to ${most}`);
  }
  const chanceOf = (mean: number): number => (mean - least) / (most - least);
  const steady = defineBandit({
    actions,
    rewardRange: [least, most],
    outcomes: (_, arm) => [
      { next: 0, probability: chanceOf(means[arm]), reward: most },
      { next: 0, probability: 1 - chanceOf(means[arm]), reward: least },
    ],
  });
  if (!drift?.swing && changes.length === 0) return steady;
  const rounds = driftingRounds(
    means,
    metric,
    (mean, luck) => luck.uniform() < chanceOf(mean) ? most : least,
  );
  return { ...steady, rounds };
}

function rangeIn({ problem: { rewardRange: [low, high] } }: Environment, given?: Range): Range {
  const isWide = !given || given[0] <= low && given[1] >= high;
  demand(isWide, "range", `[${given}]`, `at least as wide as its values, [${low}, ${high}]`);
  return given ?? [Math.min(0, low), Math.max(1, high)];
}

/** A round whose reward is the goal, with the truth about every metric. */
export interface MeasuredRound extends Round {
  readonly metrics: readonly Round[];
}

/**
 * The environment whose reward is the goal, negated where lower is better. `rounds` are all
 * `MeasuredRound`s, and are there even where nothing varies.
 */
export function measuredEnvironment(
  environment: Environment,
  given: readonly (Environment | undefined)[],
  { metrics, goal }: { readonly metrics: readonly Metric[]; readonly goal: number },
): { environment: Environment; rounds: Rounds } {
  const { actions } = environment.labels;
  const sources = given.map((source, i) =>
    source ?? defineBandit({
      actions,
      rewardRange: metrics[i].range,
      outcomes: (_, arm) => [{ next: 0, probability: 1, reward: metrics[i].perArm![arm] }],
    })
  );
  const sought = metrics[goal];
  const { offsets, probability, reward } = sources[goal].dynamics[0];
  const { problem: { rewardRange, returnRange }, dynamics } = defineBandit({
    actions,
    rewardRange: rewardRangeOf(sought),
    returnRange: rewardRangeOf(sought),
    outcomes: (_, arm) =>
      Array.from(reward.subarray(offsets[arm], offsets[arm + 1]), (value, i) => (
        { next: 0, probability: probability[offsets[arm] + i], reward: signed(sought, value) }
      )),
  });
  const rounds = roundsTogether(environment, sources, sought, goal);
  const { randomRewards } = sources[goal].problem;
  return {
    rounds,
    environment: {
      ...environment,
      problem: { ...environment.problem, rewardRange, returnRange, noise: 0, randomRewards },
      dynamics,
      rounds: rounds.varies.length > 0 ? rounds : undefined,
      sample: signedSample(sources[goal].sample, sought),
      observedWinner: undefined,
    },
  };
}

function roundsTogether(
  { rounds: own }: Environment,
  sources: readonly Environment[],
  sought: Metric,
  goal: number,
): Rounds {
  const steady = sources.map((source): Round => {
    const pulls = source.labels.actions.map((_, arm) => deterministic([[arm]]));
    const pull: Round["pull"] = (arm, luck) => play(source, pulls[arm], luck, luck).rewards[0];
    return { means: source.dynamics[0].meanReward, pull };
  });
  const joined = (metrics: readonly Round[], context?: Round["context"]): MeasuredRound => ({
    metrics,
    context,
    means: Array.from(metrics[goal].means, (mean) => signed(sought, mean)),
    pull: (arm, luck) => signed(sought, metrics[goal].pull(arm, luck)),
  });
  const visitors = own?.varies.includes("context") ? own : undefined;
  const varies = [
    ...new Set([visitors, ...sources.map(({ rounds }) => rounds)]
      .flatMap((rounds) => rounds?.varies ?? [])),
  ];
  if (varies.length === 0) {
    const round = joined(steady);
    return { varies, cases: [{ weight: 1, round }], at: () => round };
  }
  if (visitors?.cases && !varies.includes("time")) {
    return drawnFrom(visitors.cases.map(({ weight, round: { context } }, at) => ({
      weight,
      round: joined(sources.map((one, i) => one.rounds?.cases?.[at].round ?? steady[i]), context),
    })));
  }
  if (sources.some(({ rounds }) => rounds?.cases)) {
    throw new InputError("one metric varies by visitor and another drifts; a run can have either");
  }
  return {
    varies,
    at: (...when) =>
      joined(
        sources.map(({ rounds }, i) => rounds?.at(...when) ?? steady[i]),
        visitors?.at(...when).context,
      ),
  };
}

function signedSample(sample: Sample | undefined, metric: Metric): Sample | undefined {
  if (sample?.kind !== "arms") return sample;
  const strata = sample.strata.map((arms) =>
    arms.map((arm) => arm && { ...arm, mean: signed(metric, arm.mean) })
  );
  return { kind: "arms", strata };
}
