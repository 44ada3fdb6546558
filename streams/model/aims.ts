import type { Range } from "./problem.ts";

/** A number that is measured of each decision, and what is asked of it. It is plain JSON. */
export interface Metric {
  readonly name: string;
  readonly range: Range;
  readonly better: "higher" | "lower";
  /** The share by which an arm may be worse than the baseline and still be `no-worse`. */
  readonly margin?: number;
  /** An arm that is proven worse than the baseline by this share is dropped. */
  readonly tolerance?: number;
  /** Each arm's value, where that is known beforehand, as a price is. */
  readonly perArm?: readonly number[];
  /** Present if its total is guaranteed. */
  readonly floor?: MetricFloor;
  /** The share of decisions that are measured, if not all are. */
  readonly graded?: number;
}

/** What is guaranteed of a metric's total. */
export interface MetricFloor {
  /** The share by which it may be worse than the baseline's. */
  readonly alpha: number;
  /** A total by which it may be worse still; 0 by default. */
  readonly allowance?: number;
  /** Where higher is better: what the baseline's mean never passes. A tight one explores more. */
  readonly baselineAtMost?: number;
  /** Where lower is better: what the mean of whatever is proposed never passes, in any context. */
  readonly armsAtMost?: number;
}

/** A metric as a user gives it. */
export interface MetricOptions
  extends Partial<Pick<Metric, "range" | "better" | "tolerance" | "floor" | "graded">> {
  /** Each arm's value by the arm's name, where that is known beforehand. */
  readonly perArm?: Readonly<Record<string, number>>;
}

/** Several metrics, of which the learner seeks one. */
export interface MetricsOptions<Each extends MetricOptions = MetricOptions> {
  /** By name. */
  readonly metrics?: Readonly<Record<string, Each>>;
  /** The one that the learner seeks; by default the first. */
  readonly goal?: string;
}

/** How an experiment ends. */
export interface EndOptions {
  /** What a winner must be proven on the goal; `better` by default. */
  readonly until?: "better" | "no-worse";
  /** `auto` gives everyone the winner, once it is ready; `manual` by default. */
  readonly finish?: "auto" | "manual";
  /**
   * An arm that is proven worse by this share is dropped. It is α by default under a wrapper that
   * declares `followsBaseline`.
   */
  readonly tolerance?: number | "none";
}

/** What a bandit's arms are judged by. It is plain JSON. */
export interface Aims {
  readonly metrics: readonly Metric[];
  /** The index of the metric that the learner seeks. */
  readonly goal: number;
  /** Whether the metrics were named, and so each settles by a `MetricSettled` of its own. */
  readonly named?: true;
  readonly until: "better" | "no-worse";
  readonly finish: "auto" | "manual";
  readonly delta: number;
  /** With contexts no arm wins for everyone, and the learner's side is judged as a whole. */
  readonly hasContexts: boolean;
  /** The names of the segments, if there are any. */
  readonly segments: readonly string[];
  /** Whether a winner is ready without the learner's favour, as when a caller names the candidate. */
  readonly readyAtOnce: boolean;
}

/** 1 where higher is better, and −1 where lower is. */
export function signOf({ better }: Pick<Metric, "better">): number {
  return better === "higher" ? 1 : -1;
}

/** A metric's value as a reward, or back again: negated where lower is better, and never −0. */
export function signed({ better }: Pick<Metric, "better">, value: number): number {
  return better === "higher" ? value : 0 - value;
}

/** The multiple of the baseline's value that is worse than it by this share. */
export function worseBy(share: number, metric: Pick<Metric, "better">): number {
  return 1 - signOf(metric) * share;
}

/** A decision among more arms than this compares none, so that its work does not grow with them. */
export const MOST_COMPARED = 100;

/** The range of the reward that learners hear of: the goal's value, negated where lower is better. */
export function rewardRangeOf(
  { range: [least, most], better }: Pick<Metric, "range" | "better">,
): Range {
  return better === "higher" ? [least, most] : [-most, 0 - least];
}
