import { type Estimate, type Share, shareOf } from "../../../actors/math/estimates.ts";
import type { MetricSummary, Summary } from "../../../streams/events/summary.ts";
import { overSeeds } from "./portfolio.ts";

/** One named metric over an agent's runs, in its own units. */
export interface MetricStatistics extends Pick<MetricSummary, "better"> {
  readonly metric: string;
  readonly isGoal: boolean;
  readonly mean: Estimate;
  readonly baselineValue: Estimate;
  readonly gain: Estimate;
  /** Present if it has a floor. */
  readonly floor?: {
    /** The worst mean that it allows, and the total by which a run may pass that. */
    readonly mean: number;
    readonly allowance: number;
    readonly broken: Share;
    /** The share of the episodes in which it held traffic on the baseline. */
    readonly heldBack: number;
  };
}

export function metricStatistics(summaries: readonly Summary[]): MetricStatistics[] {
  return Object.entries(summaries[0].metrics ?? {}).map(([metric, { better }]) => {
    const runs = summaries.flatMap(({ seed, group, episodes, metrics }) =>
      metrics?.[metric] ? [{ ...metrics[metric], seed, group, episodes }] : []
    );
    const floor = runs.every(({ floor }) => floor !== undefined) && {
      mean: overSeeds(runs, ({ floor }) => floor!).mean,
      allowance: runs[0].allowance ?? 0,
      broken: shareOf(runs, ({ violations }) => violations > 0),
      heldBack: overSeeds(runs, ({ heldBack, episodes }) => heldBack! / Math.max(1, episodes)).mean,
    };
    return {
      metric,
      better,
      isGoal: metric === summaries[0].goal,
      mean: overSeeds(runs, ({ mean }) => mean),
      baselineValue: overSeeds(runs, ({ baselineValue }) => baselineValue),
      gain: overSeeds(runs, ({ gain }) => gain),
      ...floor && { floor },
    };
  });
}
