import { demand, demandInteger } from "./errors.ts";
import { isBandit, type Problem } from "./problem.ts";

/** One of the four settings of Yang et al., Table 1, with the sizes that its rates depend on. */
export type Shape =
  | { readonly setting: "bandit"; readonly actions: number }
  | { readonly setting: "linear-bandit"; readonly dimension: number }
  | {
    readonly setting: "tabular";
    readonly states: number;
    readonly actions: number;
    readonly horizon: number;
  }
  | { readonly setting: "linear-mdp"; readonly dimension: number; readonly horizon: number };

/** What the regret rates depend on beside the shape, for rewards in [0, 1]. */
export interface RateInputs {
  /** T, the number of episodes. */
  readonly episodes: number;
  /** V0 − F, the paper's αV0. */
  readonly margin: number;
  /** Δ0 = V* − V0. */
  readonly baselineGap: number;
}

export function shapeOf(problem: Problem): Shape {
  const { states, actions, horizon, features } = problem;
  if (problem.sampled) {
    return { setting: "linear-mdp", dimension: problem.sampled.dimension, horizon };
  }
  if (!features) {
    return isBandit(problem)
      ? { setting: "bandit", actions }
      : { setting: "tabular", states, actions, horizon };
  }
  const { dimension } = features;
  return isBandit(problem)
    ? { setting: "linear-bandit", dimension }
    : { setting: "linear-mdp", dimension, horizon };
}

/** C in an unconstrained regret of C·√T: the least that any learner has, and the best known. */
export function regretConstants(shape: Shape): { lower: number; upper: number } {
  if (shape.setting === "linear-mdp") {
    const { dimension: d, horizon: H } = shape;
    return { lower: Math.sqrt(d ** 2 * H ** 3), upper: Math.sqrt(d ** 3 * H ** 4) };
  }
  const tight = shape.setting === "bandit"
    ? Math.sqrt(shape.actions)
    : shape.setting === "linear-bandit"
    ? shape.dimension
    : Math.sqrt(shape.horizon ** 3 * shape.states * shape.actions);
  return { lower: tight, upper: tight };
}

/**
 * The lower and upper rates of conservative regret (Yang et al., Table 1):
 * `C·√T + C²·Δ0/(αV0·(αV0 + Δ0))`. They hide constants and logarithms, so compare their
 * growth with a measurement, never their size.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { regretRates } from "@belay/belay";
 *
 * const inputs = { episodes: 100, margin: 0.25, baselineGap: 0.25 };
 * assert.equal(regretRates({ setting: "bandit", actions: 4 }, inputs).upper, 20 + 8);
 * ```
 */
export function regretRates(shape: Shape, inputs: RateInputs): { lower: number; upper: number } {
  const { episodes, margin, baselineGap } = inputs;
  demand(margin > 0, "margin", margin, "above 0: with none, no rate is finite");
  demand(baselineGap >= 0, "baselineGap", baselineGap, "0 or more");
  const price = baselineGap / (margin * (margin + baselineGap));
  const rate = (constant: number): number => constant * Math.sqrt(episodes) + constant ** 2 * price;
  const { lower, upper } = regretConstants(shape);
  return { lower: rate(lower), upper: rate(upper) };
}

/**
 * The budget of a sequence of non-baseline policies, given their values (Yang et al., Def. 1):
 * the furthest that their running total falls under the floor's.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { budgetOf } from "@belay/belay";
 *
 * assert.equal(budgetOf([3, 1, 6, 3], 4), 4);
 * ```
 */
export function budgetOf(values: Iterable<number>, floor: number): number {
  let debt = 0;
  let budget = 0;
  for (const value of values) budget = Math.max(budget, debt += floor - value);
  return budget;
}

/** What the size of an offline data set depends on, for rewards in [0, 1]. */
export interface OfflineInputs {
  /** d, the length of a feature vector. For a table, the states times the actions. */
  readonly dimension: number;
  /** H, the steps in an episode. */
  readonly horizon: number;
  /** κ, how far the behaviour policy's value stands above the floor. */
  readonly margin: number;
  /** The chance that the learned policy may fall short. */
  readonly delta: number;
}

/**
 * N₁, the number of trajectories from which PEVI, with its theoretical penalty, learns a policy
 * that is κ/2 above the floor (the episode-wise paper, Appendix G.1 and Lemma 18). It is the least
 * solution of `N₁ = ⌈19200·d³·H⁴·ln(4dHN₁/δ)/κ²⌉`, and far more than a run needs.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { offlineSampleSize } from "@belay/belay";
 *
 * assert.equal(offlineSampleSize({ dimension: 1, horizon: 1, margin: 1, delta: 0.05 }), 327_990);
 * ```
 */
export function offlineSampleSize({ dimension, horizon, margin, delta }: OfflineInputs): number {
  demandInteger("dimension", dimension, 1);
  demandInteger("horizon", horizon, 1);
  demand(margin > 0 && margin <= horizon, "margin", margin, "above 0, and at most the horizon");
  demand(delta > 0 && delta < 1, "delta", delta, "above 0 and under 1");
  const scale = 19200 * dimension ** 3 * horizon ** 4 / margin ** 2;
  // The right side rises with N₁, so iterating from 1 climbs to the least solution.
  for (let size = 1;;) {
    const next = Math.ceil(scale * Math.log(4 * dimension * horizon * size / delta));
    if (next <= size) return size;
    size = next;
  }
}
