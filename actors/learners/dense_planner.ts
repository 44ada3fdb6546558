import type { DeterministicPolicy } from "../../streams/model/policy.ts";
import type { Problem, Range } from "../../streams/model/problem.ts";
import { BLOCK, type Kernels, padded, rowStart, simdMemory } from "../math/simd.ts";
import { rewardLuck } from "./neglect.ts";
import type { VisitTable } from "./visits.ts";

/** The most frequencies that are also kept as a matrix. */
const MOST_DENSE = 1_000_000;

/** Whether a small stationary P̂ is a third filled: from there one product beats following lists. */
export function isDense({ stationary, horizon, states }: Problem, table: VisitTable): boolean {
  const entries = table.successors.length * table.arrivals.length;
  const isWorthIt = horizon > 1 && states > 1 && 3 * table.nonzero >= entries;
  return stationary && entries <= MOST_DENSE && isWorthIt;
}

/**
 * What `GreedyPlanner` makes of UCBVI's Q and `raiseNeglected`, by the loops of simd.wat on a copy
 * of the table. `greedy`, there, describes the memory.
 */
export class DensePlanner {
  readonly #numbers: Float64Array;
  readonly #kernels: Kernels;
  /** Where the memory's parts start, and the length of one of its lists. */
  readonly #lists: number;
  readonly #listSize: number;
  readonly #terms: number;
  /** A row of P̂ for each pair; and then, from row `#lists` on, for each state's most tried one. */
  readonly #matrix: number;
  #policy: DeterministicPolicy;

  constructor(readonly problem: Problem, readonly table: VisitTable) {
    const { states, actions, horizon, open } = problem;
    this.#lists = padded((states + states % 2) * actions);
    this.#listSize = padded(states);
    this.#terms = this.#lists + 5 * this.#listSize;
    this.#matrix = this.#terms + 3 * this.#lists;
    const memory = simdMemory(this.#matrix + (this.#lists + this.#listSize) * states);
    this.#numbers = memory.numbers;
    this.#kernels = memory.kernels;
    const row = open.map(() => 0);
    const rows = Array.from({ length: horizon }, () => row);
    this.#policy = { kind: "deterministic", actions: rows };
    // An action that is not open keeps this reward, and is never the best.
    for (let at = this.#terms; at < this.#matrix; at += 6) {
      this.#numbers.fill(-Infinity, at, at + 2);
    }
    open.forEach((list, state) => list.forEach((action) => this.copyPair(state, action)));
  }

  /** Takes in all that a visit to this pair has changed in the table. */
  copyPair(state: number, action: number): void {
    const { meanReward, uncertainty, neglect, mostTried } = this.table;
    const { states, actions } = this.problem;
    const numbers = this.#numbers;
    const first = state * actions;
    const side = state % 2;
    const terms = this.#terms + 3 * (state - side) * actions + side;
    numbers[terms + 6 * action] = meanReward[first + action];
    numbers[terms + 6 * action + 2] = uncertainty[first + action];
    for (let other = 0; other < actions; other++) {
      numbers[terms + 6 * other + 4] = neglect[first + other];
    }
    const firstRow = (state - side) * actions + side;
    const row = this.#matrix + rowStart(firstRow + 2 * action, states);
    const seen = this.table.successors[first + action];
    if (!seen) return;
    const { outcomes, counts, total } = seen;
    for (let i = 0; i < outcomes.length; i++) {
      // Having ended is worth 0, and has no column.
      if (outcomes[i] < states) numbers[row + outcomes[i] * BLOCK | 0] = counts[i] / total;
    }
    const from = this.#matrix + rowStart(firstRow + 2 * mostTried[state], states);
    const to = this.#matrix + rowStart(this.#lists + state, states);
    for (let at = 0; at < states * BLOCK; at += BLOCK) {
      numbers[to + at | 0] = numbers[from + at | 0];
    }
  }

  /** A step's bonus is `widthAt(step)/√n`, or `c·luck·neglect` where that is more. */
  plan(
    ranges: readonly Range[],
    widthAt: (step: number) => number,
    c: number,
    untried?: (actions: readonly number[]) => number,
  ): DeterministicPolicy {
    const { states, actions, endsEarly } = this.problem;
    const numbers = this.#numbers;
    const { project, greedy } = this.#kernels;
    const lists = 8 * this.#lists;
    const size = 8 * this.#listSize;
    const values = lists + 2 * size;
    const squares = values + size;
    const winners = this.#lists + 4 * this.#listSize;
    const matrix = 8 * this.#matrix;
    const luck = rewardLuck(this.problem);
    const turns = untried && this.#turns(untried);
    const before = this.#policy.actions;
    let rows: (readonly number[])[] | undefined;
    let laterCentre = 0;
    numbers.fill(0, 0, this.#terms);
    for (let step = before.length - 1; step >= 0; step--) {
      const { 0: least, 1: most } = ranges[step];
      // Squares about a point near V lose little to rounding. An end has no column, so needs 0.
      const centre = endsEarly ? 0 : least;
      greedy(
        actions,
        states,
        lists,
        size,
        widthAt(step),
        c,
        luck,
        laterCentre,
        centre,
        least,
        most,
      );
      laterCentre = centre;
      const old = before[step];
      let row: number[] | undefined;
      for (let state = 0; state < states; state++) {
        const best = turns?.[state] ?? numbers[winners + state | 0] | 0;
        if (best !== old[state]) (row ??= old.slice())[state] = best;
      }
      if (row) (rows ??= before.slice())[step] = row;
      if (step === 0) break;
      project(matrix, values, values + 8 * states, 0, lists + size);
      project(matrix + lists * states, squares, squares + 8 * states, lists + size, values);
    }
    return rows ? this.#policy = { kind: "deterministic", actions: rows } : this.#policy;
  }

  /** In each state that has untried actions, the one whose turn it is. */
  #turns(untried: (actions: readonly number[]) => number): (number | undefined)[] {
    const { problem: { open, actions }, table: { successors } } = this;
    return open.map((list, state) => {
      const waiting = list.filter((action) => !successors[state * actions + action]);
      return waiting.length > 0 ? untried(waiting) : undefined;
    });
  }
}
