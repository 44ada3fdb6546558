import { type Bound, demandBound } from "../agent/bound.ts";
import { builtInWrapper, type Wrapper } from "../agent/wrapper.ts";
import { carriedAccount } from "./account.ts";
import { cumulativeLogic, type CumulativeOptions, guardingTotal } from "./cumulative.ts";
import { refreshedAccount } from "./refreshed_account.ts";

/** Options of {@linkcode lcbce}. */
export interface LcbceOptions extends CumulativeOptions {
  /** A bound on the past total, such as `returnsBound()`, or on policies, such as `tabularBound()`. */
  readonly bound: Bound;
  /** With a bound on policies: false keeps each policy at the bound that it was played on. */
  readonly refresh?: boolean;
  /** The wrapper's name in events; `lcbce` by default. */
  readonly name?: string;
}

/**
 * LCBCE (Yang et al., Alg. 2): plays the candidate when the total value would stay above the
 * floor's even at its lower bound, and otherwise the baseline, which saves up for later.
 * With the bounds on arms and on features, it is Conservative UCB and CLUCB.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { bandit, deterministic, lcbce, returnsBound, run, ucb } from "@belay/belay";
 *
 * const parts = {
 *   environment: bandit({ means: [0.1, 0.5, 0.7] }),
 *   baseline: deterministic([[1]]),
 *   constraint: { alpha: 0.1 },
 *   learner: ucb(),
 *   episodes: 1000,
 * };
 * assert.ok((await run(parts)).violations.cumulative > 0);
 * const guarded = await run({ ...parts, wrappers: [lcbce({ bound: returnsBound() })] });
 * assert.equal(guarded.violations.cumulative, 0);
 * ```
 */
export function lcbce(options: LcbceOptions): Wrapper {
  demandBound(options?.bound, "lcbce", "bound: returnsBound()");
  const { bound, refresh = true, name = "lcbce" } = options;
  return builtInWrapper({
    ...guardingTotal(options, bound),
    name,
    vetoOnly: true,
    sampled: true,
    create: (setting) =>
      cumulativeLogic(setting, options, (setting, share) => {
        if (bound.of === "total") return carriedAccount(setting, share, bound, undefined);
        // A policy's value was that of its own context, so it is never bounded under another.
        if (refresh && !setting.problem.contexts) return refreshedAccount(setting, share, bound);
        return carriedAccount(setting, share, undefined, bound);
      }),
  });
}
