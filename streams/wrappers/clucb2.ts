import {
  demandBound,
  demandPolicyBound,
  type PolicyBound,
  type TotalBound,
} from "../agent/bound.ts";
import {
  builtInWrapper,
  type Decision,
  type ReservingLogic,
  type Wrapper,
} from "../agent/wrapper.ts";
import { baselineIn } from "../model/context.ts";
import { InputError } from "../model/errors.ts";
import { armPolicies, samePolicy } from "../model/policy.ts";
import { demandBandit } from "../model/problem.ts";
import { carriedAccount } from "./account.ts";
import {
  cumulativeLogic,
  type CumulativeOptions,
  type CumulativeState,
  guardingTotal,
} from "./cumulative.ts";

/** Options of {@linkcode clucb2}. */
export interface Clucb2Options extends CumulativeOptions {
  /** The bound on the past total. */
  readonly past: TotalBound;
  /** The bound on each arm. */
  readonly bound: PolicyBound;
}

/**
 * After CLUCB2 (Garcelon et al. 2020): when the candidate fails LCBCE's test, plays the arm that
 * the learner scores highest among those that pass it, the baseline's among them.
 */
export function clucb2(options: Clucb2Options): Wrapper {
  demandBound(options?.past, "clucb2", "past: returnsBound(), bound: armsBound()");
  const { past, bound } = options;
  demandPolicyBound(bound, "clucb2");
  return builtInWrapper<CumulativeState>({
    ...guardingTotal(options, past, bound),
    name: "clucb2",
    vetoOnly: false,
    create(setting): ReservingLogic<CumulativeState> {
      demandBandit(setting.problem, "clucb2", "use lcbce");
      const arms = armPolicies(setting.problem);
      const test = cumulativeLogic(
        setting,
        options,
        (setting, share) => carriedAccount(setting, share, past, bound),
      );
      return {
        ...test,
        decide(state, { episode, policy, scores }, random, context): Decision {
          if (!scores) {
            throw new InputError(
              "clucb2 ranks arms by the learner's scores, and this learner gives none; " +
                "use ucb, thompson or lin-ucb, or the lcbce wrapper",
            );
          }
          const first = test.decide(state, { episode, policy }, random, context);
          if (first.policy === policy) return first;
          const ranked = setting.problem.open[0].toSorted((a, b) => scores[b] - scores[a] || a - b);
          for (const arm of ranked) {
            if (samePolicy(arms[arm], baselineIn(context, setting.baseline))) break;
            const next = test.decide(state, { episode, policy: arms[arm] }, random, context);
            if (next.policy !== arms[arm]) continue;
            const chosen = { bound: bound.name, of: "chosen", lcb: next.compared.low } as const;
            return { ...next, bounds: [...first.bounds!, chosen] };
          }
          return first;
        },
      };
    },
  });
}
