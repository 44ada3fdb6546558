import { type DeterministicPolicy, sameNumbers } from "../../streams/model/policy.ts";
import type { Problem, Range } from "../../streams/model/problem.ts";
import { argmax, clamp } from "../math/vector.ts";

/**
 * Gives a step's Q from the next step's V, at `state * actions + action` for each open action. It
 * may write that into `room`.
 */
export type StepQ = (step: number, later: Float64Array, room: Float64Array) => Float64Array;

const UNLIMITED: Range = [-Infinity, Infinity];

/**
 * Greedy backward induction, for any way of estimating Q. Ties go to the lowest action. A row that
 * did not change is the same array as last time, which spares scoring and logging it again.
 */
export class GreedyPlanner {
  /** Room for Q. In a bandit, it holds the arms' scores. */
  readonly q: Float64Array;
  /** V of the last step planned, with a last entry of 0 for "ended". */
  values: Float64Array;
  #later: Float64Array;
  readonly #row: number[];
  #policy: DeterministicPolicy = { kind: "deterministic", actions: [] };

  constructor(readonly problem: Problem) {
    this.q = new Float64Array(problem.states * problem.actions);
    this.values = new Float64Array(problem.states + 1);
    this.#later = new Float64Array(problem.states + 1);
    this.#row = Array.from({ length: problem.states }, () => 0);
  }

  /** `rangeAt` limits V after the argmax is taken. `untried` picks among a state's infinite Qs. */
  plan(
    qAt: StepQ,
    rangeAt: (step: number) => Range = () => UNLIMITED,
    untried?: (actions: readonly number[]) => number,
  ): DeterministicPolicy {
    const { problem: { horizon, open, actions } } = this;
    const row = this.#row;
    let rows: (readonly number[])[] | undefined;
    this.values.fill(0);
    for (let step = horizon - 1; step >= 0; step--) {
      const later = this.values;
      const values = this.#later;
      const q = qAt(step, later, this.q);
      if (open.length === 1) this.q.set(q);
      const { 0: least, 1: most } = rangeAt(step);
      for (let state = 0; state < open.length; state++) {
        const list = open[state];
        if (list.length === 0) continue;
        const first = state * actions;
        let best = argmax(q, list, first);
        const top = q[first + best];
        if (untried && top === Infinity) best = untried(infiniteAmong(list, q, first));
        row[state] = best;
        values[state] = clamp(top, least, most);
      }
      this.values = values;
      this.#later = later;
      const before = this.#policy.actions[step];
      if (before && sameNumbers(before, row)) continue;
      rows ??= before ? this.#policy.actions.slice() : Array.from({ length: horizon }, () => row);
      rows[step] = row.slice();
    }
    return rows ? this.#policy = { kind: "deterministic", actions: rows } : this.#policy;
  }
}

/** Apart from `plan`, where a closure would make its loop allocate for each state. */
function infiniteAmong(open: readonly number[], q: Float64Array, first: number): number[] {
  return open.filter((action) => q[first + action] === Infinity);
}
