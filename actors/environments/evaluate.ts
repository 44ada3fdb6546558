import { InputError } from "../../streams/model/errors.ts";
import {
  atStep,
  deterministic,
  type DeterministicPolicy,
  expectation,
  type MarkovPolicy,
  overSides,
  type Policy,
} from "../../streams/model/policy.ts";
import type { Dynamics, Environment } from "./environment.ts";

/** Q(s, a) = r(s, a) + Σ P(s' | s, a)·V(s'), for the pair `state * actions + action`. */
export function backup(dynamics: Dynamics, pair: number, later: Float64Array): number {
  const { offsets, next, done, probability } = dynamics;
  let value = dynamics.meanReward[pair];
  for (let i = offsets[pair], end = offsets[pair + 1]; i < end; i++) {
    if (done[i] === 0) value += probability[i] * later[next[i]];
  }
  return value;
}

/** A table of V[step][state], with a last row of zeros. */
function valueTable({ problem }: Environment): Float64Array[] {
  if (problem.sampled) {
    throw new InputError(
      "this needs exact values, and a sampled environment has none; a run's summary and scores " +
        "hold estimates, with their errors",
    );
  }
  return Array.from({ length: problem.horizon + 1 }, () => new Float64Array(problem.states));
}

function fromStart({ problem, reachable }: Environment, values: Float64Array): number {
  const first = reachable[0];
  let value = 0;
  for (let i = 0; i < first.length; i++) value += problem.start[first[i]] * values[first[i]];
  return value;
}

/** Exact policy values, by backward induction over the reachable states. */
export class Evaluator {
  /** V[step][state] of the policy last evaluated. */
  readonly values: Float64Array[];
  readonly #environment: Environment;
  #last: MarkovPolicy | undefined;
  #lastValue = 0;
  #step = 0;

  constructor(environment: Environment) {
    this.#environment = environment;
    this.values = valueTable(environment);
  }

  /** The policy's value. Also checks that it plays open actions, with probabilities that sum to 1. */
  valueOf(policy: MarkovPolicy): number {
    if (policy === this.#last) return this.#lastValue;
    const { problem: { horizon }, reachable } = this.#environment;
    const rows = policy.kind === "deterministic" ? policy.actions : undefined;
    // The actions that a learner did not change, from the last step back, keep their values.
    let kept = rows && this.#last?.kind === "deterministic" ? this.#last.actions : undefined;
    this.#last = undefined;
    for (let step = horizon - 1; step >= 0; step--) {
      const row = rows && atStep(rows, step);
      const old = kept && atStep(kept, step);
      if (old && old === row) continue;
      kept = undefined;
      this.#step = step;
      const values = this.values[step];
      const states = reachable[step];
      for (let i = 0; i < states.length; i++) {
        const state = states[i];
        if (!row) this.#demandWhole(policy, state);
        else if (old && old[state] === row[state]) continue;
        values[state] = expectation(policy, step, state, this.#actionValue);
      }
    }
    this.#last = policy;
    return this.#lastValue = fromStart(this.#environment, this.values[0]);
  }

  readonly #actionValue = (state: number, action: number): number => {
    const { problem: { actions }, dynamics, labels } = this.#environment;
    const now = atStep(dynamics, this.#step);
    const pair = state * actions + action;
    if (action >= 0 && action < actions && now.offsets[pair + 1] > now.offsets[pair]) {
      return backup(now, pair, this.values[this.#step + 1]);
    }
    throw new InputError(
      `a policy takes action "${labels.actions[action] ?? action}" in state ` +
        `"${labels.states[state]}", where it is not open; it must keep to problem.open`,
    );
  };

  #demandWhole(policy: MarkovPolicy, state: number): void {
    const total = expectation(policy, this.#step, state, one);
    if (Math.abs(total - 1) <= 1e-9) return;
    throw new InputError(
      `a policy's probabilities in state "${this.#environment.labels.states[state]}" at step ` +
        `${this.#step} sum to ${total}; they must sum to 1`,
    );
  }
}

function one(): number {
  return 1;
}

/**
 * The exact expected return of a policy.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { bandit, policyValue, uniform } from "@belay/belay";
 *
 * const arms = bandit({ means: [0.25, 0.75] });
 * assert.equal(policyValue(arms, uniform(arms.problem)), 0.5);
 * ```
 */
export function policyValue(environment: Environment, policy: Policy): number {
  const evaluator = new Evaluator(environment);
  return overSides(policy, (side) => evaluator.valueOf(side));
}

/** V*[step][state], over all states that have an action at that step. */
export function optimalValues(environment: Environment): Float64Array[] {
  const { problem: { horizon, actions, open }, dynamics } = environment;
  const values = valueTable(environment);
  for (let step = horizon - 1; step >= 0; step--) {
    const now = atStep(dynamics, step);
    open.forEach((list, state) => {
      let best = list.length > 0 ? -Infinity : 0;
      for (const action of list) {
        best = Math.max(best, backup(now, state * actions + action, values[step + 1]));
      }
      values[step][state] = best;
    });
  }
  return values;
}

/** Q*(step, state, action). */
export function optimalQ(
  environment: Environment,
): (step: number, state: number, action: number) => number {
  const { problem: { actions }, dynamics } = environment;
  const values = optimalValues(environment);
  return (step, state, action) =>
    backup(atStep(dynamics, step), state * actions + action, values[step + 1]);
}

/** The best policy, which takes the first of equal actions. */
export function optimalPolicy(environment: Environment): DeterministicPolicy {
  const { horizon, open } = environment.problem;
  const q = optimalQ(environment);
  return deterministic(
    Array.from(
      { length: horizon },
      (_, step) =>
        open.map((list, state) =>
          list.reduce((top, a) => q(step, state, a) > q(step, state, top) ? a : top, list[0] ?? 0)
        ),
    ),
  );
}

/** The same model with each mean reward changed. */
export function revalued(environment: Environment, change: (mean: number) => number): Environment {
  const dynamics = environment.dynamics.map((d) => ({
    ...d,
    meanReward: d.meanReward.map(change),
  }));
  return { ...environment, dynamics };
}

/** V*, the exact value of the best policy. */
export function optimalValue(environment: Environment): number {
  return fromStart(environment, optimalValues(environment)[0]);
}
