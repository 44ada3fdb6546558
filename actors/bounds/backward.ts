import type { PolicyLogic } from "../../streams/agent/bound.ts";
import { expectation, type MarkovPolicy } from "../../streams/model/policy.ts";
import type { Problem } from "../../streams/model/problem.ts";

/**
 * Gives the lower Q of a step, from the lower values of the next. `later` has one entry for each
 * state and a last one, 0, for "ended"; `least` and `most` range over the outcomes that can occur.
 */
export type LowerQ<State> = (
  model: State,
  step: number,
  later: Float64Array,
  least: number,
  most: number,
) => (state: number, action: number) => number;

/** Pessimistic policy evaluation (LCB-V), for any way of bounding one step. */
export function backwardPass<State>(
  problem: Problem,
  lowerQ: LowerQ<State>,
  scale: number = 1,
): Required<Pick<PolicyLogic<State>, "lower" | "suffixes">> {
  const { horizon, start, open, endsEarly } = problem;
  const acting = open.flatMap((list, state) => list.length > 0 ? [state] : []);
  const starting = acting.filter((state) => start[state] > 0);
  const table = (rows: number): Float64Array[] =>
    Array.from({ length: rows }, () => new Float64Array(problem.states + 1));
  const [suffix, scratch] = [table(horizon + 1), table(2)];

  function back(
    model: State,
    policy: MarkovPolicy,
    step: number,
    later: Float64Array,
    values: Float64Array,
  ): Float64Array {
    let least = endsEarly ? 0 : Infinity;
    let most = -least;
    for (const state of acting) {
      least = Math.min(least, later[state]);
      most = Math.max(most, later[state]);
    }
    const q = lowerQ(model, step, later, least, most);
    for (const state of step === 0 ? starting : acting) {
      values[state] = expectation(policy, step, state, q);
    }
    return values;
  }

  /** Follows `policy` for `steps` steps, and then whatever `suffix` was worked out for. */
  function lowerAfter(model: State, policy: MarkovPolicy, steps: number): number {
    let values = suffix[steps];
    for (let step = steps - 1; step >= 0; step--) {
      values = back(model, policy, step, values, scratch[step % 2]);
    }
    return scale * starting.reduce((sum, state) => sum + start[state] * values[state], 0);
  }

  return {
    lower: (model, policy) => lowerAfter(model, policy, horizon),
    suffixes(model, prefix, policy): (steps: number) => number {
      for (let step = horizon - 1; step >= 0; step--) {
        back(model, policy, step, suffix[step + 1], suffix[step]);
      }
      return (steps) => lowerAfter(model, prefix, steps);
    },
  };
}
