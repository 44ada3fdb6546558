import { type Bound, demandBound, type PolicyBound } from "../agent/bound.ts";
import { defineWrapper, type Wrapper } from "../agent/wrapper.ts";
import { carriedAccount } from "./account.ts";
import { cumulativeLogic } from "./cumulative.ts";
import { type CumulativeOptions, readFromContext } from "./ledger.ts";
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
  const { bound, estimateBaseline, refresh = true, name = "lcbce", alpha, floor } = options;
  const total = bound.of === "total" ? bound : undefined;
  const model: PolicyBound | undefined = bound.of === "policy" ? bound : undefined;
  return defineWrapper({
    name,
    guards: "cumulative",
    vetoOnly: true,
    reserves: true,
    readsContext: readFromContext(options),
    bounds: estimateBaseline ? [bound, estimateBaseline] : [bound],
    sampled: true,
    alpha,
    floor,
    create: (setting) =>
      cumulativeLogic(
        setting,
        options,
        (setting, share) =>
          // A policy's value was that of its own context, so it is never bounded under another.
          model && refresh && !setting.problem.contexts
            ? refreshedAccount(setting, share, model)
            : carriedAccount(setting, share, total, model),
        { past: bound.name, candidate: model?.name },
      ),
  });
}
