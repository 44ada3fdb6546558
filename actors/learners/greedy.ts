import {
  type DeterministicPolicy,
  sameNumbers,
  trustedImmutable,
} from "../../streams/model/policy.ts";
import type { Problem, Range } from "../../streams/model/problem.ts";
import { argmax, clamp } from "../math/vector.ts";

/** Writes one state's Q to `q`, at the index of each open action. */
export type FillQ = (state: number, open: readonly number[], q: Float64Array) => void;

const UNLIMITED: Range = [-Infinity, Infinity];

/**
 * Greedy backward induction, for any way of estimating Q. Ties go to the lowest action. A row that
 * did not change is the same array as last time, which spares scoring and logging it again.
 */
export class GreedyPlanner {
  /** The Q of the last state planned: in a bandit, the arms' scores. */
  readonly q: Float64Array;
  /** V of the last step planned, with a last entry of 0 for "ended". */
  values: Float64Array;
  #later: Float64Array;
  readonly #row: number[];
  #policy: DeterministicPolicy = { kind: "deterministic", actions: [] };

  constructor(readonly problem: Problem) {
    this.q = new Float64Array(problem.actions);
    this.values = new Float64Array(problem.states + 1);
    this.#later = new Float64Array(problem.states + 1);
    this.#row = Array.from({ length: problem.states }, () => 0);
  }

  /** `rangeAt` limits V after the argmax is taken. */
  plan(
    qAt: (step: number, later: Float64Array) => FillQ,
    rangeAt: (step: number) => Range = () => UNLIMITED,
  ): DeterministicPolicy {
    const { problem: { horizon, open }, q } = this;
    const row = this.#row;
    let rows: (readonly number[])[] | undefined;
    this.values.fill(0);
    for (let step = horizon - 1; step >= 0; step--) {
      const later = this.values;
      const values = this.#later;
      const fill = qAt(step, later);
      const { 0: least, 1: most } = rangeAt(step);
      for (let state = 0; state < open.length; state++) {
        const list = open[state];
        if (list.length === 0) continue;
        fill(state, list, q);
        row[state] = argmax(q, list);
        values[state] = clamp(q[row[state]], least, most);
      }
      this.values = values;
      this.#later = later;
      const before = this.#policy.actions[step];
      if (before && sameNumbers(before, row)) continue;
      rows ??= before ? this.#policy.actions.slice() : Array.from({ length: horizon }, () => row);
      rows[step] = row.slice();
    }
    return rows
      ? this.#policy = trustedImmutable({ kind: "deterministic", actions: rows })
      : this.#policy;
  }
}
