import { type Learner, onTrajectory } from "../../streams/agent/logic.ts";
import { isBandit } from "../../streams/model/problem.ts";
import { type LinearModel, LinearRegression } from "../math/linear_model.ts";
import { GreedyPlanner, type StepQ } from "./greedy.ts";

/** Options of {@linkcode lsviUcb}. */
export interface LsviUcbOptions {
  /** The width of the bonus, for rewards scaled to at most 1; 1 by default. */
  readonly beta?: number;
  /** The ridge λ; 1 by default. */
  readonly lambda?: number;
}

/** LSVI-UCB for linear MDPs: least-squares value iteration with an optimistic bonus. */
export function lsviUcb({ beta = 1, lambda = 1 }: LsviUcbOptions = {}): Learner {
  const learner: Learner<LinearModel> = {
    name: "lsvi-ucb",
    create({ problem }) {
      const planner = new GreedyPlanner(problem);
      const scores = isBandit(problem) ? planner.q : undefined;
      const regression = new LinearRegression(problem, lambda, "lsvi-ucb");
      return {
        plain: true,
        initial: () => regression.initial(),
        evolve: onTrajectory((model, trajectory) => regression.observe(model, trajectory)),
        decide: (model) => ({ policy: planner.plan(optimisticQ(regression, model, beta)), scores }),
      };
    },
  };
  return learner;
}

/** Q = min(w·φ + β·‖φ‖, H): the paper caps at H at every step, and before the argmax. */
export function optimisticQ(
  regression: LinearRegression,
  model: LinearModel,
  beta: number,
): StepQ {
  const { horizon, rewardRange: [, most] } = regression.problem;
  const cap = Math.max(most, horizon * most) / regression.scale;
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
  return regression.widen(means, model.ridges[step].variance, beta, low, high);
}
