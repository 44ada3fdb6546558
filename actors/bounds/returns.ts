import type { TotalBound } from "../../streams/agent/bound.ts";
import { onTrajectory } from "../../streams/agent/logic.ts";
import { type Problem, returnOf, rewardDeviation, spanOf } from "../../streams/model/problem.ts";
import {
  addSample,
  emptyTally,
  type Inequality,
  lowerSum,
  type SampleModel,
  type Tally,
  upperSum,
} from "../math/concentration.ts";

/** Options of {@linkcode returnsBound}. */
export interface ReturnsBoundOptions {
  /** For rewards without Gaussian noise: one inequality, or by default the better of the two. */
  readonly inequality?: "best" | "bernoulli" | "bernstein";
}

/** Bounds the past total from the returns alone: any problem, any learner, O(1) an episode. */
export function returnsBound({ inequality = "best" }: ReturnsBoundOptions = {}): TotalBound {
  const bound: TotalBound<Tally> = {
    name: "returns",
    of: "total",
    create({ problem, delta }) {
      const samples = returnSamples(problem, delta, inequality);
      return {
        plain: true,
        initial: emptyTally,
        evolve: onTrajectory((tally, trajectory) =>
          addSample(tally, samples, returnOf(trajectory))
        ),
        lower: (tally) => lowerSum(tally, samples),
        upper: (tally) => upperSum(tally, samples),
      };
    },
  };
  return bound;
}

function returnSamples(problem: Problem, delta: number, inequality: Inequality): SampleModel {
  const { noise, horizon, returnRange: range } = problem;
  // A return strays from its policy's value by the noise and also by the path that it takes.
  const sigma = noise > 0 ? Math.hypot(noise * Math.sqrt(horizon), spanOf(range) / 2) : 0;
  return { range, sigma, delta, inequality };
}

/** The model of the rewards of one fixed state and action. */
export function rewardSamples(problem: Problem, delta: number): SampleModel {
  const sigma = problem.noise > 0 ? rewardDeviation(problem) : 0;
  return { range: problem.rewardRange, sigma, delta, inequality: "best" };
}
