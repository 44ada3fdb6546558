import { type Learner, onTrajectory } from "../../streams/agent/logic.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation, spanOf } from "../../streams/model/problem.ts";
import type { Random } from "../../streams/runtime/random.ts";
import { argmax, clamp } from "../math/vector.ts";

interface Arms {
  readonly pulls: Float64Array;
  readonly sums: Float64Array;
}

/**
 * Thompson sampling for bandits: draws each arm's mean from its posterior, and proposes the best
 * draw. The posterior is Beta over the range of a reward, or Gaussian when rewards have noise.
 */
export function thompson(): Learner {
  const learner: Learner<Arms> = {
    name: "thompson",
    create({ problem }) {
      demandBandit(problem, "thompson", "use ucbvi or lsvi-ucb");
      const { actions: arms, open: [open], rewardRange: [least], noise } = problem;
      const span = spanOf(problem.rewardRange) || 1;
      const sigma = rewardDeviation(problem);
      const policies = armPolicies(problem);
      const scores = new Float64Array(arms);
      function draw(n: number, sum: number, random: Random): number {
        if (noise > 0) return n > 0 ? sum / n + sigma / Math.sqrt(n) * random.normal() : Infinity;
        const successes = clamp((sum - n * least) / span, 0, n);
        return least + span * random.beta(1 + successes, 1 + n - successes);
      }
      return {
        plain: true,
        initial: () => ({ pulls: new Float64Array(arms), sums: new Float64Array(arms) }),
        evolve: onTrajectory(({ pulls, sums }, { actions, rewards }) => {
          pulls[actions[0]]++;
          sums[actions[0]] += rewards[0];
        }),
        decide({ pulls, sums }, _, random) {
          for (const arm of open) scores[arm] = draw(pulls[arm], sums[arm], random);
          return { policy: policies[argmax(scores, open)], scores };
        },
      };
    },
  };
  return learner;
}
