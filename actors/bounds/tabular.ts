import type { PolicyBound } from "../../streams/agent/bound.ts";
import { onTrajectory } from "../../streams/agent/logic.ts";
import { Tally } from "../math/concentration.ts";
import { KlSet } from "../math/kl_set.ts";
import { PairTable } from "../math/pair_table.ts";
import { backwardPass } from "./backward.ts";
import { rewardSamples } from "./returns.ts";

interface Sets {
  readonly transitions: KlSet;
  readonly rewards: Tally;
  /** The lower bound on the mean reward, worked out when it is next wanted. */
  rewardLow: number | undefined;
}

/**
 * Bounds any policy, played or not, with one confidence set for each state and action's successors
 * and one for its mean reward. Steps share their sets when the problem is the same at every step.
 */
export function tabularBound(): PolicyBound {
  const bound: PolicyBound<PairTable<Sets>> = {
    name: "tabular",
    of: "policy",
    create: ({ problem, delta }) => ({
      initial(): PairTable<Sets> {
        const table: PairTable<Sets> = new PairTable(problem, () => ({
          transitions: new KlSet(problem.states + (problem.endsEarly ? 1 : 0), samples.delta),
          rewards: new Tally(samples),
          rewardLow: undefined,
        }));
        const samples = rewardSamples(
          problem,
          delta / (table.size * (problem.horizon > 1 ? 2 : 1)),
        );
        return table;
      },
      evolve: onTrajectory((table, trajectory) => table.observe(trajectory, add)),
      ...backwardPass<PairTable<Sets>>(problem, (table, step, later, least) => (state, action) => {
        const sets = table.get(step, state, action);
        if (!sets) return problem.rewardRange[0] + least;
        return (sets.rewardLow ??= sets.rewards.lowerMean()) + sets.transitions.lower(later, least);
      }),
    }),
  };
  return bound;
}

function add(sets: Sets, reward: number, outcome: number): void {
  sets.transitions.add(outcome);
  sets.rewards.add(reward);
  sets.rewardLow = undefined;
}
