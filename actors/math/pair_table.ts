import type { Problem, Trajectory } from "../../streams/model/problem.ts";

/** One entry for each state and action that has been tried; by step, unless the steps are alike. */
export class PairTable<Entry> {
  /** How many entries there can be. */
  readonly size: number;
  readonly #entries: (Entry | undefined)[];
  readonly #stride: number;

  constructor(readonly problem: Problem, readonly create: () => Entry) {
    const steps = problem.stationary ? 1 : problem.horizon;
    this.#stride = problem.stationary ? 0 : problem.states * problem.actions;
    this.#entries = new Array(steps * problem.states * problem.actions).fill(undefined);
    this.size = steps * problem.open.reduce((sum, open) => sum + open.length, 0);
  }

  /** How many indices there are, those of actions that are not open included. */
  get length(): number {
    return this.#entries.length;
  }

  indexOf(step: number, state: number, action: number): number {
    return step * this.#stride + state * this.problem.actions + action;
  }

  get(step: number, state: number, action: number): Entry | undefined {
    return this.#entries[this.indexOf(step, state, action)];
  }

  /** Hands each step to its entry. The outcome is the next state, or `problem.states` for "ended". */
  observe(
    { states, actions, rewards, done }: Trajectory,
    add: (entry: Entry, reward: number, outcome: number, index: number) => void,
  ): void {
    for (let step = 0; step < actions.length; step++) {
      const index = this.indexOf(step, states[step], actions[step]);
      const outcome = done && step === actions.length - 1 ? this.problem.states : states[step + 1];
      add(this.#entries[index] ??= this.create(), rewards[step], outcome, index);
    }
  }
}
