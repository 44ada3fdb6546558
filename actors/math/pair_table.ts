import type { Problem, Trajectory } from "../../streams/model/problem.ts";

/** One entry for each state and action that has been tried; by step, unless the steps are alike. */
export type PairTable<Entry> = (Entry | undefined)[];

export function emptyPairTable<Entry>(problem: Problem): PairTable<Entry> {
  return new Array(stepsApart(problem) * problem.states * problem.actions).fill(undefined);
}

/** How many entries a table can have: actions that are not open have an index, and no entry. */
export function openPairs(problem: Problem): number {
  return stepsApart(problem) * problem.open.reduce((sum, open) => sum + open.length, 0);
}

export function pairIndex(problem: Problem, step: number, state: number, action: number): number {
  return ((problem.stationary ? 0 : step * problem.states) + state) * problem.actions + action;
}

/** Visits each step. The outcome is the next state, or `problem.states` for "ended". */
export function forEachStep(
  problem: Problem,
  { states, actions, rewards, done }: Trajectory,
  visit: (index: number, reward: number, outcome: number) => void,
): void {
  for (let step = 0; step < actions.length; step++) {
    const outcome = done && step === actions.length - 1 ? problem.states : states[step + 1];
    visit(pairIndex(problem, step, states[step], actions[step]), rewards[step], outcome);
  }
}

function stepsApart(problem: Problem): number {
  return problem.stationary ? 1 : problem.horizon;
}
