/**
 * Lower bounds on a sum of conditional means. Each comes from a nonnegative supermartingale and
 * Ville's inequality, so it holds at all times at once; a grid of ten rates shares δ.
 */

const GRID = 10;
const rates = (first: number, ratio: number): number[] =>
  Array.from({ length: GRID }, (_, j) => first * ratio ** j);
const BERNOULLI_RATES = rates(4, 0.5);
const BERNOULLI_DIVISORS = BERNOULLI_RATES.map(Math.expm1);
const BERNSTEIN_RATES = rates(0.9, 0.6);
const BERNSTEIN_PSI = BERNSTEIN_RATES.map((rate) => -Math.log1p(-rate) - rate);

/** For `count` samples in [0, 1] that add up to `sum`. Tight when they are near 0 and 1. */
export function bernoulliLower(count: number, sum: number, delta: number): number {
  const L = Math.log(GRID / delta);
  let best = 0;
  for (let j = 0; j < GRID && count > 0; j++) {
    const lower = count * Math.expm1((BERNOULLI_RATES[j] * sum - L) / count) /
      BERNOULLI_DIVISORS[j];
    best = Math.max(best, lower);
  }
  return best;
}

/** For samples in [0, 1], where `spread` sums their squared distances from the running mean. */
export function bernsteinLower(sum: number, spread: number, delta: number): number {
  const L = Math.log(GRID / delta);
  let best = 0;
  for (let j = 0; j < GRID; j++) {
    best = Math.max(best, sum - (L + BERNSTEIN_PSI[j] * spread) / BERNSTEIN_RATES[j]);
  }
  return best;
}

/** How far a sum of `count` σ-sub-Gaussian samples may stray (Abbasi-Yadkori et al. 2011). */
export function subGaussianWidth(count: number, sigma: number, delta: number): number {
  return sigma * Math.sqrt((count + 1) * (Math.log(count + 1) - 2 * Math.log(delta)));
}

/** How far one arm's mean may stray after `count` pulls, among `arms` arms (Wu et al. 2016). */
export function wuWidth(count: number, sigma: number, arms: number, delta: number): number {
  const z = Math.max(arms / delta, 3);
  const lnZ = Math.log(z);
  const psi = Math.log(Math.max(3, lnZ)) + Math.log(2 * Math.E ** 2 * z) +
    z * (1 + lnZ) / ((z - 1) * lnZ) * Math.log(Math.log(1 + count));
  return 2 * sigma * Math.sqrt(psi / count);
}

/** Which inequality bounds bounded samples. Neither always wins, so `best` gives each δ/2. */
export type Inequality = "best" | "bernoulli" | "bernstein";

/** What is known of samples before they come. */
export interface SampleModel {
  /** The range of a sample, before noise. */
  readonly range: readonly [number, number];
  /** With unbounded noise, σ such that a sample is σ-sub-Gaussian; otherwise 0. */
  readonly sigma: number;
  readonly delta: number;
  readonly inequality: Inequality;
}

/** The samples so far. Bounds on the sum of their means are in the samples' own units. */
export interface Tally {
  count: number;
  sum: number;
  /** The sum, with each sample scaled to [0, 1]. */
  scaledSum: number;
  /** The scaled samples' squared distances from the running mean, summed. */
  spread: number;
}

export function emptyTally(): Tally {
  return { count: 0, sum: 0, scaledSum: 0, spread: 0 };
}

export function addSample(tally: Tally, model: SampleModel, sample: number): void {
  const [low, high] = model.range;
  const scaled = high > low ? (sample - low) / (high - low) : 0;
  tally.spread += (scaled - (tally.count > 0 ? tally.scaledSum / tally.count : 0.5)) ** 2;
  tally.scaledSum += scaled;
  tally.sum += sample;
  tally.count++;
}

export function lowerSum(tally: Tally, model: SampleModel): number {
  const { range: [low, high], sigma, delta } = model;
  const least = tally.count * low;
  if (sigma > 0) return Math.max(least, tally.sum - subGaussianWidth(tally.count, sigma, delta));
  return least + (high - low) * scaledLower(tally, model, tally.scaledSum);
}

export function upperSum(tally: Tally, model: SampleModel): number {
  const { range: [low, high], sigma, delta } = model;
  const most = tally.count * high;
  if (sigma > 0) return Math.min(most, tally.sum + subGaussianWidth(tally.count, sigma, delta));
  return most - (high - low) * scaledLower(tally, model, tally.count - tally.scaledSum);
}

/** A lower bound on the samples' common mean. */
export function lowerMean(tally: Tally, model: SampleModel): number {
  return tally.count > 0 ? lowerSum(tally, model) / tally.count : model.range[0];
}

function scaledLower({ count, spread }: Tally, model: SampleModel, sum: number): number {
  const { inequality, delta } = model;
  if (inequality === "bernoulli") return bernoulliLower(count, sum, delta);
  if (inequality === "bernstein") return bernsteinLower(sum, spread, delta);
  return Math.max(bernoulliLower(count, sum, delta / 2), bernsteinLower(sum, spread, delta / 2));
}
