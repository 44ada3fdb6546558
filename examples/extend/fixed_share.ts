import { defineWrapper, InputError, type Wrapper } from "@belay/belay";

/**
 * A wrapper: gives the candidate the share of episodes that would keep the floor even if it earned
 * the least possible return. It needs no bound, and never comes to trust the learner.
 */
export default function fixedShare(): Wrapper {
  return defineWrapper({
    name: "fixed-share",
    guards: "per-episode",
    vetoOnly: false,
    bounds: [],
    create({ baseline, baselineValue, floor, problem: { returnRange: [least] } }) {
      const weight = Math.max(0, (baselineValue - floor) / (baselineValue - least));
      return {
        initial: () => null,
        evolve: (state) => state,
        decide(_, { policy }) {
          const compared = { have: least, need: floor };
          if (least >= floor) return { policy, compared };
          if (policy.kind === "episode-mixture") {
            throw new InputError("fixed-share cannot mix a mixture; propose one of its sides");
          }
          return {
            policy: { kind: "episode-mixture", weight, explore: policy, fallback: baseline },
            compared,
          };
        },
      };
    },
  });
}
