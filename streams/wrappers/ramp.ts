import type { Candidate, Logic } from "../agent/logic.ts";
import { choiceBy, type PendingDecision, type SettledDecision } from "../agent/settlement.ts";
import {
  type Decision,
  defineWrapper,
  type Wrapper,
  type WrapperSetting,
} from "../agent/wrapper.ts";
import { baselineIn, type Context } from "../model/context.ts";
import { demand, InputError } from "../model/errors.ts";
import { isBelow } from "../model/floor.ts";
import { type MarkovPolicy, type Policy, samePolicy } from "../model/policy.ts";
import { returnOf } from "../model/problem.ts";
import type { Random } from "../runtime/random.ts";
import { alreadyMixed } from "./per_episode.ts";
import {
  baselineShare,
  newRampLedger,
  type RampLedger,
  type RampTerms,
  reserveShare,
  settleShare,
  slackAtLeast,
} from "./ramp_ledger.ts";

/** Options of {@linkcode ramp}. */
export interface RampOptions {
  /** Its own α, in place of the run's. */
  readonly alpha?: number;
  /** A value that the baseline's mean return never passes; by default the greatest return. */
  readonly baselineAtMost?: number;
  /** The least share of decisions that go to the baseline; 0.02 by default. */
  readonly holdout?: number;
}

/**
 * Keeps the cumulative constraint with no model, no known baseline value, and under any drift. It
 * plays the baseline at random as a control, and lowers the baseline's share as savings are proven.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { bandit, deterministic, ramp, run, thompson } from "@belay/belay";
 *
 * const { guarantee, violations, measuredGain } = await run({
 *   environment: bandit({ means: [0.5, 0.1, 0.7] }),
 *   baseline: deterministic([[0]]),
 *   constraint: { alpha: 0.1 },
 *   feedback: { batch: 100 },
 *   learner: thompson(),
 *   wrappers: [ramp({ baselineAtMost: 0.6 })],
 *   episodes: 10_000,
 * });
 * assert.deepEqual([guarantee, violations.cumulative], ["certified", 0]);
 * assert.ok(measuredGain!.low > 0);
 * ```
 */
export function ramp({ alpha, baselineAtMost, holdout = 0.02 }: RampOptions = {}): Wrapper {
  demand(holdout > 0 && holdout < 1, "ramp's holdout", holdout, "above 0 and under 1");
  demand((baselineAtMost ?? 1) > 0, "baselineAtMost", baselineAtMost, "above 0");
  return defineWrapper({
    name: "ramp",
    guards: "cumulative",
    vetoOnly: false,
    bounds: [],
    reserves: true,
    followsBaseline: true,
    baselineAtMost,
    alpha,
    create: (setting) => rampLogic(setting, termsOf(setting, baselineAtMost, holdout)),
  });
}

function termsOf(setting: WrapperSetting, atMost: number | undefined, holdout: number): RampTerms {
  const { givenAlpha: alpha, allowance = 0, delta, problem: { noise, returnRange } } = setting;
  const [least, most] = returnRange;
  if (alpha === undefined) {
    throw new InputError(
      "ramp keeps a share of the baseline's value, whatever that is, so it needs the floor as " +
        "alpha and not as a number; give alpha, or use lcbce",
    );
  }
  if (least < 0 || most <= 0 || noise > 0) {
    const given = noise > 0 ? "have Gaussian noise" : `run from ${least} to ${most}`;
    throw new InputError(
      `ramp needs returns between 0 and some limit above it, and these ${given}; use lcbce`,
    );
  }
  const baselineAtMost = Math.min(atMost ?? most, most);
  return { keep: 1 - alpha, most, baselineAtMost, holdout, allowance, delta };
}

function rampLogic(
  { name, baseline: usual }: WrapperSetting,
  terms: RampTerms,
): Logic<RampLedger, Candidate, Decision> {
  return {
    plain: true,
    initial: () => newRampLedger(terms),
    evolve: (ledger) => ledger,
    decide(ledger: RampLedger, { policy }: Candidate, _: Random, context?: Context): Decision {
      const share = baselineShare(ledger, terms);
      const { past, pending, atMost, gain, loss } = ledger;
      const compared = {
        have: slackAtLeast(ledger),
        // What the candidate alone could lose. With less in hand, it is mixed with the baseline.
        need: terms.keep * atMost,
        share,
        past,
        pending,
        baselineAtMost: atMost,
        gain: gain.sum,
        gainLow: gain.lower,
        gainHigh: -loss.lower,
      };
      return { policy: mixed(policy, baselineIn(context, usual), share), compared };
    },
    reserve(ledger: RampLedger, decision: PendingDecision): RampLedger {
      const chosen = choiceBy(name, decision);
      if (chosen) reserveShare(ledger, terms, chosen.compared.share);
      return ledger;
    },
    settle(ledger: RampLedger, decision: SettledDecision): RampLedger {
      const share = choiceBy(name, decision)?.compared.share;
      if (share === undefined) return ledger;
      const { committed: { policy }, outcome } = decision;
      const reward = returnOf(outcome);
      const inRange = reward >= 0 && !isBelow(terms.most, reward);
      if (!inRange) demand(false, "a return", reward, `from 0 to ${terms.most}, as ramp was told`);
      // Whatever is not ramp's own mixture is the baseline: proposed, or put there by a veto.
      const tossed = policy.kind === "episode-mixture";
      const weight = !tossed ? 1 : outcome.side === "fallback" ? 1 / share : 0;
      settleShare(ledger, terms, share, weight, reward);
      return ledger;
    },
  };
}

function mixed(candidate: Policy, baseline: MarkovPolicy, share: number): Policy {
  if (candidate.kind === "episode-mixture") throw alreadyMixed("ramp");
  if (samePolicy(candidate, baseline)) return candidate;
  if (share >= 1) return baseline;
  return { kind: "episode-mixture", weight: 1 - share, explore: candidate, fallback: baseline };
}
