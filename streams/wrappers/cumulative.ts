import { type Bound, setUpBound, type TotalBound } from "../agent/bound.ts";
import type { Candidate } from "../agent/logic.ts";
import { knows, needed, settingFrom } from "../agent/setting.ts";
import { choiceBy, type PendingDecision } from "../agent/settlement.ts";
import type {
  Decision,
  ReservingLogic,
  WrapperDefinition,
  WrapperSetting,
} from "../agent/wrapper.ts";
import type { AgentEvent, LowerBound } from "../events/events.ts";
import { baselineIn, type Context } from "../model/context.ts";
import { InputError } from "../model/errors.ts";
import { floorAt, type FloorOptions } from "../model/floor.ts";
import { samePolicy } from "../model/policy.ts";
import type { Range } from "../model/problem.ts";
import { type Account, creditFor, type Ledger } from "./account.ts";

/** What the wrappers that guard a running total have in common. */
export interface CumulativeOptions extends FloorOptions {
  /** Treats V0 as unknown, and estimates it from the baseline's episodes with this bound. */
  readonly estimateBaseline?: TotalBound;
}

/** The state of a wrapper that guards a running total. */
export interface CumulativeState {
  readonly ledger: Ledger;
  readonly account: unknown;
  /** The pending decisions: how many played the baseline, how many not, and the least they total. */
  readonly pending: { baseline: number; others: number; low: number };
  /** Where each context tells V0: Σ F over all decisions, less Σ V0 over the baseline's. */
  debt: number;
}

/** What a wrapper declares if it applies `cumulativeLogic` with these bounds. */
export function guardingTotal(
  { estimateBaseline, alpha, floor }: CumulativeOptions,
  ...used: Bound[]
): Omit<WrapperDefinition, "name" | "vetoOnly" | "create"> & { reserves: true } {
  // An estimate of V0 is of one value for all contexts.
  const readsContext = estimateBaseline ? "baselineArm" : "baselineValue";
  const bounds = used.concat(estimateBaseline ?? []);
  return { guards: "cumulative", reserves: true, readsContext, bounds, alpha, floor };
}

/**
 * The test that all these wrappers share: play the candidate iff `past + low + n0·V0 ≥ t·F`
 * (Yang et al., Eq. 3 and 7). They differ in the account that supplies `past` and `low`. A pending
 * decision counts as V0 if it played the baseline, and otherwise as the `low` that it was made on.
 * Where each context tells its own V0, `n0·V0` and `t·F` are sums.
 */
export function cumulativeLogic(
  setting: WrapperSetting,
  { estimateBaseline }: CumulativeOptions,
  open: (setting: WrapperSetting, shareOfDelta: number) => Account,
): ReservingLogic<CumulativeState> {
  const { name, baseline: usual, late, alpha, allowance = 0, problem } = setting;
  const [least, most] = problem.returnRange;
  // Each side of an estimate of V0 takes as much of δ as the account does.
  const share = estimateBaseline ? 1 / 3 : 1;
  const estimate = estimateBaseline && setUpBound(estimateBaseline, setting, share);
  if (estimate && !estimate.logic.upper) {
    throw new InputError(
      `the ${estimateBaseline.name} bound has no upper side, so it cannot estimate the baseline; ` +
        `use the returns bound`,
    );
  }
  // Each is read only if it is needed, since live traffic may not know it.
  const baselineValue = estimate ? NaN : needed(setting, "baselineValue");
  const floor = estimate && alpha !== undefined ? NaN : needed(setting, "floor");
  const hint = estimate && knows(setting, "floor") ? { typicalValue: setting.floor } : {};
  const account = open(settingFrom(setting, hint), share);
  const valueInContext = problem.contexts?.baselineValue && !estimate;
  const floors = { alpha, floor };

  function baselineRange({ estimate: state, baselineEpisodes: n0 }: Ledger): Range {
    if (n0 === 0) return [least, most];
    const { logic } = estimate!;
    return [Math.max(least, logic.lower(state) / n0), Math.min(most, logic.upper!(state) / n0)];
  }

  /** t·F − n0·V0, at the V0 that is worst among those that the data allow. */
  function owedAt(ledger: Ledger, episode: number, n0: number): number {
    if (!estimate) return episode * floor - n0 * baselineValue;
    const [low, high] = baselineRange(ledger);
    if (alpha === undefined) return episode * floor - n0 * low;
    // Piecewise linear in V0, so it is greatest at an end or at the kink.
    const at = (v: number): number => episode * floorAt(floors, { baselineValue: v }) - n0 * v;
    return Math.max(at(low), at(high), at(Math.min(Math.max(0, low), high)));
  }

  function playsBaseline({ proposed, committed }: PendingDecision): boolean {
    return samePolicy(committed.policy, baselineIn(proposed.context, usual));
  }

  function count(state: CumulativeState, decision: PendingDecision, sign: number): CumulativeState {
    const { pending } = state;
    if (playsBaseline(decision)) pending.baseline += sign;
    else {
      const low = account.joint ? least : creditFor(choiceBy(name, decision), least);
      pending.others += sign;
      pending.low = pending.others > 0 ? pending.low + sign * low : 0;
    }
    return state;
  }

  function reserve(state: CumulativeState, decision: PendingDecision): CumulativeState {
    if (valueInContext) {
      const context = decision.proposed.context!;
      const earned = playsBaseline(decision) ? context.baselineValue! : 0;
      state.debt += floorAt(floors, context) - earned;
    }
    if (!late) return state;
    const chosen = account.quoted && choiceBy(name, decision);
    if (chosen) account.quoted!(state.account, chosen);
    return count(state, decision, 1);
  }

  return {
    plain: account.plain && (!estimate || estimate.logic.plain === true),
    carryOver: account.carryOver && (!estimate || estimate.logic.carryOver) && ((saved) => ({
      ...saved,
      ledger: { ...saved.ledger, estimate: estimate?.logic.carryOver?.(saved.ledger.estimate) },
      account: account.carryOver!(saved.account),
    })),
    initial: () => ({
      ledger: { baselineEpisodes: 0, exploring: false, estimate: estimate?.start() },
      account: account.initial(),
      pending: { baseline: 0, others: 0, low: 0 },
      debt: 0,
    }),
    evolve(state: CumulativeState, event: AgentEvent): CumulativeState {
      const { ledger } = state;
      if (event.type === "PolicyProposed") {
        ledger.chosen = undefined;
        ledger.context = event.context;
      } else if (event.type === "MixtureChosen") {
        if (event.wrapper === name) ledger.chosen = event;
      } else if (event.type === "PolicyCommitted") {
        ledger.exploring = !samePolicy(event.policy, baselineIn(ledger.context, usual));
        if (!ledger.exploring) ledger.baselineEpisodes++;
      }
      const isPlay = event.type === "PolicyCommitted" || event.type === "EpisodeCompleted";
      if (estimate && isPlay && !ledger.exploring) {
        ledger.estimate = estimate.logic.evolve(ledger.estimate, event);
      }
      account.evolve(state.account, event, ledger);
      if (!late && event === ledger.chosen) account.quoted?.(state.account, event);
      return state;
    },
    reserve: late || valueInContext ? reserve : undefined,
    settle: late ? (state, decision) => count(state, decision, -1) : undefined,
    decide(state, { policy, episode }: Candidate, _, context?: Context): Decision {
      const { ledger, pending } = state;
      const baseline = baselineIn(context, usual);
      // The baseline is what a veto would play, so it needs no test.
      const free = samePolicy(policy, baseline);
      const baselineEpisodes = ledger.baselineEpisodes + pending.baseline;
      const owed = valueInContext
        ? state.debt + floorAt(floors, context!) - allowance
        : owedAt(ledger, episode, baselineEpisodes) - allowance;
      const wanted = free ? -Infinity : owed - pending.low;
      const quote = account.quote(state.account, policy, episode, wanted, context);
      const { past, low, refreshed } = quote;
      const have = late ? past + pending.low + low : past + low;
      const need = free ? Math.min(owed, have) : owed;
      const { sources } = account;
      const bounds: LowerBound[] = estimate
        ? [{ bound: estimateBaseline.name, of: "baseline", lcb: baselineRange(ledger)[0] }]
        : [];
      if (sources) bounds.push({ bound: sources.past, of: "past", lcb: past });
      if (sources?.candidate) bounds.push({ bound: sources.candidate, of: "candidate", lcb: low });
      const compared = { have, need, past, low, baselineEpisodes, refreshed };
      const terms: Record<string, number> = compared;
      if (allowance) terms.allowance = allowance;
      if (valueInContext) terms.floor = floorAt(floors, context!);
      if (late) {
        terms.pending = pending.baseline + pending.others;
        terms.pendingLow = pending.low;
      }
      return { policy: have >= need ? policy : baseline, compared, bounds };
    },
  };
}
