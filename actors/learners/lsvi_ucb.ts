import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal } from "../../streams/agent/logic.ts";
import { isBandit, type Problem } from "../../streams/model/problem.ts";
import {
  fitting,
  type LinearModel,
  LinearRegression,
  rewardScale,
  theoryWidth,
} from "../math/linear_model.ts";
import { type SampledModel, SampledRegression } from "../math/sampled_model.ts";
import { GreedyPlanner, type StepQ } from "./greedy.ts";

/** Options of {@linkcode lsviUcb}. */
export interface LsviUcbOptions {
  /**
   * The width of the bonus, for rewards scaled to at most 1. By default it is the horizon, up to 3;
   * or 1 in a sampled environment. `theory` is the episode-wise paper's β, and by default its λ.
   */
  readonly beta?: number | "theory";
  /** The ridge λ; 1 by default. */
  readonly lambda?: number;
}

/** LSVI-UCB for linear MDPs: least-squares value iteration with an optimistic bonus. */
export function lsviUcb({ beta, lambda }: LsviUcbOptions = {}): Learner {
  return builtIn({
    name: "lsvi-ucb",
    sampled: true,
    create(setting): Logic<unknown, number, Proposal> {
      const { problem } = setting;
      // An untried direction is fitted as 0, so its bonus has a whole return to make up. Sampled
      // runs are too short to repay that.
      const usual = problem.sampled ? 1 : Math.min(problem.horizon, 3);
      const width = beta === "theory" ? theoryWidth(setting) : { beta: beta ?? usual, lambda: 1 };
      const ridge = lambda ?? width.lambda;
      if (problem.sampled) {
        const regression = new SampledRegression(problem, ridge, "lsvi-ucb");
        const limits = { beta: width.beta, most: capOf(problem) };
        return {
          ...fitting(regression),
          decide: (model: SampledModel) => ({ policy: regression.plan(model, () => limits) }),
        };
      }
      const regression = new LinearRegression(problem, ridge, "lsvi-ucb");
      const planner = new GreedyPlanner(problem);
      const scores = isBandit(problem) ? planner.q : undefined;
      return {
        ...fitting(regression),
        decide: (model: LinearModel) => (
          { policy: planner.plan(optimisticQ(regression, model, width.beta)), scores }
        ),
      };
    },
  });
}

/** The paper caps Q at H at every step, and before the argmax. */
function capOf(problem: Problem): number {
  const { horizon, rewardRange: [, most] } = problem;
  return Math.max(most, horizon * most) / rewardScale(problem);
}

/** Q = min(w·φ + β·‖φ‖, H). */
export function optimisticQ(
  regression: LinearRegression,
  model: LinearModel,
  beta: number,
): StepQ {
  const cap = capOf(regression.problem);
  return (step, later) => linearQ(regression, model, step, later, beta, -Infinity, cap);
}

/** Q = w·φ + β·‖φ‖, kept between `low` and `high`. */
export function linearQ(
  regression: LinearRegression,
  model: LinearModel,
  step: number,
  later: Float64Array,
  beta: number,
  low: number,
  high: number,
): Float64Array {
  const means = regression.means(model, step, later);
  return regression.design.projector.widen(means, model.ridges[step].variance, beta, low, high);
}
