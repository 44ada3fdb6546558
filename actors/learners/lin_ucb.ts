import { type Learner, onTrajectory } from "../../streams/agent/logic.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import { type LinearModel, LinearRegression } from "../math/linear_model.ts";
import { argmax } from "../math/vector.ts";

/** Options of {@linkcode linUcb}. */
export interface LinUcbOptions {
  /** A constant width in place of OFUL's radius, for rewards scaled to at most 1. */
  readonly beta?: number;
  /** The ridge λ; 1 by default. */
  readonly lambda?: number;
}

/**
 * LinUCB for linear bandits: the highest `φ·θ̂ + β·‖φ‖`, with OFUL's radius as β. Ties go to the
 * lowest arm.
 */
export function linUcb({ beta, lambda = 1 }: LinUcbOptions = {}): Learner {
  const learner: Learner<LinearModel> = {
    name: "lin-ucb",
    create({ problem, delta }) {
      demandBandit(problem, "lin-ucb", "use lsvi-ucb");
      const sigma = rewardDeviation(problem);
      const policies = armPolicies(problem);
      const scores = new Float64Array(problem.actions);
      const regression = new LinearRegression(problem, lambda, "lin-ucb");
      return {
        plain: true,
        initial: () => regression.initial(),
        evolve: onTrajectory((model, trajectory) => regression.observe(model, trajectory)),
        decide({ ridges }) {
          const { fitted, variance } = ridges[0];
          const width = beta ?? regression.radius(ridges[0], 0, 0, sigma, delta);
          for (let arm = 0; arm < scores.length; arm++) {
            scores[arm] = fitted[arm] + width * Math.sqrt(variance[arm]);
          }
          return { policy: policies[argmax(scores, problem.open[0])], scores };
        },
      };
    },
  };
  return learner;
}
