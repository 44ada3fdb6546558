import type { PolicyBound, PolicyLogic } from "../../streams/agent/bound.ts";
import { builtIn } from "../../streams/agent/isolation.ts";
import { onTrajectory } from "../../streams/agent/logic.ts";
import { addSample, emptyTally, lowerMean, type Tally } from "../math/concentration.ts";
import { addOutcome, emptyKlSet, type KlSet, lowerExpectation } from "../math/kl_set.ts";
import {
  emptyPairTable,
  forEachStep,
  openPairs,
  pairIndex,
  type PairTable,
} from "../math/pair_table.ts";
import { backwardPass } from "./backward.ts";
import { demandRewards } from "./in_range.ts";
import { rewardSamples } from "./returns.ts";

interface Sets {
  readonly transitions: KlSet;
  readonly rewards: Tally;
  /** The lower bound on the mean reward, worked out when it is next wanted. */
  rewardLow?: number;
}

/**
 * Bounds any policy, played or not, with one confidence set for each state and action's successors
 * and one for its mean reward. Steps share their sets when the problem is the same at every step.
 */
export function tabularBound(): PolicyBound {
  return builtIn({
    name: "tabular",
    of: "policy",
    create({ problem, delta }): PolicyLogic<PairTable<Sets>> {
      const level = delta / (openPairs(problem) * (problem.horizon > 1 ? 2 : 1));
      const samples = rewardSamples(problem, level);
      const outcomes = problem.states + (problem.endsEarly ? 1 : 0);
      return {
        plain: true,
        initial: () => emptyPairTable(problem),
        evolve: onTrajectory((table, trajectory) => {
          demandRewards(problem, trajectory);
          forEachStep(problem, trajectory, (index, reward, outcome) => {
            const sets = table[index] ??= { transitions: emptyKlSet(), rewards: emptyTally() };
            addOutcome(sets.transitions, outcome, outcomes, level);
            addSample(sets.rewards, samples, reward);
            sets.rewardLow = undefined;
          });
        }),
        ...backwardPass<PairTable<Sets>>(
          problem,
          (table, step, later, least) => (state, action) => {
            const sets = table[pairIndex(problem, step, state, action)];
            if (!sets) return problem.rewardRange[0] + least;
            sets.rewardLow ??= lowerMean(sets.rewards, samples);
            return sets.rewardLow + lowerExpectation(sets.transitions, later, least);
          },
        ),
      };
    },
  });
}
