/**
 * A lower bound on the sum of samples' conditional means, valid at all times at once. Each sample
 * needs a least value, known beforehand, and no greatest. For each rate l, `exp(K − l·Σ means)` is
 * a nonnegative supermartingale, since `1 + x ≤ eˣ`. Ville's inequality gives the bound, with a union
 * over the rates or on a mixture of them. docs/bounds.md and docs/verdicts.md have the formulas.
 */

import { demand } from "./errors.ts";

const RATES = 16;

/** The share of its wealth that one bet may lose. */
const STAKE = 0.8;

/**
 * The logarithm of each rate's share of a mixture. The best rate is the mean over the variance, which
 * for a lift of a tenth in a rare event is near the fifth, so that one has the most.
 */
const LOG_SHARES = ((): Float64Array => {
  const weights = Float64Array.from({ length: RATES }, (_, j) => 1 / (2 + (j - 4) ** 2));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => Math.log(weight / total));
})();

/** The samples so far, as plain data. */
interface BetSamples {
  /** The first rate, 2/scale. Each later one is half the one before. */
  readonly rate: number;
  /** ln(rates/δ) for a union, and ln(1/δ) for a mixture. */
  readonly price: number;
  /** K, for each rate. In a mixture it starts at the logarithm of the rate's share. */
  readonly winnings: Float64Array;
  count: number;
  sum: number;
}

/** A union over the rates, whose bound costs nothing to read after each sample. */
export interface Bets extends BetSamples {
  /** The bound on the sum of the means. It starts below 0, so callers add what else they know. */
  lower: number;
}

/** A mixture of the rates, whose bound is tighter and has to be solved for. */
export interface MixedBets extends BetSamples {
  /** Whether the bound is above 0. */
  isPositive: boolean;
}

function priceOf(shares: number, delta: number): number {
  demand(RATES / delta < Infinity, "a bound's share of delta", delta, "at least 1e-300");
  return Math.log(shares / delta);
}

/** No samples yet. `scale` is about the size of a mean, and affects only how tight the bound is. */
export function noBets(scale: number, delta: number): Bets {
  const [rate, price] = [2 / scale, priceOf(RATES, delta)];
  return { rate, price, winnings: new Float64Array(RATES), count: 0, sum: 0, lower: -price / rate };
}

/** No samples yet. `scale` is the range of the values, and affects only how tight the bound is. */
export function noMixedBets(scale: number, delta: number): MixedBets {
  const [rate, price] = [2 / scale, priceOf(1, delta)];
  return { rate, price, winnings: LOG_SHARES.slice(), count: 0, sum: 0, isPositive: false };
}

function addWinnings(bets: BetSamples, sample: number, least: number): void {
  const { winnings } = bets;
  const guess = bets.sum / (bets.count + 1);
  for (let j = 0, rate = bets.rate, reach = 1 / rate; j < RATES; j++, rate /= 2, reach *= 2) {
    const centre = Math.min(guess, least + STAKE * reach);
    winnings[j] += rate * centre + Math.log(1 + rate * (sample - centre));
  }
  bets.sum += sample;
  bets.count++;
}

/** The greatest bound that one rate gives alone. */
function bestLower({ rate, price, winnings }: BetSamples): number {
  let lower = -Infinity;
  for (let j = 0, reach = 1 / rate; j < RATES; j++, reach *= 2) {
    lower = Math.max(lower, (winnings[j] - price) * reach);
  }
  return lower;
}

/** Takes in a sample, which was known before it was drawn to be `least` or more. */
export function bet(bets: Bets, sample: number, least: number): void {
  addWinnings(bets, sample, least);
  bets.lower = bestLower(bets);
}

/** The same, for a mixture. */
export function betMixed(bets: MixedBets, sample: number, least: number): void {
  addWinnings(bets, sample, least);
  const { winnings, price } = bets;
  let most = -Infinity;
  for (let j = 0; j < RATES; j++) if (winnings[j] > most) most = winnings[j];
  // The greatest term nearly always settles it, and spares the exponentials.
  bets.isPositive = most > price || most + Math.log(RATES) > price && wealthAt(bets, 0).wealth > 1;
}

/** δ times the mixture's wealth if the means' sum were `total`, and how fast it falls with that. */
function wealthAt(bets: MixedBets, total: number): { wealth: number; fall: number } {
  let [wealth, fall] = [0, 0];
  for (let j = 0, rate = bets.rate; j < RATES; j++, rate /= 2) {
    const term = Math.exp(bets.winnings[j] - rate * total - bets.price);
    wealth += term;
    fall += rate * term;
  }
  return { wealth, fall };
}

/**
 * The bound on the sum of the means: where the mixture's wealth falls to 1/δ. Its logarithm is convex,
 * so Newton's steps from below never pass that point, and every one of them is a bound.
 */
export function mixedLower(bets: MixedBets): number {
  let lower = bestLower(bets);
  for (let step = 0; step < 30; step++) {
    const { wealth, fall } = wealthAt(bets, lower);
    if (!(wealth > 1 + 1e-12)) break;
    lower += Math.log(wealth) * wealth / fall;
  }
  return lower;
}
