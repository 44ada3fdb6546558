import type { Problem, Range, Trajectory } from "../../streams/model/problem.ts";
import { PairTable } from "../math/pair_table.ts";
import { Successors } from "../math/successors.ts";
import { project } from "../math/vector.ts";

/** The most frequencies that a table also keeps as a matrix. */
const MOST_DENSE = 1_000_000;

/** The empirical model that tabular learners plan with. Its arrays go by `indexOf`. */
export class VisitTable extends PairTable<Successors> {
  /** How often each outcome has been seen, from anywhere. */
  readonly arrivals: Float64Array;
  /** Infinity for a pair that has not been tried, which an optimist then tries first. */
  readonly meanReward: Float64Array;
  /** 1/√n, or 0 for a pair that has not been tried. */
  readonly uncertainty: Float64Array;
  readonly #rewardSum: Float64Array;
  /** In a small stationary problem, P̂ again: a row for each pair, a column for each outcome. */
  readonly #matrix: Float64Array;
  readonly #means: Float64Array;
  #nonzero = 0;

  constructor(problem: Problem) {
    super(problem, () => new Successors());
    const outcomes = problem.states + 1;
    const rows = problem.stationary && this.length * outcomes <= MOST_DENSE ? this.length : 0;
    this.arrivals = new Float64Array(outcomes);
    this.meanReward = new Float64Array(this.length).fill(Infinity);
    this.uncertainty = new Float64Array(this.length);
    this.#rewardSum = new Float64Array(this.length);
    this.#matrix = new Float64Array(rows * outcomes);
    this.#means = new Float64Array(rows);
  }

  learn(trajectory: Trajectory): void {
    this.observe(trajectory, (seen, reward, outcome, index) => {
      if (seen.add(outcome) === 0) this.#nonzero++;
      this.meanReward[index] = (this.#rewardSum[index] += reward) / seen.total;
      this.uncertainty[index] = 1 / Math.sqrt(seen.total);
      this.arrivals[outcome]++;
      if (this.#means.length === 0) return;
      const row = index * this.arrivals.length;
      for (let i = 0; i < seen.outcomes.length; i++) {
        this.#matrix[row + seen.outcomes[i]] = seen.counts[i] / seen.total;
      }
    });
  }

  /**
   * P̂·V for every pair, once a third of the matrix is filled: from there one dense product
   * beats following each pair's list. The next call overwrites it.
   */
  denseMeans(step: number, later: Float64Array): Float64Array | undefined {
    if (this.#means.length === 0 || 3 * this.#nonzero < this.#matrix.length) return undefined;
    if (step === this.problem.horizon - 1) return this.#means.fill(0);
    project(this.#matrix, later, this.#means);
    return this.#means;
  }
}

/** The range of what the steps from `step` on can return. */
export function remainingRange(problem: Problem, step: number): Range {
  const { horizon, rewardRange: [low, high], returnRange: [least, most] } = problem;
  const left = horizon - step;
  return [Math.max(left * low, least - step * high), Math.min(left * high, most - step * low)];
}
