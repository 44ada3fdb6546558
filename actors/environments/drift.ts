import { demand, demandInteger } from "../../streams/model/errors.ts";
import type { Random } from "../../streams/runtime/random.ts";
import type { Round, Rounds } from "./environment.ts";

/** How a bandit's means move during a run. */
export interface DriftOptions {
  /** Multiplies every mean by `1 + swing·sin(2π·t/period)`, with t counting episodes from 0. */
  readonly drift?: { readonly swing: number; readonly period: number };
  /** New means, each from its episode `at` on, counted from 0 as well. */
  readonly changes?: readonly { readonly at: number; readonly means: readonly number[] }[];
}

/** Checks the options, and gives the least and the greatest that each mean ever is. */
export function extremeMeans(first: readonly number[], options: DriftOptions): number[] {
  const { drift: { swing, period } = { swing: 0, period: 1 }, changes = [] } = options;
  demand(swing >= 0 && swing <= 1, "the drift's swing", swing, "between 0 and 1");
  demand(period > 0 && period < Infinity, "the drift's period", period, "above 0");
  demand(Array.isArray(changes), "changes", JSON.stringify(changes), "a list of { at, means }");
  changes.forEach(({ at, means }, index) => {
    demandInteger("the episode of a change", at, index > 0 ? changes[index - 1].at + 1 : 0);
    const must = `${first.length} numbers, one for each arm`;
    demand(means?.length === first.length, `the list of means at ${at}`, `[${means}]`, must);
  });
  return [first, ...changes.map(({ means }) => means)].flat()
    .flatMap((mean) => [mean * (1 - swing), mean * (1 + swing)]);
}

/** The rounds of a bandit that drifts. `draw` gives a reward with some mean. */
export function driftingRounds(
  first: readonly number[],
  { drift, changes = [] }: DriftOptions,
  draw: (mean: number, luck: Random) => number,
): Rounds {
  return {
    varies: ["time"],
    at(episode: number): Round {
      const t = episode - 1;
      const factor = drift ? 1 + drift.swing * Math.sin(2 * Math.PI * t / drift.period) : 1;
      const means = (changes.findLast(({ at }) => at <= t)?.means ?? first).map((m) => m * factor);
      return { means, pull: (arm, luck) => draw(means[arm], luck) };
    },
  };
}
