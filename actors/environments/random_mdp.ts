import { demand, demandInteger } from "../../streams/model/errors.ts";
import { randomStream, simplexPoint } from "../../streams/runtime/random.ts";
import {
  type DeclaredRanges,
  defineEnvironment,
  demandSize,
  MAX_OUTCOMES,
  type Outcome,
} from "./define.ts";
import type { Environment } from "./environment.ts";

/** Options of {@linkcode randomMdp}. */
export interface RandomMdpOptions extends DeclaredRanges {
  /** 5 by default. */
  readonly states?: number;
  /** 3 by default. */
  readonly actions?: number;
  /** 5 by default. */
  readonly horizon?: number;
  /** How many states each action can lead to; all of them by default. */
  readonly successors?: number;
  /** Which MDP to draw; 1 by default. Independent of the run's seed. */
  readonly seed?: number;
}

/** An MDP whose transitions are uniform on the simplex, with fixed rewards uniform on [0, 1]. */
export function randomMdp(options: RandomMdpOptions = {}): Environment {
  const { states = 5, actions = 3, horizon = 5, successors = states, seed = 1, ...ranges } =
    options;
  demandInteger("successors", successors, 1);
  demand(successors <= states, "successors", successors, `at most the ${states} states`);
  demandSize("states × actions × successors", states * actions * successors, MAX_OUTCOMES);
  const randomFor = randomStream(seed, "random-mdp");
  return defineEnvironment({
    rewardRange: ranges.rewardRange ?? [0, 1],
    returnRange: ranges.returnRange,
    states,
    actions,
    horizon,
    outcomes(state, action): readonly Outcome[] {
      const random = randomFor(state * actions + action);
      const reward = random.uniform();
      const nexts = new Set<number>();
      while (nexts.size < successors) {
        nexts.add(successors === states ? nexts.size : Math.floor(random.uniform() * states));
      }
      const odds = simplexPoint(successors, random);
      return [...nexts].map((next, i) => ({ next, probability: odds[i], reward }));
    },
  });
}
