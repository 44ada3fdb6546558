// Words for where an arm stands beside the baseline.
import type {
  ArmStatus,
  ExperimentStatus,
  MetricStatus,
} from "../../../streams/events/live_status.ts";
import type { Judged, Lead } from "../../../streams/events/verdicts.ts";
import { type Metric, signOf, worseBy } from "../../../streams/model/aims.ts";
import { number, percent } from "../../support/text/numbers.ts";
import { listed } from "../../support/text/phrases.ts";
import { quote } from "../../support/text/words.ts";

export function goalOf({ metrics, goal }: ExperimentStatus): MetricStatus {
  return metrics.find(({ name }) => name === goal)!;
}

/** Whether its metrics are named, so that each has a floor of its own or none. */
export function hasMetrics({ constraint }: ExperimentStatus): boolean {
  return (constraint.alpha ?? constraint.floor) === undefined;
}

/** A sentence for each named metric's floor. */
export function floorSentences({ metrics }: ExperimentStatus): string[] {
  return metrics.flatMap((metric) => {
    if (!metric.floor) return [];
    const { alpha, allowance = 0 } = metric.floor;
    const [side, beyond] = metric.better === "higher" ? ["least", "less"] : ["most", "plus"];
    const extra = allowance > 0 ? `, ${beyond} an allowance of ${number(allowance, 6)}` : "";
    return `Total ${metric.name} must be at ${side} ${percent(worseBy(alpha, metric), 6)} of ` +
      `the baseline's${extra}.`;
  });
}

export function confidence({ constraint }: ExperimentStatus): string {
  return `${percent(1 - constraint.delta, 6)} confidence`;
}

export function signed(value: number, format: (size: number) => string = number): string {
  return `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
}

export function signedLift(lift: number): string {
  return `${signed(lift, (size) => number(size, 2))}%`;
}

/** In percent, or in the metric's units where the baseline's level is 0. Null before any sample. */
export function figuresOf(lead: Lead, metric: Metric): { estimate: string; range: string } | null {
  const { lift } = lead;
  const [interval, format] = lift ? [lift, signedLift] : [lead.difference, signed];
  return interval && {
    estimate: format(interval.estimate),
    range: interval.low === interval.high && metric.perArm
      ? "known"
      : `${format(interval.low)} to ${format(interval.high)}`,
  };
}

export function verdictWords({ verdict, difference }: Judged, { margin }: Metric): string {
  return {
    better: "Proven better",
    "no-worse": margin ? `At most ${percent(margin, 6)} worse` : "No worse",
    worse: "Proven worse",
    dropped: "Dropped",
    undecided: difference ? "Not clear" : "Not compared",
  }[verdict];
}

/** "Proven better: about +12% (+3% to +21%)". */
export function standingWords(judged: Judged, metric: Metric): string {
  const figures = figuresOf(judged, metric);
  const by = figures ? `: about ${figures.estimate} (${figures.range})` : "";
  return verdictWords(judged, metric) + by;
}

/** The arms that are compared with the baseline: the winner first, and then by what is proven. */
export function ranked(status: ExperimentStatus): ArmStatus[] {
  const order = ["better", "no-worse", "undecided", "worse", "dropped"];
  const rank = ({ arm, verdict, retired, difference }: ArmStatus): number =>
    arm === status.winner ? -1 : retired ? 6 : difference ? order.indexOf(verdict) : 5;
  return status.arms.filter(({ arm }) => arm !== status.baseline).sort((a, b) => rank(a) - rank(b));
}

/** The estimated difference, turned so that more is better. */
export function advantage({ difference }: Lead, metric: Metric): number {
  return difference ? signOf(metric) * difference.estimate : -Infinity;
}

/** A sentence that says why nobody should get this arm; null if nothing is proven against it. */
export function faultOf(one: ArmStatus, { metrics, goal }: ExperimentStatus): string | null {
  if (one.whyDropped !== null) return `${quote(one.arm)} was dropped: ${one.whyDropped}.`;
  // A metric with no margin is only watched, and bars no winner.
  const lost = metrics.filter(({ name, margin }) => name === goal || margin !== undefined)
    .map(({ name }) => name).filter((name) => one.metrics[name]?.verdict === "worse");
  if (lost.length === 0 && one.verdict !== "worse") return null;
  const on = metrics.length > 1 ? ` on ${listed(lost)}` : "";
  return `${quote(one.arm)} is proven worse than the baseline${on}.`;
}
