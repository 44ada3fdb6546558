import { type Learner, onTrajectory, type Setting } from "../../streams/agent/logic.ts";
import { demand } from "../../streams/model/errors.ts";
import { isBandit, type Problem, spanOf } from "../../streams/model/problem.ts";
import { pairIndex } from "../math/pair_table.ts";
import { meanOver, type Successors, varianceOver } from "../math/successors.ts";
import { project } from "../math/vector.ts";
import { type FillQ, GreedyPlanner } from "./greedy.ts";
import { addVisits, isDense, noVisits, remainingRange, type VisitTable } from "./visits.ts";

/** Options of {@linkcode ucbvi}. */
export interface UcbviOptions {
  /**
   * A number c gives the bonus `c·(range of the remaining return)/√n`; 0.3 by default. `hoeffding`
   * and `bernstein` are the bonuses of Azar et al. (2017), which explore for far longer.
   */
  readonly bonus?: number | "hoeffding" | "bernstein";
  /**
   * Multiplies a numeric bonus by `sqrt(1 + ln t)` in episode t, so that an action whose first
   * rewards were unlucky is tried again in the end.
   */
  readonly growing?: boolean;
}

/** UCBVI for tabular MDPs: value iteration on the empirical model, with an optimistic bonus. */
export function ucbvi({ bonus = 0.3, growing = false }: UcbviOptions = {}): Learner {
  demand(!growing || typeof bonus === "number", "ucbvi's bonus", bonus, "a number to be growing");
  const learner: Learner<VisitTable> = {
    name: "ucbvi",
    create(setting) {
      const { problem } = setting;
      const planner = new GreedyPlanner(problem);
      const scores = isBandit(problem) ? planner.q : undefined;
      const ranges = Array.from({ length: problem.horizon }, (_, h) => remainingRange(problem, h));
      const hoeffding = bonus === "hoeffding"
        ? 7 * problem.horizon * logTerm(setting) * spanOf(problem.rewardRange)
        : 0;
      const bernstein = bonus === "bernstein" ? bernsteinBonus(setting) : undefined;
      const means = new Float64Array(problem.states * problem.actions);
      return {
        plain: true,
        initial: () => noVisits(problem),
        evolve: onTrajectory((table, trajectory) => addVisits(table, problem, trajectory)),
        decide(table, episode) {
          const growth = growing ? Math.sqrt(1 + Math.log(episode)) : 1;
          const policy = planner.plan((step, later) => {
            const width = typeof bonus === "number"
              ? growth * bonus * spanOf(ranges[step])
              : hoeffding;
            return bernstein
              ? bernsteinQ(problem, table, step, later, bernstein)
              : countQ(problem, table, step, later, width, means);
          }, (step) => ranges[step]);
          return { policy, scores };
        },
      };
    },
  };
  return learner;
}

/** Q = r̂ + P̂·V + width/√n. `means` is room for P̂·V. */
function countQ(
  problem: Problem,
  table: VisitTable,
  step: number,
  later: Float64Array,
  width: number,
  means: Float64Array,
): FillQ {
  const { successors, meanReward, uncertainty } = table;
  const { actions } = problem;
  const first = pairIndex(problem, step, 0, 0);
  if (isDense(table)) {
    if (step === problem.horizon - 1) means.fill(0);
    else project(table.matrix, later, means);
    return (state, _, q) => {
      for (let action = 0, index = state * actions; action < actions; action++, index++) {
        q[action] = meanReward[index] + means[index] + width * uncertainty[index];
      }
    };
  }
  return (state, open, q) => {
    for (let i = 0; i < open.length; i++) {
      const index = first + state * actions + open[i];
      const seen = successors[index];
      const future = seen ? meanOver(seen, later) : 0;
      q[open[i]] = meanReward[index] + future + width * uncertainty[index];
    }
  };
}

type Bonus = (table: VisitTable, seen: Successors, later: Float64Array, mean: number) => number;

function bernsteinQ(
  problem: Problem,
  table: VisitTable,
  step: number,
  later: Float64Array,
  bonus: Bonus,
): FillQ {
  return (state, open, q) => {
    for (const action of open) {
      const index = pairIndex(problem, step, state, action);
      const seen = table.successors[index];
      q[action] = table.meanReward[index];
      if (!seen) continue;
      const future = meanOver(seen, later);
      q[action] += future + bonus(table, seen, later, future);
    }
  };
}

/** Azar et al.'s L = ln(5·S·A·T/δ), with T the steps in the run. */
function logTerm({ problem: { states, actions, horizon }, episodes, delta }: Setting): number {
  return Math.log(5 * states * actions * episodes * horizon / delta);
}

/** UCBVI-BF's bonus (Azar et al., Alg. 4), in the user's units. */
export function bernsteinBonus(setting: Setting): Bonus {
  const { states: S, actions: A, horizon: H, rewardRange } = setting.problem;
  const L = logTerm(setting);
  const correction = 100 ** 2 * H ** 3 * S ** 2 * A * L ** 2;
  return ({ arrivals }, seen, later, mean) => {
    const { outcomes, counts, total: n } = seen;
    let unsure = 0;
    for (let i = 0; i < outcomes.length; i++) {
      unsure += counts[i] / n * Math.min(correction / arrivals[outcomes[i]], H ** 2);
    }
    return Math.sqrt(8 * L * varianceOver(seen, later, mean) / n) +
      spanOf(rewardRange) * (14 * H * L / (3 * n) + Math.sqrt(8 * unsure / n));
  };
}
