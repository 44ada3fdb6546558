import { defineEnvironment, deterministic, type Environment } from "@belay/belay";

const [NEW, WORN, BROKEN] = [0, 1, 2];
const [GENTLE, HARD, REPAIR] = [0, 1, 2];

/** An environment: a made-up machine that earns more when run hard, and wears out sooner. */
export default function machine({ horizon = 6 }: { horizon?: number } = {}): Environment {
  return defineEnvironment({
    states: ["new", "worn", "broken"],
    actions: ["gentle", "hard", "repair"],
    horizon,
    outcomes(state, action) {
      if (action === REPAIR) return [{ next: NEW, probability: 1, reward: -6 }];
      if (state === BROKEN) return [];
      const [wear, reward] = action === HARD ? [0.8, 5] : [0.1, 3];
      return [
        { next: state, probability: 1 - wear, reward },
        { next: state === NEW ? WORN : BROKEN, probability: wear, reward },
      ];
    },
    baseline: deterministic([[GENTLE, GENTLE, REPAIR]]),
  });
}
