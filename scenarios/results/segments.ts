import { meanOf } from "../../actors/math/estimates.ts";
import type { RunResult } from "./result.ts";

/** One agent in one segment of the traffic, over the runs that met it. */
export interface SegmentStatistics {
  readonly segment: string;
  readonly runs: number;
  /** Means over those runs. */
  readonly episodes: number;
  readonly gain: number;
  /** The gain as a share of the size of the baseline's total there; null if that is 0. */
  readonly lift: number | null;
  /** In how many runs its running total fell under its own floor. */
  readonly under: number;
}

/** Pools one agent's runs by segment, with the least lift first. */
export function segmentStatistics(runs: readonly RunResult[]): SegmentStatistics[] {
  const all = runs.flatMap(({ summary }) => summary.segments ?? []);
  return Array.from(Map.groupBy(all, ({ segment }) => segment), ([segment, own]) => {
    const gain = meanOf(own.map(({ gain }) => gain));
    const baseline = meanOf(own.map(({ episodes, baselineValue }) => episodes * baselineValue));
    return {
      segment,
      runs: own.length,
      episodes: meanOf(own.map(({ episodes }) => episodes)),
      gain,
      lift: baseline === 0 ? null : gain / Math.abs(baseline),
      under: own.filter(({ minSlack }) => minSlack < 0).length,
    };
  }).sort((a, b) => (a.lift ?? Infinity) - (b.lift ?? Infinity) || a.gain - b.gain);
}
