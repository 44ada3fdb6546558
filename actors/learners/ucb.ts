import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal } from "../../streams/agent/logic.ts";
import { needed } from "../../streams/agent/setting.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { InputError } from "../../streams/model/errors.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import { subGaussianWidth } from "../math/concentration.ts";
import { bestArm } from "./best_arm.ts";
import { segmented, type SegmentOptions } from "./by_segment.ts";
import { extended } from "./more_arms.ts";

/** Options of {@linkcode ucb}. */
export interface UcbOptions extends SegmentOptions {
  /** Gives the baseline's arm the index V0, as Wu et al. do, in place of an estimate. */
  readonly knownBaseline?: boolean;
}

interface Arms {
  readonly pulls: Float64Array;
  readonly sums: Float64Array;
  readonly indices: Float64Array;
  lastSettled: number;
}

/**
 * UCB for bandits: each arm once, then the highest upper confidence bound. Ties go to the lowest
 * arm.
 */
export function ucb(options: UcbOptions = {}): Learner {
  const { knownBaseline = false } = options;
  const learner: Learner<Arms> = {
    name: "ucb",
    create(setting): Logic<Arms, number, Proposal> {
      const { problem, baseline, delta } = setting;
      demandBandit(problem, "ucb", "use ucbvi or lsvi-ucb");
      if (knownBaseline && problem.contexts) {
        throw new InputError("ucb's knownBaseline is one value for all contexts; drop it here");
      }
      if (knownBaseline && baseline.kind !== "deterministic") {
        throw new InputError(
          "ucb's knownBaseline needs a baseline that is one arm; name one, or drop knownBaseline",
        );
      }
      const known = knownBaseline && baseline.kind === "deterministic"
        ? baseline.actions[0][0]
        : -1;
      const { actions: arms, open: [open] } = problem;
      const sigma = rewardDeviation(problem);
      const policies = armPolicies(problem);
      const indexOf = (sum: number, n: number): number =>
        (sum + subGaussianWidth(n, sigma, delta / arms)) / n;
      return {
        plain: true,
        initial: () => ({
          pulls: new Float64Array(arms),
          sums: new Float64Array(arms),
          indices: Float64Array.from(
            policies,
            (_, arm) => arm === known ? needed(setting, "baselineValue") : Infinity,
          ),
          lastSettled: 0,
        }),
        carryOver({ pulls, sums, lastSettled }): Arms {
          const fresh = this.initial();
          // Each arm's share of δ has changed.
          const indices = fresh.indices.map((index, arm) =>
            pulls[arm] > 0 ? indexOf(sums[arm], pulls[arm]) : index
          );
          return {
            pulls: extended(fresh.pulls, pulls),
            sums: extended(fresh.sums, sums),
            indices,
            lastSettled,
          };
        },
        evolve(state: Arms, event: AgentEvent): Arms {
          state.lastSettled = event.episode;
          if (event.type !== "EpisodeCompleted" || event.actions[0] === known) return state;
          const { pulls, sums, indices } = state;
          const arm = event.actions[0];
          const n = ++pulls[arm];
          sums[arm] += event.rewards[0];
          indices[arm] = indexOf(sums[arm], n);
          return state;
        },
        decide: ({ indices, lastSettled }, episode) => ({
          policy: policies[bestArm(indices, open, episode, lastSettled)],
          scores: indices,
        }),
      };
    },
  };
  return builtIn(segmented(learner, options));
}
