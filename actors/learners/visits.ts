import type { Problem, Range, Trajectory } from "../../streams/model/problem.ts";
import { emptyPairTable, forEachStep, pairIndex, type PairTable } from "../math/pair_table.ts";
import { countOutcome, meanOver, noSuccessors, type Successors } from "../math/successors.ts";

/** The empirical model that tabular learners plan with. Its arrays go by `pairIndex`. */
export interface VisitTable {
  readonly successors: PairTable<Successors>;
  /** How often each outcome has been seen, from anywhere. */
  readonly arrivals: Float64Array;
  /** Infinity for a pair that has not been tried, which an optimist then tries first. */
  readonly meanReward: Float64Array;
  /** 1/√n, or 0 for a pair that has not been tried. */
  readonly uncertainty: Float64Array;
  readonly rewardSum: Float64Array;
  /** sqrt(ln(N/n)/n), for a pair that has had n of its state's N visits. `noteNeglect` keeps it. */
  readonly neglect: Float64Array;
  /** Each state's most tried action, at `pairIndex / actions`. `noteNeglect` keeps it too. */
  readonly mostTried: Int32Array;
  /** ln n, which `noteNeglect` keeps too. */
  readonly logTries: Float64Array;
  /** The greatest that any ln(N/n) has been. */
  greatestLogRatio: number;
  /** How many entries of P̂ are above 0. */
  nonzero: number;
}

export function noVisits(problem: Problem): VisitTable {
  const successors = emptyPairTable<Successors>(problem);
  const [pairs, outcomes] = [successors.length, problem.states + 1];
  return {
    successors,
    arrivals: new Float64Array(outcomes),
    meanReward: new Float64Array(pairs).fill(Infinity),
    uncertainty: new Float64Array(pairs),
    rewardSum: new Float64Array(pairs),
    neglect: new Float64Array(pairs),
    logTries: new Float64Array(pairs),
    mostTried: new Int32Array(pairs / problem.actions),
    greatestLogRatio: 0,
    nonzero: 0,
  };
}

export function addVisits(table: VisitTable, problem: Problem, trajectory: Trajectory): void {
  const { successors, arrivals, meanReward, uncertainty, rewardSum } = table;
  forEachStep(problem, trajectory, (index, reward, outcome) => {
    const seen = successors[index] ??= noSuccessors();
    if (countOutcome(seen, outcome) === 0) table.nonzero++;
    meanReward[index] = (rewardSum[index] += reward) / seen.total;
    uncertainty[index] = 1 / Math.sqrt(seen.total);
    arrivals[outcome]++;
  });
}

/** Q = r̂ + P̂·V + width/√n, from each pair's own list of successors. */
export function sparseQ(
  problem: Problem,
  { successors, meanReward, uncertainty }: VisitTable,
  step: number,
  later: Float64Array,
  width: number,
  q: Float64Array,
): Float64Array {
  const { open, actions } = problem;
  const first = pairIndex(problem, step, 0, 0);
  for (let state = 0; state < open.length; state++) {
    for (let i = 0, list = open[state]; i < list.length; i++) {
      const pair = state * actions + list[i];
      const index = first + pair;
      const seen = successors[index];
      q[pair] = meanReward[index] + (seen ? meanOver(seen, later) : 0) + width * uncertainty[index];
    }
  }
  return q;
}

/** The range of what the steps from `step` on can return. */
export function remainingRange(problem: Problem, step: number): Range {
  const { horizon, rewardRange: [low, high], returnRange: [least, most] } = problem;
  const left = horizon - step;
  return [Math.max(left * low, least - step * high), Math.min(left * high, most - step * low)];
}
