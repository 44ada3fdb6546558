import { demandInteger } from "../../streams/model/errors.ts";
import { stochastic } from "../../streams/model/policy.ts";
import {
  type DeclaredRanges,
  defineEnvironment,
  demandSize,
  MAX_CELLS,
  type Outcome,
} from "./define.ts";
import type { Environment } from "./environment.ts";

/** Options of {@linkcode riverswim}. */
export interface RiverswimOptions extends DeclaredRanges {
  /** The river's length; 6 by default. */
  readonly states?: number;
  /** Steps in an episode; 20 by default. */
  readonly horizon?: number;
}

/**
 * A chain with a current. Drifting left always works, and pays 0.005 at the left bank; swimming
 * right often fails, and pays 1 at the right bank. Its baseline swims right four times in five.
 */
export function riverswim(options: RiverswimOptions = {}): Environment {
  const { states = 6, horizon = 20, ...ranges } = options;
  demandInteger("states", states, 2);
  demandSize("horizon × states × actions", horizon * states * 2, MAX_CELLS);
  const last = states - 1;
  return defineEnvironment({
    ...ranges,
    states,
    actions: ["left", "right"],
    horizon,
    outcomes(state, action): readonly Outcome[] {
      const [left, right] = [Math.max(state - 1, 0), Math.min(state + 1, last)];
      if (action === 0) return [{ next: left, probability: 1, reward: state === 0 ? 0.005 : 0 }];
      const odds = state === 0 ? [0, 0.4, 0.6] : state === last ? [0.4, 0.6, 0] : [0.05, 0.6, 0.35];
      const reward = state === last ? 1 : 0;
      return [left, state, right].map((next, i) => ({ next, probability: odds[i], reward }));
    },
    baseline: stochastic([Array.from({ length: states }, () => [0.2, 0.8])]),
  });
}
