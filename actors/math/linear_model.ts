import { type Fold, onTrajectory, type Setting } from "../../streams/agent/logic.ts";
import { needed } from "../../streams/agent/setting.ts";
import { demand, InputError } from "../../streams/model/errors.ts";
import type { Features, Problem, Trajectory } from "../../streams/model/problem.ts";
import { type Design, designOf, emptyRidge, regress, type Ridge, timesInverse } from "./ridge.ts";
import { dot } from "./vector.ts";

/**
 * What linear methods divide rewards by. They scale and never shift: rewards that are linear in the
 * features stay so, and an episode that has ended stays worth 0.
 */
export function rewardScale({ rewardRange: [low, high] }: Problem): number {
  return Math.max(Math.abs(low), Math.abs(high)) || 1;
}

/** The least that the steps from `step` on can return, in scaled units. */
export function leastLeft(problem: Problem, step: number): number {
  return (problem.horizon - step) * problem.rewardRange[0] / rewardScale(problem);
}

/** d, for `beta: theory`. */
export function theoryDimension({ sampled, features }: Problem): number {
  const dimension = (sampled ?? features)?.dimension;
  if (dimension) return dimension;
  throw new InputError("beta: theory needs features of states, and this environment has none");
}

/** The β and λ of the episode-wise paper's theorems, with 1 for its unnamed constant. */
export function theoryWidth(
  setting: Pick<Setting, "problem" | "episodes" | "delta">,
): { beta: number; lambda: number } {
  const { problem, delta } = setting;
  const d = theoryDimension(problem);
  const size = d * problem.horizon * needed(setting, "episodes") / delta;
  return {
    beta: d * problem.horizon * Math.sqrt(2 * Math.log(4 * size)),
    lambda: d * Math.log(size),
  };
}

/** max‖φ‖²/λ: what each sample can add to the condition number of Λ, and so to its rounding. */
export function conditionPerSample({ values, dimension }: Features, lambda: number): number {
  let most = 0;
  for (let at = 0; at < values.length; at += dimension) {
    most = Math.max(most, dot(values, values.subarray(at, at + dimension), at));
  }
  return most / lambda;
}

/** Refuses features whose ‖φ‖²/λ is so large that rounding would decide the fit. */
export function demandConditioned(condition: number, lambda: number, user: string): void {
  if (condition > 1e12) {
    throw new InputError(
      `${user} cannot fit features this large with lambda = ${lambda}: rounding would swamp ` +
        `the fit. Scale the features to a norm near 1, or raise lambda`,
    );
  }
}

/** The fold that fits a regression's model to every trajectory. */
export function fitting<Model>(
  regression: { initial(): Model; observe(model: Model, trajectory: Trajectory): void },
): Fold<Model> {
  return {
    plain: true,
    initial: () => regression.initial(),
    evolve: onTrajectory((model, trajectory) => regression.observe(model, trajectory)),
  };
}

/** What a linear method has seen, for each step. */
export interface LinearModel {
  readonly ridges: readonly Ridge[];
  /** The d × S matrices Σ φ·onehot(next state), row after row. */
  readonly arrivals: readonly Float64Array[];
}

/**
 * Each step's regression of `reward + V(next state)` on the features, for any V, in scaled units.
 * It remembers nothing: what has been seen is in the model that it is handed.
 */
export class LinearRegression {
  readonly features: Features;
  readonly scale: number;
  /** Shared by all who regress on these features, so the next use of any model overwrites it. */
  readonly design: Design;
  readonly #target: Float64Array;
  readonly #weights: Float64Array;

  /** `user` names the component that wants the model, for the refusal when there are no features. */
  constructor(readonly problem: Problem, readonly lambda: number, user: string) {
    if (!problem.features) {
      throw new InputError(
        `${user} needs features, and this environment has none; ` +
          `use a linear environment, or a method for arms or tables`,
      );
    }
    demand(lambda > 0, `${user}'s lambda`, lambda, "above 0");
    demandConditioned(conditionPerSample(problem.features, lambda), lambda, user);
    const { values, dimension } = this.features = problem.features;
    this.scale = rewardScale(problem);
    this.design = designOf(values, dimension);
    this.#target = new Float64Array(dimension);
    this.#weights = new Float64Array(dimension);
  }

  initial(): LinearModel {
    const steps = { length: this.problem.horizon };
    const size = this.features.dimension * this.problem.states;
    return {
      ridges: Array.from(steps, () => emptyRidge(this.design, this.lambda)),
      arrivals: Array.from(steps, () => new Float64Array(size)),
    };
  }

  observe(model: LinearModel, { states, actions, rewards, done }: Trajectory): void {
    const { values, dimension } = this.features;
    for (let step = 0; step < actions.length; step++) {
      const pair = states[step] * this.problem.actions + actions[step];
      regress(model.ridges[step], this.design, pair, rewards[step] / this.scale);
      if (done && step === actions.length - 1) break;
      const data = model.arrivals[step];
      for (let i = 0; i < dimension; i++) {
        data[i * this.problem.states + states[step + 1]] += values[pair * dimension + i];
      }
    }
  }

  /** w = Λ⁻¹·Σ φ·(r + V(x')), for next-step values `later`. The next call overwrites it. */
  weights(model: LinearModel, step: number, later: Float64Array): Float64Array {
    const ridge = model.ridges[step];
    const data = model.arrivals[step];
    const target = this.#target;
    const { states } = this.problem;
    for (let i = 0; i < target.length; i++) {
      let sum = ridge.moment[i];
      for (let state = 0; state < states; state++) sum += data[i * states + state] * later[state];
      target[i] = sum;
    }
    return timesInverse(ridge, target, this.#weights);
  }

  /** w·φ for every pair. The next use of any model overwrites it. */
  means(model: LinearModel, step: number, later: Float64Array): Float64Array {
    if (step === this.problem.horizon - 1) return model.ridges[step].fitted;
    return this.design.projector.project(this.weights(model, step, later));
  }

  /** w·φ + β·‖φ‖ in Λ⁻¹, for one pair. */
  estimate(ridge: Ridge, pair: number, weights: Float64Array, beta: number): number {
    return dot(this.features.values, weights, pair * weights.length) +
      beta * Math.sqrt(ridge.variance[pair]);
  }

  /**
   * The width β that makes `estimate` hold with probability 1 − δ for all next-step values at once,
   * given their span and greatest magnitude, and a reward's sub-Gaussian σ in the user's units.
   * docs/bounds.md has the argument. With one step it is OFUL's radius.
   */
  radius(ridge: Ridge, span: number, magnitude: number, sigma: number, delta: number): number {
    const { horizon, states, endsEarly } = this.problem;
    const { thetaNorm, muNorm } = this.features;
    const parts = sigma > 0 && horizon > 1 ? 2 : 1;
    const evidence = ridge.logDet + 2 * Math.log(parts * horizon / delta);
    const corners = (states + (endsEarly ? 1 : 0)) * Math.LN2;
    return span / 2 * Math.sqrt(evidence + 2 * corners) + sigma / this.scale * Math.sqrt(evidence) +
      Math.sqrt(this.lambda) * (thetaNorm + muNorm * magnitude);
  }
}
