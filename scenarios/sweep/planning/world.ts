// Plays one made-up world many times within a budget, and gives the runs in the user's units.

import type { Rehearsal, Rehearsed, Rewards } from "../../simulate/rehearsal.ts";
import { sumOver } from "../../support/collections.ts";
import { fixedTestOf } from "./fixed_design.ts";
import { factorFor, goalNameOf, greatestChance, rehearsedMetrics, waitOf } from "./metrics.ts";
import type { Question } from "./planned.ts";
import { DAY_MS } from "./question.ts";
import { chanceOf, momentsOf, timesMean } from "./rewards.ts";

/** No run may take more than this share of a world's budget, so that there are always several. */
const FEWEST_RUNS = 5;

/** Each pending decision takes about a kilobyte. */
const MAX_DELAY = 300_000;

/** Rewards are made more common up to this chance at most. */
const RARE = 0.25;

/** A first guess of the guard's need of visitors, over a fixed test's. It only sizes the runs. */
const GUESS = 1.4;

export interface World {
  readonly question: Question;
  /** The mean of each arm but the baseline, over the baseline's. */
  readonly factors: readonly number[];
  /** The decisions that all its runs may take. */
  readonly budget: number;
  /** How many runs the budget should pay for. */
  readonly wanted: number;
}

/** A run, in days and in the reward's units. */
export interface Run extends Omit<Rehearsed, "episodes" | "leastGain" | "blindGain"> {
  readonly days: number;
  /** The furthest that it fell behind the baseline. */
  readonly loss: number;
}

export interface Played {
  readonly runs: readonly Run[];
  /** When a run with no answer was stopped. */
  readonly limitDays: number;
  /** Above 1 where rare rewards were made more common, to save time. */
  readonly visitorsPerDecision: number;
  /** The part of the window that was not played, but added afterwards. */
  readonly skippedDays: number;
}

/**
 * Makes rewards `boost` times as common, so that one decision tells as much of a lift as `visitors`
 * real ones: the squared mean over the variance grows by that factor.
 */
export function compression(
  rewards: Rewards,
  wanted: number,
  greatestFactor: number,
): { boost: number; visitors: number } {
  const { mean, variance } = momentsOf(rewards);
  const square = variance + mean ** 2;
  const boost = Math.min(
    wanted * square / (variance + wanted * mean ** 2),
    RARE / (chanceOf(rewards) * greatestFactor),
  );
  if (wanted <= 1 || boost <= 1) return { boost: 1, visitors: 1 };
  return { boost, visitors: boost * variance / (square - boost * mean ** 2) };
}

/** The number of runs depends on their lengths alone, so any number of jobs gives one answer. */
export async function playWorld(
  { question, factors, budget, wanted }: World,
  { seed, runs: mostRuns }: { readonly seed: number; readonly runs: number },
  play: (rehearsal: Rehearsal) => Promise<Rehearsed>,
): Promise<Played> {
  const { experiment, rewards, perDay, days } = question;
  const { reward: { range }, constraint, learner, until, finish, tolerance } = experiment;
  const late = perDay * waitOf(experiment) / DAY_MS;
  const need = Math.min(late + GUESS * fixedTestOf(question).visitors, days * perDay);
  const commonest = Math.max(1, ...factors, greatestChance(question) / chanceOf(rewards));
  const { boost, visitors } = compression(rewards, need * wanted / budget, commonest);
  const daysEach = visitors / perDay;
  const longest = Math.floor(budget / FEWEST_RUNS);
  const delay = Math.round(Math.min(late / visitors, MAX_DELAY, longest / 3));
  const skipped = Math.max(0, Math.round(late / visitors) - delay);
  const episodes = Math.max(1, Math.min(longest, Math.ceil(days / daysEach) - skipped));
  const worth = visitors / boost;
  const goal = experiment.metrics?.[goalNameOf(experiment)];
  const margin = goal
    ? Math.min(goal.floor?.alpha ?? 1, goal.tolerance ?? 1)
    : typeof tolerance === "number"
    ? tolerance
    : constraint.alpha!;
  const delayOf = (window: number): number =>
    Math.min(delay, Math.round(window / DAY_MS / daysEach));
  const toBeat = factorFor(experiment, until === "no-worse" ? -margin : 0);
  const deserves = (factor: number): boolean =>
    goal?.better === "lower" ? factor < toBeat : factor > toBeat;
  const rehearsal = {
    agent: {
      constraint: { ...constraint, allowance: (constraint.allowance ?? 0) / worth },
      learner: {
        ...learner,
        ...!!learner.halfLife && { halfLife: +learner.halfLife / visitors },
        ...!!learner.episodes && { episodes: Math.ceil(+learner.episodes / visitors) },
      },
      wrappers: experiment.wrappers.map((one) =>
        one.baselineAtMost ? { ...one, baselineAtMost: +one.baselineAtMost * boost } : one
      ),
      until,
      finish,
      tolerance,
      ...goal &&
        {
          goal: goalNameOf(experiment),
          metrics: rehearsedMetrics(question, { boost, worth }, delayOf),
        },
    },
    arms: [1, ...factors].map((factor) => timesMean(rewards, factor * boost, range[1])),
    range,
    deserving: factors.flatMap((factor, index) => deserves(factor) ? index + 1 : []),
    delay,
    episodes,
  };

  const done: Rehearsed[] = [];
  for (let count = Math.min(FEWEST_RUNS, mostRuns); count > 0;) {
    const seeds = Array.from({ length: count }, (_, index) => seed + done.length + index);
    done.push(...await Promise.all(seeds.map((seed) => play({ ...rehearsal, seed }))));
    const spent = sumOver(done, (run) => run.episodes);
    const affordable = Math.floor((budget - spent) / (spent / done.length));
    count = Math.min(affordable, done.length, mostRuns - done.length);
  }
  return {
    runs: done.map(({ episodes, gain, leastGain, blindGain, ...rest }) => {
      // Until the first reward comes, each decision is made as those before it were.
      const unplayed = skipped > 0 ? blindGain * skipped / delay : 0;
      return {
        ...rest,
        days: (episodes + skipped) * daysEach,
        gain: (gain + unplayed) * worth,
        loss: Math.max(0, -(leastGain + unplayed) * worth),
      };
    }),
    limitDays: Math.min(days, (episodes + skipped) * daysEach),
    visitorsPerDecision: visitors,
    skippedDays: skipped * daysEach,
  };
}

/** The least value that this share of the values are at or under. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length - 1e-9) - 1];
}

/**
 * The day by which this share of all the runs had ended in this way, or null if too few ever did.
 * A run that ended otherwise counts as the longest.
 */
export function daysTo(ending: Run["ending"], runs: readonly Run[], share: number): number | null {
  const days = quantile(runs.map((run) => run.ending === ending ? run.days : Infinity), share);
  return days < Infinity ? days : null;
}
