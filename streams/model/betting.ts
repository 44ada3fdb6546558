/**
 * A lower bound on the sum of samples' conditional means, valid at all times at once. Each sample
 * needs a least value, known beforehand, and no greatest. For each rate l, `exp(K − l·Σ means)` is
 * a nonnegative supermartingale, since `1 + x ≤ eˣ`; Ville's inequality and a union over the rates
 * give the bound. docs/bounds.md has the formulas.
 */

import { demand } from "./errors.ts";

const RATES = 16;

/** The share of its wealth that one bet may lose. */
const STAKE = 0.8;

/** The samples so far, as plain data. */
export interface Bets {
  /** The first rate, 2/scale. Each later one is half the one before. */
  readonly rate: number;
  /** ln(rates/δ). */
  readonly price: number;
  /** K, for each rate. */
  readonly winnings: Float64Array;
  count: number;
  sum: number;
  /** The bound on the sum of the means. It starts below 0, so callers add what else they know. */
  lower: number;
}

/** No samples yet. `scale` is about the size of a mean, and affects only how tight the bound is. */
export function noBets(scale: number, delta: number): Bets {
  demand(RATES / delta < Infinity, "a bound's share of delta", delta, "at least 1e-300");
  const [rate, price] = [2 / scale, Math.log(RATES / delta)];
  return { rate, price, winnings: new Float64Array(RATES), count: 0, sum: 0, lower: -price / rate };
}

/** Takes in a sample, which was known before it was drawn to be `least` or more. */
export function bet(bets: Bets, sample: number, least: number): void {
  const { winnings, price } = bets;
  const guess = bets.sum / (bets.count + 1);
  let lower = -Infinity;
  for (let j = 0, rate = bets.rate, reach = 1 / rate; j < RATES; j++, rate /= 2, reach *= 2) {
    const centre = Math.min(guess, least + STAKE * reach);
    winnings[j] += rate * centre + Math.log(1 + rate * (sample - centre));
    lower = Math.max(lower, (winnings[j] - price) * reach);
  }
  bets.lower = lower;
  bets.sum += sample;
  bets.count++;
}
