// What one visitor brings, and the made-up arms that follow from it.

import type { Rewards } from "../../simulate/rehearsal.ts";
import { sumOver } from "../../support/collections.ts";
import { round } from "../../support/text/numbers.ts";

/** The normal score that 0.1% of orders pass, where a range made up for them ends. */
const TOP_SCORE = 3.09;

/** The chance of any reward but 0. */
export function chanceOf(rewards: Rewards): number {
  return sumOver(rewards, ([, chance]) => chance);
}

export function momentsOf(rewards: Rewards): { mean: number; variance: number } {
  const mean = sumOver(rewards, ([reward, chance]) => reward * chance);
  const square = sumOver(rewards, ([reward, chance]) => reward ** 2 * chance);
  return { mean, variance: Math.max(0, square - mean ** 2) };
}

/**
 * An arm whose mean is `factor` times as great, since more or fewer visitors bring a reward. Where
 * too few are left who bring none, some bring `most` instead.
 */
export function timesMean(rewards: Rewards, factor: number, most: number): Rewards {
  const times = (by: number): Rewards => rewards.map(([reward, chance]) => [reward, chance * by]);
  if (factor * chanceOf(rewards) <= 1) return times(factor);
  const { mean } = momentsOf(rewards);
  const share = Math.min(1, (factor - 1) * mean / (most - mean));
  return [...times(1 - share), [most, share]];
}

/** Orders that come at this rate, with log-normal sizes. One above `most` counts as `most`. */
export function ordersOf(
  rate: number,
  mean: number,
  deviation: number,
  most?: number,
): { rewards: Rewards; most: number } {
  const spread = Math.sqrt(Math.log1p((deviation / mean) ** 2));
  const sizeAt = (score: number): number => mean * Math.exp(spread * score - spread ** 2 / 2);
  const top = most ?? roundUp(Math.max(mean, sizeAt(TOP_SCORE)));
  const scores = Array.from({ length: 41 }, (_, step) => (step - 20) / 4);
  const density = (score: number): number => Math.exp(-score * score / 2);
  const total = sumOver(scores, density);
  return {
    rewards: scores.map((score) => [Math.min(sizeAt(score), top), rate * density(score) / total]),
    most: top,
  };
}

/** Up to two significant figures. */
export function roundUp(value: number): number {
  const step = 10 ** (Math.floor(Math.log10(value)) - 1);
  return round(Math.ceil(round(value / step, 12)) * step);
}
