import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { demandInteger } from "../../streams/model/errors.ts";
import { armPolicies, uniform } from "../../streams/model/policy.ts";
import { demandBandit } from "../../streams/model/problem.ts";
import { argmax } from "../math/vector.ts";
import { extended } from "./more_arms.ts";

/** Options of {@linkcode abTest}. */
export interface AbTestOptions {
  /** How many episodes the test lasts, over all arms. */
  readonly episodes: number;
}

interface Results {
  readonly pulls: Float64Array;
  readonly sums: Float64Array;
  /** −Infinity for an arm with no result, which cannot lead. */
  readonly means: Float64Array;
}

/**
 * An A/B test: an even mixture of the arms for `episodes`, and then the arm with the best mean in
 * those episodes. While some of them are pending it follows the leader so far. Ties go to the
 * lowest arm.
 */
export function abTest(options: AbTestOptions): Learner {
  const episodes = options?.episodes;
  demandInteger("ab-test's episodes", episodes, 1);
  const learner: Learner<Results> = {
    name: "ab-test",
    create({ problem }): Logic<Results, number, Proposal> {
      demandBandit(problem, "ab-test", "use ucbvi or lsvi-ucb");
      const { actions: arms, open: [open] } = problem;
      const even = uniform(problem);
      const policies = armPolicies(problem);
      return {
        plain: true,
        initial: () => ({
          pulls: new Float64Array(arms),
          sums: new Float64Array(arms),
          means: new Float64Array(arms).fill(-Infinity),
        }),
        carryOver(saved): Results {
          const fresh = this.initial();
          for (const key of ["pulls", "sums", "means"] as const) extended(fresh[key], saved[key]);
          return fresh;
        },
        evolve(results: Results, event: AgentEvent): Results {
          if (event.type === "EpisodeCompleted" && event.episode <= episodes) {
            const arm = event.actions[0];
            results.means[arm] = (results.sums[arm] += event.rewards[0]) / ++results.pulls[arm];
          }
          return results;
        },
        decide({ pulls, means }, episode): Proposal {
          const leader = argmax(means, open);
          return { policy: episode > episodes && pulls[leader] > 0 ? policies[leader] : even };
        },
      };
    },
  };
  return builtIn(learner);
}
