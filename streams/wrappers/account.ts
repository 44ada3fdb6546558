import { hold, type PolicyBound, type PolicyLogic, type TotalBound } from "../agent/bound.ts";
import type { Held } from "../agent/logic.ts";
import type { WrapperSetting } from "../agent/wrapper.ts";
import type { AgentEvent } from "../events/events.ts";
import { overSides, type Policy } from "../model/policy.ts";
import type { Ledger } from "./ledger.ts";

/** Lower bounds on the non-baseline episodes so far, together, and on one more policy. */
export interface Quote {
  readonly past: number;
  readonly low: number;
  /** 1 when the past was bounded afresh for this quote, which `evolve` must then repeat. */
  readonly refreshed: number;
}

/** Keeps the lower bound on the total value of the non-baseline episodes. */
export interface Account {
  /** Takes in an event that the ledger has already seen. */
  evolve(event: AgentEvent): void;
  quote(policy: Policy, episode: number, need: number): Quote;
}

/** A bound on any policy, episodic mixtures included. */
export function lowerOf({ logic, state }: Held<PolicyLogic>, policy: Policy): number {
  return overSides(policy, (side) => logic.lower(state, side));
}

/**
 * Carries `past = max(past + low, total bound)` from episode to episode. With no policy bound
 * `low` is the least return; with no total bound, each policy keeps the bound that it was played on.
 * A total bound that can price the candidate together with the past is asked afresh each time.
 */
export function carriedAccount(
  setting: WrapperSetting,
  ledger: Ledger,
  totalBound: TotalBound | undefined,
  policyBound: PolicyBound | undefined,
): Account {
  const share = ledger.share / (totalBound && policyBound ? 2 : 1);
  const total = totalBound && hold(totalBound, setting, share);
  const model = policyBound && hold(policyBound, setting, share);
  const least = setting.problem.returnRange[0];
  let past = 0;
  return {
    evolve(event: AgentEvent): void {
      model?.feed(event);
      if (event.type === "PolicyCommitted" && ledger.exploring) total?.feed(event);
      if (event.type !== "EpisodeCompleted") return;
      if (ledger.exploring || totalBound?.model) total?.feed(event);
      if (total?.logic.lowerWith) past = total.logic.lower(total.state);
      else if (ledger.exploring) {
        past += ledger.credit;
        if (total) past = Math.max(past, total.logic.lower(total.state));
      }
    },
    quote(policy: Policy): Quote {
      const low = total?.logic.lowerWith
        ? total.logic.lowerWith(total.state, policy) - past
        : model
        ? lowerOf(model, policy)
        : least;
      return { past, low, refreshed: 0 };
    },
  };
}

/** The table entries that a refreshed account keeps, which bounds its memory and a refresh's cost. */
const KEPT_ENTRIES = 250_000;

/** A fixed order, so that a policy has one key whether it was made live or read from a log. */
const POLICY_KEYS = ["kind", "step", "weight", "actions", "probabilities", "explore", "fallback"];

interface Played {
  readonly policy: Policy;
  count: number;
  best: number;
}

/**
 * The paper's form, which bounds every past policy again with today's model. Doing so in every
 * episode is quadratic, so it is done only when the test fails and the run has grown by a tenth.
 * When too many distinct policies have been played, the stalest keeps its best bound for good.
 */
export function refreshedAccount(
  setting: WrapperSetting,
  ledger: Ledger,
  bound: PolicyBound,
): Account {
  const model = hold(bound, setting, ledger.share);
  const { horizon, states } = setting.problem;
  const capacity = Math.max(100, Math.min(2000, KEPT_ENTRIES / (horizon * states)));
  const played = new Map<string, Played>();
  let latest: Played | undefined;
  let past = 0;
  let refreshedAt = 0;

  function record(policy: Policy): void {
    if (latest?.policy !== policy) {
      const key = JSON.stringify(policy, POLICY_KEYS);
      latest = { count: 0, best: ledger.credit, ...played.get(key), policy };
      played.delete(key);
      played.set(key, latest);
      if (played.size > capacity) played.delete(played.keys().next().value!);
    }
    past += raise(latest, ledger.credit, true) + latest.best;
    latest.count++;
  }

  function raise(entry: Played, low: number, keep: boolean): number {
    const gain = entry.count * Math.max(0, low - entry.best);
    if (keep) entry.best = Math.max(entry.best, low);
    return gain;
  }

  function refresh(keep: boolean): number {
    let total = past;
    for (const entry of played.values()) total += raise(entry, lowerOf(model, entry.policy), keep);
    return total;
  }

  return {
    evolve(event: AgentEvent): void {
      model.feed(event);
      if (event === ledger.chosen && event.compared.refreshed) {
        past = refresh(true);
        refreshedAt = event.episode;
      }
      if (event.type === "PolicyCommitted" && ledger.exploring) record(event.policy);
    },
    quote(policy: Policy, episode: number, need: number): Quote {
      const low = lowerOf(model, policy);
      const stale = past + low < need && episode >= 1.1 * refreshedAt && played.size > 0;
      return { past: stale ? refresh(false) : past, low, refreshed: stale ? 1 : 0 };
    },
  };
}
