import type { PendingDecision } from "../../streams/agent/settlement.ts";
import { UNNUMBERED } from "../../streams/events/events.ts";
import type { MetricSettled } from "../../streams/events/notices.ts";
import type { Match } from "../../streams/events/verdicts.ts";
import type { Metric } from "../../streams/model/aims.ts";
import { addLeftOut, addMeasurement, type Trial } from "./trial.ts";

/** What a driver knows of one metric of a decision, once that is final. */
export interface Measured {
  /** The arm that was served, and 1 over the baseline's chance if that was drawn, or else 0. */
  readonly action: number;
  readonly weight: number;
  /** Null if the decision was not graded. */
  readonly value: number | null;
  readonly silent?: boolean;
  /** Absent if its unit may have been shown the baseline, whatever it drew. */
  readonly matches: readonly Match[] | undefined;
  /** The comparisons that it would otherwise have been in. */
  readonly leftOut?: readonly Match[];
}

/** The event that settles one metric of a decision. It holds all that its hearers need. */
export function metricSettled(
  metrics: readonly Metric[],
  metric: number,
  { proposed: { episode, context }, reviewed }: PendingDecision,
  { action, weight, value, silent, matches, leftOut }: Measured,
): MetricSettled {
  const report = reviewed.find((event) => "report" in event && event.report?.floors);
  const { baselineShare: share = 1, floors = {} } = report && "report" in report
    ? report.report!
    : {};
  const atMost = floors[metrics[metric].name]?.atMost;
  return {
    seq: UNNUMBERED,
    type: "MetricSettled",
    episode,
    metric,
    action,
    value,
    weight,
    share,
    ...atMost !== undefined && { atMost },
    ...silent && { silent },
    ...matches && { matches: value === null ? [] : matches },
    ...leftOut && value !== null && { leftOut },
    ...context?.segment !== undefined && { segment: context.segment },
  };
}

/** Gives the comparisons a metric that has settled. */
export function compareMetric(trial: Trial, event: MetricSettled): void {
  const { episode, metric, value, matches, weight, silent = false, segment } = event;
  if (event.leftOut) addLeftOut(trial, episode, metric, event.leftOut);
  if (value === null || !matches) return;
  addMeasurement(trial, {
    episode,
    metric,
    onBaseline: weight > 0,
    matches,
    value,
    silent,
    segment,
  });
}
