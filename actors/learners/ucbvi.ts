import { type Learner, onTrajectory, type Setting } from "../../streams/logic.ts";
import { isBandit, spanOf } from "../../streams/problem.ts";
import { GreedyPlanner } from "./greedy.ts";
import { remainingRange, type Visits, VisitTable } from "./visits.ts";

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
            return (state, open, q) => {
              for (let i = 0; i < open.length; i++) {
                const visits = table.get(step, state, open[i]);
                if (!visits) {
                  q[open[i]] = Infinity;
                  continue;
                }
                const future = visits.mean(later);
                q[open[i]] = visits.meanReward + future +
                  (bernstein
                    ? bernstein(table, visits, later, future)
                    : width * visits.uncertainty);
              }
            };
          }, (step) => ranges[step]);
          return { policy, scores };
        },
      };
    },
  };
  return learner;
}

/** Azar et al.'s L = ln(5·S·A·T/δ), with T the steps in the run. */
function logTerm({ problem: { states, actions, horizon }, episodes, delta }: Setting): number {
  return Math.log(5 * states * actions * episodes * horizon / delta);
}

/** UCBVI-BF's bonus (Azar et al., Alg. 4), in the user's units. */
export function bernsteinBonus(
  setting: Setting,
): (table: VisitTable, visits: Visits, later: Float64Array, mean: number) => number {
  const { states: S, actions: A, horizon: H, rewardRange } = setting.problem;
  const L = logTerm(setting);
  const correction = 100 ** 2 * H ** 3 * S ** 2 * A * L ** 2;
  return ({ arrivals }, visits, later, mean) => {
    const { outcomes, counts, total: n } = visits;
    let unsure = 0;
    for (let i = 0; i < outcomes.length; i++) {
      unsure += counts[i] / n * Math.min(correction / arrivals[outcomes[i]], H ** 2);
    }
    return Math.sqrt(8 * L * visits.variance(later, mean) / n) +
      spanOf(rewardRange) * (14 * H * L / (3 * n) + Math.sqrt(8 * unsure / n));
  };
}
