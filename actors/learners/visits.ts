import type { Problem, Range, Trajectory } from "../../streams/problem.ts";
import { PairTable } from "../math/pair_table.ts";
import { Successors } from "../math/successors.ts";

/** What has followed one state and action. */
export class Visits extends Successors {
  rewardSum = 0;
  meanReward = 0;
  /** 1/√n. */
  uncertainty = 0;
}

/** The empirical model that tabular learners plan with. */
export class VisitTable extends PairTable<Visits> {
  /** How often each outcome has been seen, from anywhere. */
  readonly arrivals: Float64Array;

  constructor(problem: Problem) {
    super(problem, () => new Visits());
    this.arrivals = new Float64Array(problem.states + 1);
  }

  learn(trajectory: Trajectory): void {
    this.observe(trajectory, (visits, reward, outcome) => {
      visits.add(outcome);
      visits.meanReward = (visits.rewardSum += reward) / visits.total;
      visits.uncertainty = 1 / Math.sqrt(visits.total);
      this.arrivals[outcome]++;
    });
  }
}

/** The range of what the steps from `step` on can return. */
export function remainingRange(problem: Problem, step: number): Range {
  const { horizon, rewardRange: [low, high], returnRange: [least, most] } = problem;
  const left = horizon - step;
  return [Math.max(left * low, least - step * high), Math.min(left * high, most - step * low)];
}
