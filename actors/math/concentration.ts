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

/** Samples so far, and bounds on the sum of their means, in the samples' own units. */
export class Tally {
  count = 0;
  sum = 0;
  #scaledSum = 0;
  #spread = 0;
  readonly #model: SampleModel;

  constructor(model: SampleModel) {
    this.#model = model;
  }

  add(sample: number): void {
    const [low, high] = this.#model.range;
    const scaled = high > low ? (sample - low) / (high - low) : 0;
    this.#spread += (scaled - (this.count > 0 ? this.#scaledSum / this.count : 0.5)) ** 2;
    this.#scaledSum += scaled;
    this.sum += sample;
    this.count++;
  }

  lower(): number {
    const { range: [low, high], sigma, delta } = this.#model;
    const least = this.count * low;
    if (sigma > 0) return Math.max(least, this.sum - subGaussianWidth(this.count, sigma, delta));
    return least + (high - low) * this.#scaledLower(this.#scaledSum);
  }

  upper(): number {
    const { range: [low, high], sigma, delta } = this.#model;
    const most = this.count * high;
    if (sigma > 0) return Math.min(most, this.sum + subGaussianWidth(this.count, sigma, delta));
    return most - (high - low) * this.#scaledLower(this.count - this.#scaledSum);
  }

  /** A lower bound on the samples' common mean. */
  lowerMean(): number {
    return this.count > 0 ? this.lower() / this.count : this.#model.range[0];
  }

  #scaledLower(sum: number): number {
    const { inequality, delta } = this.#model;
    if (inequality === "bernoulli") return bernoulliLower(this.count, sum, delta);
    if (inequality === "bernstein") return bernsteinLower(sum, this.#spread, delta);
    return Math.max(
      bernoulliLower(this.count, sum, delta / 2),
      bernsteinLower(sum, this.#spread, delta / 2),
    );
  }
}
