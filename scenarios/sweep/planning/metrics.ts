// A plan for a guard's file with named metrics. Its worlds move the goal, and leave the rest equal.

import type { LiveMetric } from "../../../streams/events/live.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { RunMetric } from "../../simulate/run/options.ts";
import { number, round } from "../../support/text/numbers.ts";
import { nearest, quote } from "../../support/text/words.ts";
import type { Means, Planned as Experiment, Question } from "./planned.ts";
import { momentsOf, roundUp } from "./rewards.ts";

/** How far above its usual mean the baseline is taken to go, at its best hour. */
export const HEADROOM = 5 / 3;

export function goalNameOf({ goal, metrics }: Experiment): string {
  return goal ?? Object.keys(metrics!)[0];
}

/** The mean of an arm that is better on the goal by this share, over the baseline's. */
export function factorFor(experiment: Experiment, lift: number): number {
  const isLower = experiment.metrics?.[goalNameOf(experiment)]?.better === "lower";
  return isLower ? 1 - lift : 1 + lift;
}

/** In the world where all are much worse, each new arm is worse by this share, if the range allows. */
const MUCH_WORSE = 0.5;

/** The mean of such an arm, over the baseline's. */
export function muchWorseFactor({ experiment, rewards }: Question): number {
  const most = experiment.reward.range[1] / momentsOf(rewards).mean;
  return Math.min(factorFor(experiment, -MUCH_WORSE), most);
}

/** Whether the goal's mean stays within its range, on an arm that is better by this share. */
export function isPossible(experiment: Experiment, mean: number, lift: number): boolean {
  const moved = mean * factorFor(experiment, lift);
  return moved >= 0 && moved <= experiment.reward.range[1];
}

/** How long the answer waits for a decision: the longest window of a metric that a winner needs. */
export function waitOf(experiment: Experiment): number {
  const needed = Object.values(experiment.metrics ?? {})
    .filter(({ floor, tolerance }) => (floor ?? tolerance) !== undefined);
  return Math.max(experiment.reward.window, ...needed.map(({ window }) => window));
}

/** Checks the means that were given for the other metrics, and adds the goal's. */
export function meansOf(experiment: Experiment, given: Means, goalMean: number): Means {
  const goal = goalNameOf(experiment);
  const others = Object.keys(experiment.metrics!).filter((name) => name !== goal);
  for (const name of given.keys()) {
    if (others.includes(name)) continue;
    throw new InputError(
      name === goal
        ? `${quote(name)} is the goal, whose rate is --rate; drop its --metric`
        : `there is no metric ${quote(name)}; ${nearest(name, others)}`,
    );
  }
  for (const name of others) {
    const [mean, [least, most]] = [given.get(name), experiment.metrics![name].range];
    if (mean !== undefined && mean >= least && mean <= most) continue;
    throw new InputError(
      `give the baseline's mean of ${quote(name)}, from ${least} to ${most}, as in ` +
        `--metric ${name}=3%`,
    );
  }
  return new Map([...given, [goal, goalMean]]);
}

/** The metrics, with a limit on each floor that lacks the `baselineAtMost` which it could take. */
export function withLimits({ metrics }: Experiment, means: Means): Record<string, LiveMetric> {
  const limited = (name: string, metric: LiveMetric): LiveMetric => {
    const [{ floor, better, range }, mean] = [metric, means.get(name)!];
    const key = better === "lower" ? "armsAtMost" : "baselineAtMost";
    if ((floor?.[key] ?? Infinity) < round(mean, 12)) {
      throw new InputError(
        `${name}'s ${key} is ${floor![key]}, under its mean of ${number(mean)}, so the floor ` +
          `would not be guaranteed; raise it in the file`,
      );
    }
    if (!floor || better === "lower" || mean === 0) return metric;
    const baselineAtMost = floor.baselineAtMost ?? Math.min(roundUp(HEADROOM * mean), range[1]);
    return { ...metric, floor: { ...floor, baselineAtMost } };
  };
  return Object.fromEntries(
    Object.entries(metrics!).map(([name, metric]) => [name, limited(name, metric)]),
  );
}

/** The greatest chance that a metric other than the goal is at the top of its range. */
export function greatestChance({ experiment, means }: Question): number {
  const chances = Object.entries(experiment.metrics ?? {}).map(([name, { range }]) =>
    name === goalNameOf(experiment) ? 0 : means!.get(name)! / range[1]
  );
  return Math.max(0, ...chances);
}

/** The metrics of a run in which values are `boost` times as common, and each is worth so many. */
export function rehearsedMetrics(
  { experiment, means }: Question,
  { boost, worth }: { readonly boost: number; readonly worth: number },
  delayOf: (window: number) => number,
): Record<string, RunMetric> {
  const raised = (limit: number | undefined): number | undefined => limit && limit * boost;
  return Object.fromEntries(
    Object.entries(experiment.metrics!).map(([name, metric]): [string, RunMetric] => {
      const { range, better, tolerance, graded, floor, window } = metric;
      const isGoal = name === goalNameOf(experiment);
      return [name, {
        ...{ range, better, tolerance, graded, feedback: { delay: delayOf(window) } },
        means: isGoal ? undefined : experiment.arms!.map(() => means!.get(name)! * boost),
        floor: floor && {
          alpha: floor.alpha,
          allowance: (floor.allowance ?? 0) / worth,
          baselineAtMost: raised(floor.baselineAtMost),
          armsAtMost: raised(floor.armsAtMost),
        },
      }];
    }),
  );
}
