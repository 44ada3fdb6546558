// A comparison is blind to the units that it does not hear of, and those may be an arm's failures.
// This counts them on both sides at the same time. It gives signs, and no proof.

import { type Metric, signOf } from "../../streams/model/aims.ts";

/** An arm's excess of missing units counts against its win beyond this many standard errors. */
const HELD_BEYOND = 3;

/** The status names the excess beyond this many. */
const GAP_BEYOND = 4;

/** Σ Z·(1 − w) and Σ (1 − Z)·w over some units. Their means are equal if those ignore the arm. */
interface Sides {
  own: number;
  baseline: number;
}

/** What one comparison has not heard, as plain data. */
export interface Missing {
  /** The units with no report, which count as the default. */
  readonly silent: Sides;
  /** Those that may have seen the baseline in their arm's place, which are left out. */
  readonly leftOut: Sides;
  /** How far the default is from the worst value. */
  silenceLead: number;
  /** Whether the baseline has reported anything but the worst value. */
  hasGoodReport: boolean;
}

/** What it needs of the comparison: H, and Σ (1 − Z)·w·r. */
interface Compared {
  readonly missing: Missing;
  readonly weight: number;
  readonly baselineSum: number;
}

export function noneMissing(): Missing {
  const [silent, leftOut] = [{ own: 0, baseline: 0 }, { own: 0, baseline: 0 }];
  return { silent, leftOut, silenceLead: 0, hasGoodReport: false };
}

export function addToSides(sides: Sides, chance: number, served: boolean): void {
  if (served) sides.own += 1 - chance;
  else sides.baseline += chance;
}

export function distanceFromWorst(metric: Metric, value: number): number {
  return Math.abs(value - metric.range[signOf(metric) > 0 ? 0 : 1]);
}

/** Whether silence may hide failures. Not where the baseline reports few units, or only its failures. */
function isSilenceSuspect({ missing, weight }: Compared): boolean {
  return missing.silenceLead > 0 && missing.hasGoodReport && missing.silent.baseline < weight / 2;
}

/** If both sides go missing alike, the variance of their difference is the mean of either. */
function excessOf({ own, baseline }: Sides): number {
  return Math.max(0, own - baseline - HELD_BEYOND * Math.sqrt(baseline));
}

/** What ΣX would lose, if the arm's excess of missing units all had the worst value. */
export function hiddenLoss(compared: Compared, metric: Metric): number {
  const { missing: { silent, leftOut, silenceLead }, weight, baselineSum } = compared;
  return (isSilenceSuspect(compared) ? excessOf(silent) * silenceLead : 0) +
    excessOf(leftOut) * distanceFromWorst(metric, baselineSum / weight);
}

/** The way in which the arm's units plainly go missing more than the baseline's, if there is one. */
export function gapIn(compared: Compared): "silent" | "leftOut" | undefined {
  const isPlain = ({ own, baseline }: Sides): boolean =>
    own - baseline > GAP_BEYOND * Math.sqrt(own + baseline);
  if (isSilenceSuspect(compared) && isPlain(compared.missing.silent)) return "silent";
  return isPlain(compared.missing.leftOut) ? "leftOut" : undefined;
}
