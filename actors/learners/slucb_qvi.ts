import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal } from "../../streams/agent/logic.ts";
import { demand, InputError } from "../../streams/model/errors.ts";
import { atStep, type StochasticPolicy } from "../../streams/model/policy.ts";
import type { CostLimit, Trajectory } from "../../streams/model/problem.ts";
import { type LinearModel, LinearRegression, theoryWidth } from "../math/linear_model.ts";
import { emptyRidge, regress, type Ridge } from "../math/ridge.ts";
import { optimisticQ } from "./lsvi_ucb.ts";

/** Options of {@linkcode slucbQvi}. Neither plays a part in whether the limit is kept. */
export interface SlucbQviOptions {
  /** The width of the reward's bonus, before the factor 2H/(τ − τ0) + 1; 0.05 by default. */
  readonly beta?: number | "theory";
  /** The ridge λ of the rewards; 1 by default. */
  readonly lambda?: number;
}

/** The ridge λ of the costs. Their radius has a term √(λd), which at λ = 1 would swamp the noise's. */
const COST_LAMBDA = 0.01;

interface State {
  readonly rewards: LinearModel;
  /** For each step. They are apart from the rewards' since history from before a run has no costs. */
  readonly costs: readonly Ridge[];
}

/**
 * Randomised SLUCB-QVI (after Amani, Thrampoulidis and Yang 2021): LSVI-UCB that mixes each action
 * with the safe one, so that an upper bound on the step's cost stays within the limit.
 */
export function slucbQvi({ beta = 0.05, lambda }: SlucbQviOptions = {}): Learner {
  const learner: Learner<State> = {
    name: "slucb-qvi",
    keepsCostLimit: { lambda: COST_LAMBDA },
    create(setting): Logic<State, number, Proposal> {
      const { problem, problem: { cost, horizon }, delta } = setting;
      if (!cost) {
        throw new InputError(
          "slucb-qvi needs a cost on each step, and this environment has none; give linear-mdp " +
            "a cost with a limit, or use lsvi-ucb",
        );
      }
      const width = beta === "theory" ? theoryWidth(setting) : { beta, lambda: 1 };
      demand(width.beta >= 0, "slucb-qvi's beta", beta, "0 or more, or theory");
      const regression = new LinearRegression(problem, lambda ?? width.lambda, "slucb-qvi");
      const dearest = cost.safe.flat().reduce(
        (most, safe) => Math.max(most, safe?.cost ?? -Infinity),
        -Infinity,
      );
      // The wider bonus makes up for the value that the bound on the cost rules out.
      const bonus = width.beta * (2 * horizon / (cost.limit - dearest) + 1);
      return {
        plain: true,
        initial: () => ({
          rewards: regression.initial(),
          costs: Array.from(
            { length: horizon },
            () => emptyRidge(regression.design, COST_LAMBDA),
          ),
        }),
        evolve(state, event): State {
          if (event.type === "EpisodeCompleted") observe(regression, state, event);
          return state;
        },
        decide: (state) => ({ policy: plan(regression, state, cost, bonus, delta) }),
      };
    },
  };
  return builtIn(learner);
}

function observe(regression: LinearRegression, state: State, trajectory: Trajectory): void {
  const { states, actions, costs } = trajectory;
  regression.observe(state.rewards, trajectory);
  costs?.forEach((cost, step) => {
    const pair = states[step] * regression.problem.actions + actions[step];
    regress(state.costs[step], regression.design, pair, cost);
  });
}

/** Backward induction over the mixtures of one action with the safe one. Ties go to the lowest. */
function plan(
  regression: LinearRegression,
  { rewards, costs }: State,
  { limit, noise, safe }: CostLimit,
  bonus: number,
  delta: number,
): StochasticPolicy {
  const { problem: { horizon, states, actions, open }, features } = regression;
  const qAt = optimisticQ(regression, rewards, bonus);
  const probabilities: number[][][] = [];
  const room = new Float64Array(states * actions);
  let later = new Float64Array(states + 1);
  for (let step = horizon - 1; step >= 0; step--) {
    const { fitted, variance, logDet } = costs[step];
    // The radius of Abbasi-Yadkori et al. (2011, Theorem 2), with δ/H for each step and ‖γ‖ ≤ √d.
    const radius = noise * Math.sqrt(logDet + 2 * Math.log(horizon / delta)) +
      Math.sqrt(COST_LAMBDA * features.dimension);
    const q = qAt(step, later, room);
    const values = new Float64Array(states + 1);
    probabilities[step] = atStep(safe, step).map((known, state) => {
      const row: number[] = new Array(actions).fill(0);
      if (!known) return row;
      const first = state * actions;
      const safeQ = q[first + known.action];
      let [best, bestChance, bestGain] = [known.action, 1, -Infinity];
      for (const action of open[state]) {
        const upper = fitted[first + action] + radius * Math.sqrt(variance[first + action]);
        const chance = upper <= limit ? 1 : (limit - known.cost) / (upper - known.cost);
        const gain = chance * (q[first + action] - safeQ);
        if (gain > bestGain) [best, bestChance, bestGain] = [action, chance, gain];
      }
      values[state] = safeQ + bestGain;
      row[known.action] = 1 - bestChance;
      row[best] = best === known.action ? 1 : bestChance;
      return row;
    });
    later = values;
  }
  return { kind: "stochastic", probabilities };
}
