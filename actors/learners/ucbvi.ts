import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal, Setting } from "../../streams/agent/logic.ts";
import { needed } from "../../streams/agent/setting.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { demand } from "../../streams/model/errors.ts";
import { isBandit, type Problem, spanOf } from "../../streams/model/problem.ts";
import { pairIndex } from "../math/pair_table.ts";
import { meanOver, type Successors, varianceOver } from "../math/successors.ts";
import { anyPending, inTurn, type TurnOptions } from "./best_arm.ts";
import { DensePlanner, isDense } from "./dense_planner.ts";
import { GreedyPlanner, type StepQ } from "./greedy.ts";
import { noteNeglect, raiseNeglected } from "./neglect.ts";
import { addVisits, noVisits, remainingRange, sparseQ, type VisitTable } from "./visits.ts";

/** Options of {@linkcode ucbvi}. */
export interface UcbviOptions extends TurnOptions {
  /**
   * A number c gives the bonus `c·(range of the remaining return)/√n`; 0.3 by default. `hoeffding`
   * and `bernstein` are the bonuses of Azar et al. (2017), which explore for far longer.
   */
  readonly bonus?: number | "hoeffding" | "bernstein";
  /**
   * By default a numeric bonus grows for neglected actions, so that one whose first rewards were
   * unlucky is tried again. True multiplies every bonus by `sqrt(1 + ln t)` in episode t instead,
   * and false keeps them from growing.
   */
  readonly growing?: boolean;
}

interface Visits extends VisitTable {
  lastSettled: number;
}

/** UCBVI for tabular MDPs: value iteration on the empirical model, with an optimistic bonus. */
export function ucbvi(options: UcbviOptions = {}): Learner {
  const { bonus = 0.3, growing, takeTurns = true } = options;
  demand(!growing || typeof bonus === "number", "ucbvi's bonus", bonus, "a number to be growing");
  const c = typeof bonus === "number" ? bonus : 0;
  const revisits = growing === undefined && typeof bonus === "number";
  const learner: Learner<Visits> = {
    name: "ucbvi",
    create(setting): Logic<Visits, number, Proposal> {
      const { problem } = setting;
      const planner = new GreedyPlanner(problem);
      const scores = isBandit(problem) ? planner.q : undefined;
      const ranges = Array.from({ length: problem.horizon }, (_, h) => remainingRange(problem, h));
      const hoeffding = bonus === "hoeffding"
        ? 7 * problem.horizon * logTerm(setting) * spanOf(problem.rewardRange)
        : 0;
      const bernstein = bonus === "bernstein" ? bernsteinBonus(setting) : undefined;
      /** A copy of a dense table. A restored state is another table, and gets another copy. */
      let dense: DensePlanner | undefined;
      return {
        plain: true,
        initial: () => ({ ...noVisits(problem), lastSettled: 0 }),
        evolve(table: Visits, event: AgentEvent): Visits {
          table.lastSettled = event.episode;
          if (event.type !== "EpisodeCompleted") return table;
          addVisits(table, problem, event);
          if (revisits) noteNeglect(table, problem, event);
          if (dense?.table !== table) return table;
          const { states, actions } = event;
          for (let step = 0; step < actions.length; step++) {
            dense.copyPair(states[step], actions[step]);
          }
          return table;
        },
        decide(table, episode): Proposal {
          const growth = growing ? Math.sqrt(1 + Math.log(episode)) : 1;
          const widthAt = (step: number): number => hoeffding + growth * c * spanOf(ranges[step]);
          const untried = takeTurns && anyPending(episode, table.lastSettled)
            ? (actions: readonly number[]): number => inTurn(actions, episode)
            : undefined;
          if (!bernstein && c >= 0 && dense?.table !== table) {
            dense = isDense(problem, table) ? new DensePlanner(problem, table) : undefined;
          }
          if (dense) return { policy: dense.plan(ranges, widthAt, c, untried) };
          const qAt: StepQ = (step, later, q) => {
            if (bernstein) return bernsteinQ(problem, table, step, later, bernstein, q);
            sparseQ(problem, table, step, later, widthAt(step), q);
            if (!revisits) return q;
            const [first, range] = [pairIndex(problem, step, 0, 0), spanOf(ranges[step])];
            raiseNeglected(problem, table, { first, c, range }, later, q);
            return q;
          };
          return { policy: planner.plan(qAt, (step) => ranges[step], untried), scores };
        },
      };
    },
  };
  return builtIn(learner);
}

type Bonus = (table: VisitTable, seen: Successors, later: Float64Array, mean: number) => number;

function bernsteinQ(
  problem: Problem,
  table: VisitTable,
  step: number,
  later: Float64Array,
  bonus: Bonus,
  q: Float64Array,
): Float64Array {
  const first = pairIndex(problem, step, 0, 0);
  problem.open.forEach((open, state) => {
    for (const action of open) {
      const pair = state * problem.actions + action;
      const seen = table.successors[first + pair];
      q[pair] = table.meanReward[first + pair];
      if (!seen) continue;
      const future = meanOver(seen, later);
      q[pair] += future + bonus(table, seen, later, future);
    }
  });
  return q;
}

/** Azar et al.'s L = ln(5·S·A·T/δ), with T the steps in the run. */
function logTerm(setting: Setting): number {
  const { problem: { states, actions, horizon }, delta } = setting;
  return Math.log(5 * states * actions * needed(setting, "episodes") * horizon / delta);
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
