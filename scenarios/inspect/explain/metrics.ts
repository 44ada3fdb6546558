// An episode of a run with named metrics, each in its own units.

import type { ConstraintViolated } from "../../../streams/events/events.ts";
import type { MetricScore } from "../../../streams/events/metric_totals.ts";
import { type Metric, worseBy } from "../../../streams/model/aims.ts";
import { isGuarded } from "./causes.ts";
import type { Episode } from "./episodes.ts";
import { afterFinish } from "./exact_cause.ts";
import type { Diagnosis, Finding } from "./finding.ts";

/** One named metric in one episode. */
export interface MetricExplained extends MetricScore, Pick<Metric, "name" | "better"> {
  /** With a floor: the worst value that it allows this episode, on average. */
  readonly floor?: number;
  /** How far the wrapper had proven the decisions before this one to be on its good side. */
  readonly slackAtLeast?: number;
  /** Whether its floor set the baseline's share. */
  readonly holdsBack: boolean;
}

export function metricsExplained({ header, scored, choices }: Episode): MetricExplained[] {
  const { floors, heldBy } = choices.find(({ report }) => report?.floors)?.report ?? {};
  return header.aims!.metrics.map((metric, i) => {
    const [{ name, better, floor }, score] = [metric, scored.metrics![i]];
    return {
      name,
      better,
      ...score,
      ...floor && { floor: worseBy(floor.alpha, metric) * score.baselineValue },
      ...floor && floors && { slackAtLeast: floors[name].slackAtLeast },
      holdsBack: name === heldBy,
    };
  });
}

/** `origin` is the episode since which the monitor has not held. */
export function metricFinding(
  violation: ConstraintViolated,
  { header, finishedAt = Infinity }: Episode,
  origin: number,
): Finding {
  const { monitor, value, floor } = violation;
  const { metric, impliedBy } = header.monitors.find(({ name }) => name === monitor)!;
  const guarded = isGuarded(violation, header);
  const diagnosis: Diagnosis = origin > finishedAt
    ? afterFinish(finishedAt)
    : !header.wrappers.some(({ guards }) => guards)
    ? { cause: "no-wrapper", reason: `Nothing held the learner to a floor on ${metric}.` }
    : !guarded
    ? {
      cause: "own-rule",
      reason: `The wrapper keeps only each metric's running total, at that metric's own floor.`,
    }
    : header.guarantee === "none"
    ? { cause: "unmet-assumption", reason: `${header.reasons.join("; ")}.` }
    : {
      cause: "bound-above-truth",
      reason: `The wrapper counted on more ${metric} in hand than there was, as δ = ` +
        `${header.delta} allows now and then.`,
    };
  const needs = diagnosis.cause === "no-wrapper" && impliedBy === "cumulative" ? impliedBy : null;
  return { monitor, value, floor, guarded, ...diagnosis, origin, needs };
}
