import { type Learner, onTrajectory, type Setting } from "../../streams/agent/logic.ts";
import { isBandit, spanOf } from "../../streams/model/problem.ts";
import type { Successors } from "../math/successors.ts";
import { type FillQ, GreedyPlanner } from "./greedy.ts";
import { remainingRange, VisitTable } from "./visits.ts";

/** Options of {@linkcode ucbvi}. */
export interface UcbviOptions {
  /**
   * A number c gives the bonus `c·(range of the remaining return)/√n`; 0.3 by default. `hoeffding`
   * and `bernstein` are the bonuses of Azar et al. (2017), which explore for far longer.
   */
  readonly bonus?: number | "hoeffding" | "bernstein";
}

/** UCBVI for tabular MDPs: value iteration on the empirical model, with an optimistic bonus. */
export function ucbvi({ bonus = 0.3 }: UcbviOptions = {}): Learner {
  const learner: Learner<VisitTable> = {
    name: "ucbvi",
    create(setting) {
      const { problem } = setting;
      const planner = new GreedyPlanner(problem);
      const scores = isBandit(problem) ? planner.q : undefined;
      const ranges = Array.from({ length: problem.horizon }, (_, h) => remainingRange(problem, h));
      const hoeffding = 7 * problem.horizon * logTerm(setting) * spanOf(problem.rewardRange);
      const bernstein = bonus === "bernstein" ? bernsteinBonus(setting) : undefined;
      return {
        initial: () => new VisitTable(problem),
        evolve: onTrajectory((table, trajectory) => table.learn(trajectory)),
        decide(table) {
          const policy = planner.plan((step, later) => {
            const width = typeof bonus === "number" ? bonus * spanOf(ranges[step]) : hoeffding;
            return bernstein
              ? bernsteinQ(table, step, later, bernstein)
              : countQ(table, step, later, width);
          }, (step) => ranges[step]);
          return { policy, scores };
        },
      };
    },
  };
  return learner;
}

/** Q = r̂ + P̂·V + width/√n. */
function countQ(table: VisitTable, step: number, later: Float64Array, width: number): FillQ {
  const { meanReward, uncertainty } = table;
  const { actions } = table.problem;
  const first = table.indexOf(step, 0, 0);
  const means = table.denseMeans(step, later);
  if (means) {
    return (state, _, q) => {
      for (let action = 0, index = state * actions; action < actions; action++, index++) {
        q[action] = meanReward[index] + means[index] + width * uncertainty[index];
      }
    };
  }
  return (state, open, q) => {
    for (let i = 0; i < open.length; i++) {
      const index = first + state * actions + open[i];
      const future = table.get(step, state, open[i])?.mean(later) ?? 0;
      q[open[i]] = meanReward[index] + future + width * uncertainty[index];
    }
  };
}

type Bonus = (table: VisitTable, seen: Successors, later: Float64Array, mean: number) => number;

function bernsteinQ(table: VisitTable, step: number, later: Float64Array, bonus: Bonus): FillQ {
  return (state, open, q) => {
    for (const action of open) {
      const seen = table.get(step, state, action);
      q[action] = table.meanReward[table.indexOf(step, state, action)];
      if (!seen) continue;
      const future = seen.mean(later);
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
    return Math.sqrt(8 * L * seen.variance(later, mean) / n) +
      spanOf(rewardRange) * (14 * H * L / (3 * n) + Math.sqrt(8 * unsure / n));
  };
}
