// Compares one arm with the baseline on one metric, at the same time, so that no drift can favour
// either. Among the decisions that served one of the two, let the arm have had the chance w, let Z
// be 1 if it was served, r the value, and m a guess at the baseline's. Then
//
//   X(c) = (Z·(1 − w) − c·(1 − Z)·w)·(r − m) + (1 − c)·w·(1 − w)·m
//
// has the mean w·(1 − w)·(V_a − c·V_0), whatever those are at the time. docs/verdicts.md has the rest.

import type { Lead, Verdict } from "../../streams/events/verdicts.ts";
import type { Interval } from "../../streams/events/wrapper_report.ts";
import { type Metric, signOf, worseBy } from "../../streams/model/aims.ts";
import { betMixed, type MixedBets, mixedLower, noMixedBets } from "../../streams/model/betting.ts";
import { spanOf } from "../../streams/model/problem.ts";
import { addToSides, distanceFromWorst, hiddenLoss, type Missing, noneMissing } from "./missing.ts";

const HARM_STAKES = 8;

/** The share of its wealth that one bet on harm may lose. */
const MOST_AT_STAKE = 0.8;

/** One decision, as it bears on one arm. */
export interface Sample {
  /** w. */
  readonly chance: number;
  /** Z. */
  readonly served: boolean;
  readonly value: number;
  /** Whether nothing was reported, so that the value is the default. */
  readonly silent: boolean;
  /** m, which must not depend on this decision. */
  readonly centre: number;
}

/** The samples so far, as plain data. */
export interface ArmComparison {
  /** H = Σ w·(1 − w). */
  weight: number;
  /** Σ (1 − Z)·w·r, which over H is the baseline's level. */
  baselineSum: number;
  /** On X(1) and on −X(1). */
  readonly above: MixedBets;
  readonly below: MixedBets;
  /** On X(c), turned so that more is better; absent without a margin. */
  readonly within: MixedBets | undefined;
  /** The same since the arm was last restored. A winner needs both, so this spends no δ. */
  sinceRestore: MixedBets | undefined;
  /** The wealth of each bet on harm, and the samples since they began. */
  readonly harm: Float64Array;
  harmSamples: number;
  /** The most that their mean has reached. */
  harmPeak: number;
  /** Σ Z·(1 − w)·x and Σ (1 − Z)·w·x, where x is what came late or was clipped. */
  ownUncounted: number;
  baselineUncounted: number;
  readonly missing: Missing;
}

/** `delta` is the arm's own share. */
export function newComparison({ range, margin }: Metric, delta: number): ArmComparison {
  const bets = (): MixedBets => noMixedBets(spanOf(range) || 1, delta / 2);
  return {
    weight: 0,
    baselineSum: 0,
    above: bets(),
    below: bets(),
    within: margin === undefined ? undefined : bets(),
    sinceRestore: undefined,
    harm: new Float64Array(HARM_STAKES),
    harmSamples: 0,
    harmPeak: 0,
    ownUncounted: 0,
    baselineUncounted: 0,
    missing: noneMissing(),
  };
}

function xOf(c: number, w: number, served: boolean, value: number, centre: number): number {
  return (served ? 1 - w : -c * w) * (value - centre) + (1 - c) * w * (1 - w) * centre;
}

/** The least that `sign`·X(c) could have been, before the draw. */
function leastOf(sign: number, c: number, { chance, centre }: Sample, { range }: Metric): number {
  const [own, baseline] = sign > 0 ? [range[0], range[1]] : [range[1], range[0]];
  return Math.min(
    sign * xOf(c, chance, true, own, centre),
    sign * xOf(c, chance, false, baseline, centre),
  );
}

export function addSample(comparison: ArmComparison, metric: Metric, sample: Sample): void {
  const { chance, served, value, silent, centre } = sample;
  comparison.weight += chance * (1 - chance);
  if (!served) comparison.baselineSum += chance * value;
  const x = xOf(1, chance, served, value, centre);
  betMixed(comparison.above, x, leastOf(1, 1, sample, metric));
  betMixed(comparison.below, -x, leastOf(-1, 1, sample, metric));
  if (comparison.within) betOnWithin(comparison.within, metric, sample);
  if (comparison.sinceRestore) betOnWithin(comparison.sinceRestore, metric, sample);
  if (metric.tolerance !== undefined) betOnHarm(comparison, metric, sample);
  if (!silent) {
    comparison.missing.hasGoodReport ||= !served && distanceFromWorst(metric, value) > 0;
    return;
  }
  addToSides(comparison.missing.silent, chance, served);
  comparison.missing.silenceLead = distanceFromWorst(metric, value);
}

/**
 * An outage makes the two sides equal, which must prove no arm no worse. So a silent unit earns none
 * of the margin; and where lower is better, the baseline's counts as the least. Both only lower X.
 */
function betOnWithin(within: MixedBets, metric: Metric, sample: Sample): void {
  const { chance, served, value, silent, centre } = sample;
  const [sign, c] = [signOf(metric), worseBy(metric.margin!, metric)];
  const onBaseline = silent && sign < 0 ? metric.range[0] : value;
  const x = sign * xOf(c, chance, served, served ? value : onBaseline, centre);
  const unearned = silent ? metric.margin! * chance * (1 - chance) * onBaseline : 0;
  const least = leastOf(sign, c, sample, metric);
  betMixed(within, Math.max(least, x - unearned), least);
}

/** A share 1/(n(n + 1)) of each stake joins at the nth sample, so that a good past hides no harm. */
function betOnHarm(comparison: ArmComparison, metric: Metric, sample: Sample): void {
  const { harm } = comparison;
  const [sign, c] = [-signOf(metric), worseBy(metric.tolerance!, metric)];
  const y = sign * xOf(c, sample.chance, sample.served, sample.value, sample.centre);
  const most = MOST_AT_STAKE / Math.abs(leastOf(sign, c, sample, metric));
  const n = ++comparison.harmSamples;
  let mean = 0;
  for (let j = 0, stake = 2 / (spanOf(metric.range) || 1); j < HARM_STAKES; j++, stake /= 4) {
    // Wealth that has proven harm many times over need not grow until it overflows.
    harm[j] = Math.min(1e300, (harm[j] + 1 / (n * (n + 1))) * (1 + Math.min(stake, most) * y));
    mean += harm[j] / HARM_STAKES;
  }
  comparison.harmPeak = Math.max(comparison.harmPeak, mean);
}

/** The good past of an arm that was dropped says nothing of whether it has been mended. */
export function startAfresh(comparison: ArmComparison, metric: Metric, delta: number): void {
  if (metric.tolerance !== undefined) comparison.sinceRestore = newComparison(metric, delta).within;
  comparison.harm.fill(0);
  comparison.harmSamples = comparison.harmPeak = 0;
}

/** Takes in a change in what came late or was clipped, of one decision. */
export function addUncounted(
  comparison: ArmComparison,
  chance: number,
  served: boolean,
  change: number,
): void {
  if (served) comparison.ownUncounted += (1 - chance) * change;
  else comparison.baselineUncounted += chance * change;
}

export function verdictOf({ above, below, within }: ArmComparison, metric: Metric): Verdict {
  const [ahead, behind] = signOf(metric) > 0 ? [above, below] : [below, above];
  if (ahead.isPositive) return "better";
  if (within && within.isPositive) return "no-worse";
  return behind.isPositive ? "worse" : "undecided";
}

/**
 * Whether it is proven so, and the same estimate agrees over all that was reported, with the arm's
 * excess of missing units at their worst.
 */
export function isProven(
  comparison: ArmComparison,
  metric: Metric,
  wanted: "better" | "no-worse",
): boolean {
  const { above, below, within, ownUncounted, baselineUncounted } = comparison;
  const sign = signOf(metric);
  if (comparison.sinceRestore?.isPositive === false) return false;
  if (wanted === "no-worse" && within) {
    const uncounted = ownUncounted - worseBy(metric.margin!, metric) * baselineUncounted;
    return within.isPositive && within.sum + sign * uncounted > hiddenLoss(comparison, metric);
  }
  const ahead = sign > 0 ? above : below;
  return ahead.isPositive &&
    ahead.sum + sign * (ownUncounted - baselineUncounted) > hiddenLoss(comparison, metric);
}

/** The arm's value less the baseline's, in the metric's units and as a percentage. */
export function leadOf(comparison: ArmComparison, { range }: Metric): Lead {
  const { weight, above, below, baselineSum } = comparison;
  if (weight === 0) return { difference: null, lift: null };
  const within = (sum: number): number =>
    Math.max(-spanOf(range), Math.min(spanOf(range), sum / weight));
  const difference = {
    estimate: within(above.sum),
    low: within(mixedLower(above)),
    high: within(-mixedLower(below)),
  };
  return { difference, lift: liftOf(difference, baselineSum / weight, range) };
}

/** What keeps one sign cannot shrink by more than all of it, though a noisy estimate can. */
export function liftOf(
  { estimate, low, high }: Interval,
  level: number,
  range: Metric["range"],
): Interval | null {
  const scale = 100 / Math.abs(level);
  const [least, most] = [range[0] < 0 ? -Infinity : -100, range[1] > 0 ? Infinity : 100];
  const percent = (value: number): number => Math.min(most, Math.max(least, value * scale));
  return scale < Infinity
    ? { estimate: percent(estimate), low: percent(low), high: percent(high) }
    : null;
}
