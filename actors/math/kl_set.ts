import {
  countOutcome,
  meanOver,
  noSuccessors,
  type Successors,
  varianceOver,
} from "./successors.ts";
import { clamp } from "./vector.ts";

/**
 * A confidence set for a distribution over `size` outcomes, valid at all times at once: those p with
 * KL(q, p) ≤ radius, where q is the distribution seen. It comes from the likelihood ratio of a
 * Dirichlet(1/size) mixture, so outcomes that never occur cost little.
 */
export interface KlSet {
  readonly seen: Successors;
  /** The log-probability that the mixture gave to the outcomes seen. */
  logMix: number;
  /** Σ n_i·ln n_i. */
  countEntropy: number;
  radius: number;
}

export function emptyKlSet(): KlSet {
  return { seen: noSuccessors(), logMix: 0, countEntropy: 0, radius: Infinity };
}

/** Takes in one of `size` outcomes, and narrows the set, which fails with probability `delta`. */
export function addOutcome(set: KlSet, outcome: number, size: number, delta: number): void {
  const before = countOutcome(set.seen, outcome);
  const n = set.seen.total;
  set.logMix += Math.log((before + 1 / size) / n);
  set.countEntropy += xLogX(before + 1) - xLogX(before);
  set.radius = (set.countEntropy - xLogX(n) - set.logMix - Math.log(delta)) / n;
}

/**
 * A lower bound on p·values over the set, where `least` is the least value of any outcome, seen
 * or not. By duality, `least − x + exp(Σ q·ln(value − least + x) − radius)` is such a bound for
 * every x > 0, so the Newton steps on ln x affect its tightness and never its safety.
 */
export function lowerExpectation(
  { seen, radius }: KlSet,
  values: Float64Array,
  least: number,
): number {
  const { outcomes, counts, total } = seen;
  if (total === 0) return least;
  const mean = meanOver(seen, values);
  const excess = mean - least;
  if (excess <= 0) return least;
  // With one outcome seen, the best x is 0.
  if (outcomes.length === 1) return least + excess * Math.exp(-radius);
  let x = Math.max(
    Math.sqrt(varianceOver(seen, values, mean) / (2 * radius)) - excess,
    0.01 * excess,
  );
  let best = 0;
  for (let round = 0; round <= 8; round++) {
    let g = 0;
    let u = 0;
    let v = 0;
    for (let i = 0; i < outcomes.length; i++) {
      const q = counts[i] / total;
      const z = values[outcomes[i]] - least + x;
      g += q * Math.log(z);
      u += q / z;
      v += q / (z * z);
    }
    const bound = Math.exp(g - radius) - x;
    if (bound > best) best = bound;
    const step = (g + Math.log(u) - radius) / Math.max(x * (v / u - u), 1e-12);
    if (!(Math.abs(step) >= 0.02) || x < 1e-6 * excess) break;
    x *= Math.exp(clamp(step, -4, 2));
  }
  return least + best;
}

function xLogX(x: number): number {
  return x > 0 ? x * Math.log(x) : 0;
}
