import { argmax } from "../math/vector.ts";

/**
 * The arm with the highest score, an untried arm's being Infinity. While earlier episodes are
 * pending the untried arms take turns, or each would have all the traffic for a whole delay.
 */
export function bestArm(
  scores: Float64Array,
  open: readonly number[],
  episode: number,
  lastSettled: number,
): number {
  const best = argmax(scores, open);
  if (scores[best] < Infinity || !(episode > lastSettled + 1)) return best;
  const untried = open.filter((arm) => scores[arm] === Infinity);
  return untried[(episode - 1) % untried.length] ?? best;
}
