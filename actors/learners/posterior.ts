import { type Range, spanOf } from "../../streams/model/problem.ts";
import type { Random } from "../../streams/runtime/random.ts";
import { clamp } from "../math/vector.ts";
import { extended } from "./more_arms.ts";

/** The weight of the greatest reward, as one more pull, for an arm whose own rewards vary. */
const UNSEEN_WEIGHT = 0.2;

/** The rewards seen, each weighted by how little it has faded. It is plain data. */
export interface ArmRewards {
  readonly pulls: Float64Array;
  readonly sums: Float64Array;
  /** Each arm's mean, and its rewards' summed squared distances from it. */
  readonly means: Float64Array;
  readonly ownSquares: Float64Array;
  /** Whether any reward was neither the least nor the greatest. */
  hasBetween: boolean;
  /** Over all arms: the rewards' weight, mean, and summed squared distances from that mean. */
  count: number;
  mean: number;
  squares: number;
}

/** What is assumed of the rewards. */
export interface Prior {
  readonly posterior?: "beta" | "normal" | "declared";
  readonly range: Range;
  readonly hasNoise: boolean;
  /** The deviation of one reward, until the rewards have shown their own. */
  readonly deviation: number;
}

export function noRewards(arms: number): ArmRewards {
  const zeros = (): Float64Array => new Float64Array(arms);
  const each = { pulls: zeros(), sums: zeros(), means: zeros(), ownSquares: zeros() };
  return { ...each, hasBetween: false, count: 0, mean: 0, squares: 0 };
}

/** A copy, with room for more arms if that is asked for. */
export function copyOf(seen: ArmRewards, arms: number = seen.pulls.length): ArmRewards {
  const [pulls, sums, means, ownSquares] = [seen.pulls, seen.sums, seen.means, seen.ownSquares]
    .map((each) => extended(new Float64Array(arms), each));
  return { ...seen, pulls, sums, means, ownSquares };
}

export function fade(seen: ArmRewards, kept: number): void {
  for (let arm = 0; arm < seen.pulls.length; arm++) {
    seen.pulls[arm] *= kept;
    seen.sums[arm] *= kept;
    seen.ownSquares[arm] *= kept;
  }
  seen.count *= kept;
  seen.squares *= kept;
}

/** Welford's update, which a large mean does not swamp. */
export function addReward(seen: ArmRewards, { range }: Prior, arm: number, reward: number): void {
  seen.pulls[arm]++;
  seen.sums[arm] += reward;
  const own = reward - seen.means[arm];
  seen.means[arm] += own / seen.pulls[arm];
  seen.ownSquares[arm] += own * (reward - seen.means[arm]);
  const surprise = reward - seen.mean;
  seen.mean += surprise / ++seen.count;
  seen.squares += surprise * (reward - seen.mean);
  seen.hasBetween ||= reward !== range[0] && reward !== range[1];
}

/** One draw of an arm's mean. Under a normal posterior, that of an untried arm is Infinity. */
export function drawMean(seen: ArmRewards, prior: Prior, arm: number, random: Random): number {
  const { posterior, range: [least, most] } = prior;
  const n = seen.pulls[arm];
  const normal = posterior === "normal" || posterior !== "beta" && prior.hasNoise;
  const cautious = seen.hasBetween && posterior === undefined && !normal;
  if (!normal && !cautious) {
    const span = spanOf(prior.range) || 1;
    const successes = clamp((seen.sums[arm] - n * least) / span, 0, n);
    return least + span * random.beta(1 + successes, 1 + n - successes);
  }
  if (!(n > 0)) return Infinity;
  // Until two rewards differ, a width of 0 would leave every draw tied.
  const pooled = (cautious || posterior === "normal") && seen.squares > 0
    ? Math.sqrt(seen.squares / seen.count)
    : prior.deviation;
  if (normal) return seen.sums[arm] / n + pooled / Math.sqrt(n) * random.normal();
  // A normal alone gives up for good an arm that pays seldom and much, and has yet to pay.
  const [mean, squares] = [seen.means[arm], seen.ownSquares[arm]];
  const sigma = Math.max(pooled, Math.sqrt(squares / n));
  const unseen = (squares > 0 ? UNSEEN_WEIGHT : 1) * -Math.log(1 - random.uniform());
  return mean + sigma / Math.sqrt(n) * random.normal() + (most - mean) * unseen / (n + 1);
}
