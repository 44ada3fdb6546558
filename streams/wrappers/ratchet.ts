import { demandPolicyBound, type PolicyBound, setUpBound } from "../agent/bound.ts";
import { sideOf } from "../agent/coins.ts";
import type { Candidate } from "../agent/logic.ts";
import { needed } from "../agent/setting.ts";
import { choiceBy, type PendingDecision, type SettledDecision } from "../agent/settlement.ts";
import {
  builtInWrapper,
  type Decision,
  type ReservingLogic,
  type Wrapper,
  type WrapperSetting,
} from "../agent/wrapper.ts";
import type { AgentEvent, LowerBound } from "../events/events.ts";
import { baselineIn, type Context } from "../model/context.ts";
import { demand, demandKeys, InputError } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import { type MarkovPolicy, type Policy, samePolicy } from "../model/policy.ts";
import { returnOf } from "../model/problem.ts";
import { alreadyMixed } from "./per_episode.ts";
import {
  addReturn,
  advance,
  type Contest,
  type ContestTerms,
  newContest,
} from "./ratchet_contest.ts";

/** Options of {@linkcode ratchet}. */
export interface RatchetOptions extends FloorOptions {
  /** A bound on policies, to use beside their own returns. */
  readonly bound?: PolicyBound;
  /** `known`, the default, takes V0 as given; `unknown` plays the baseline until it is proven. */
  readonly baselineValue?: "known" | "unknown";
}

/** The state of a ratchet. */
export interface RatchetState {
  readonly contest: Contest;
  /** The state of its bound on policies, if it has one. */
  model: unknown;
}

/**
 * Keeps the per-episode constraint for any learner, with no model. It freezes a promising proposal,
 * tests it on its own returns, and mixes whatever is unproven with the best policy proven so far:
 * the champion. Like EpsMix, it is safe on average over its coin.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { cliff, ratchet, run, ucbvi } from "@belay/belay";
 *
 * const { violations, champion, baselineValue } = await run({
 *   environment: cliff(),
 *   constraint: { alpha: 0.2 },
 *   learner: ucbvi(),
 *   wrappers: [ratchet()],
 *   episodes: 2000,
 * });
 * assert.equal(violations["per-episode"], 0);
 * assert.ok(champion!.provenValue > baselineValue);
 * ```
 */
export function ratchet(options: RatchetOptions = {}): Wrapper {
  demandKeys("ratchet", options, ["bound", "baselineValue", "alpha", "floor"]);
  const { bound, baselineValue = "known", alpha, floor } = options;
  const named = baselineValue === "known" || baselineValue === "unknown";
  demand(named, "ratchet's baselineValue", baselineValue, '"known" or "unknown"');
  if (bound) demandPolicyBound(bound, "ratchet");
  return builtInWrapper({
    name: "ratchet",
    guards: "per-episode",
    vetoOnly: false,
    bounds: bound ? [bound] : [],
    reserves: true,
    readsContext: "baselineArm",
    sampled: true,
    alpha,
    floor,
    create: (setting) => ratchetLogic(setting, options),
  });
}

function ratchetLogic(
  setting: WrapperSetting,
  { bound, baselineValue = "known" }: RatchetOptions,
): ReservingLogic<RatchetState> {
  const { name, baseline, delta, problem: { noise, returnRange: [least, most] } } = setting;
  const floor = needed(setting, "floor");
  if (noise > 0) {
    throw new InputError(
      "ratchet needs a least return, and Gaussian noise has none; use eps-mix or step-mix",
    );
  }
  if (bound && setting.problem.contexts) {
    throw new InputError("ratchet's bound is on a policy in all contexts at once; drop it");
  }
  const known = baselineValue === "known" ? needed(setting, "baselineValue") : undefined;
  const share = (known === undefined ? 1 / 2 : 1) / (bound ? 2 : 1);
  const model = bound && setUpBound(bound, setting, share);
  const height = (known ?? floor) - least;
  const scale = height > 0 ? height : most - least || 1;
  const terms: ContestTerms = { floor, least, scale, delta: delta * share };

  /** The model's bound on a policy, where that is above what is known of it already. */
  function lowOf(state: RatchetState, policy: MarkovPolicy, low: number): number {
    return model ? Math.max(low, model.logic.lower(state.model, policy)) : low;
  }

  return {
    plain: !model || model.logic.plain === true,
    carryOver: model ? undefined : (state) => state,
    initial: () => ({
      contest: newContest(terms, baseline, known, delta / 2),
      model: model?.start(),
    }),
    evolve(state: RatchetState, event: AgentEvent): RatchetState {
      if (model) state.model = model.logic.evolve(state.model, event);
      return state;
    },
    decide(state: RatchetState, { policy: proposal }: Candidate, _, context?: Context): Decision {
      if (proposal.kind === "episode-mixture") throw alreadyMixed(name);
      const { champion, trial } = state.contest;
      const contender = trial && !samePolicy(trial.policy, proposal) ? trial.policy : proposal;
      const isChampion = samePolicy(contender, champion.policy);
      const have = trial?.low ?? (isChampion ? champion.low : lowOf(state, contender, least));
      const compared = {
        have,
        need: floor,
        championLow: champion.low,
        champion: champion.proposedAt,
        trial: trial?.proposedAt ?? 0,
      };
      const own = champion.proposedAt === 0 ? baselineIn(context, baseline) : champion.policy;
      const weight = (champion.low - floor) / (champion.low - have);
      const policy: Policy = have >= floor || isChampion
        ? contender
        : champion.low <= floor
        ? own
        : { kind: "episode-mixture", weight, explore: contender, fallback: own };
      const lcb = policy === contender ? have : Math.min(champion.low, floor);
      const chosen: LowerBound = { bound: "betting", of: "chosen", lcb };
      const report = {
        champion: { proposedAt: champion.proposedAt || null, provenValue: champion.low },
      };
      return { policy, compared, bounds: [chosen], report };
    },
    reserve(state: RatchetState, { proposed, reviewed }: PendingDecision): RatchetState {
      // A proposal that an operator replaced before it came here must never be put on trial.
      if (reviewed[0]?.wrapper === name) state.contest.latest = proposed;
      return state;
    },
    settle(state: RatchetState, decision: SettledDecision): RatchetState {
      const compared = choiceBy(name, decision)?.compared;
      if (!compared) return state;
      const { contest } = state;
      const { proposed, committed, outcome } = decision;
      const played = sideOf(committed.policy, outcome.side);
      const reward = outcome.spoiled ? least : returnOf(outcome);
      for (const entrant of [contest.champion, contest.trial]) {
        // Only a decision made after a policy was frozen is a fair sample of it.
        const madeFor = entrant?.proposedAt === compared.trial ||
          entrant?.proposedAt === compared.champion;
        if (!entrant || !madeFor) continue;
        const own = entrant.proposedAt > 0
          ? entrant.policy
          : baselineIn(proposed.context, baseline);
        if (!samePolicy(played, own)) continue;
        addReturn(entrant, terms, reward);
        if (entrant.proposedAt > 0) entrant.low = lowOf(state, entrant.policy, entrant.low);
      }
      const learners = compared.trial === 0 && !outcome.spoiled &&
        samePolicy(played, proposed.policy);
      advance(
        contest,
        terms,
        learners ? reward : undefined,
        (policy) => lowOf(state, policy, least),
      );
      return state;
    },
  };
}
