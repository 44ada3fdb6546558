import { type PolicyBound, type PolicyLogic, setUpBound, type TotalBound } from "../agent/bound.ts";
import type { WrapperSetting } from "../agent/wrapper.ts";
import type { AgentEvent, MixtureChosen } from "../events/events.ts";
import type { Context } from "../model/context.ts";
import { overSides, type Policy } from "../model/policy.ts";
import { creditFor, type Ledger } from "./ledger.ts";

/** Lower bounds on the settled non-baseline episodes, together, and on one more policy. */
export interface Quote {
  readonly past: number;
  readonly low: number;
  /** 1 when the past was bounded afresh for this quote, which `quoted` must then repeat. */
  readonly refreshed: number;
}

/** Keeps the lower bound on the total value of the non-baseline episodes. */
export interface Account<State = unknown> {
  readonly plain: boolean;
  /** Whether `low` bounds a policy only together with that very `past`, and never by itself. */
  readonly joint?: boolean;
  initial(): State;
  /** Takes in an event that the ledger has already seen. */
  evolve(state: State, event: AgentEvent, ledger: Ledger): void;
  quote(state: State, policy: Policy, episode: number, need: number, context?: Context): Quote;
  /** Takes in the wrapper's choice, as soon as it is made. */
  quoted?(state: State, chosen: MixtureChosen): void;
}

/** A bound on any policy, episodic mixtures included. */
export function lowerOf(
  logic: PolicyLogic,
  state: unknown,
  policy: Policy,
  context?: Context,
): number {
  return overSides(policy, (side) => logic.lower(state, side, context));
}

interface Carried {
  past: number;
  total: unknown;
  model: unknown;
}

/**
 * Carries `past = max(past + low, total bound)` from episode to episode. With no policy bound
 * `low` is the least return; with no total bound, each policy keeps the bound that it was played on.
 * A total bound that can price the candidate together with the past is asked afresh each time.
 */
export function carriedAccount(
  setting: WrapperSetting,
  shareOfDelta: number,
  totalBound: TotalBound | undefined,
  policyBound: PolicyBound | undefined,
): Account<Carried> {
  const share = shareOfDelta / (totalBound && policyBound ? 2 : 1);
  const total = totalBound && setUpBound(totalBound, setting, share);
  const model = policyBound && setUpBound(policyBound, setting, share);
  const least = setting.problem.returnRange[0];
  const needsContexts = setting.problem.contexts && totalBound?.model && totalBound.readsContext;
  return {
    plain: [total, model].every((bound) => !bound || bound.logic.plain),
    joint: total?.logic.lowerWith !== undefined,
    initial: () => ({ past: 0, total: total?.start(), model: model?.start() }),
    evolve(state: Carried, event: AgentEvent, { exploring, chosen }: Ledger): void {
      if (model) state.model = model.logic.evolve(state.model, event);
      const completed = event.type === "EpisodeCompleted";
      const summed = completed
        ? exploring || totalBound?.model
        : event.type === "PolicyProposed"
        ? needsContexts
        : exploring && event.type === "PolicyCommitted";
      if (total && summed) state.total = total.logic.evolve(state.total, event);
      if (!completed) return;
      if (total?.logic.lowerWith) state.past = total.logic.lower(state.total);
      else if (exploring) {
        state.past += creditFor(chosen, least);
        if (total) state.past = Math.max(state.past, total.logic.lower(state.total));
      }
    },
    quote(state: Carried, policy: Policy, _episode, _need, context?: Context): Quote {
      const low = total?.logic.lowerWith
        ? total.logic.lowerWith(state.total, policy, context) - state.past
        : model
        ? lowerOf(model.logic, state.model, policy, context)
        : least;
      return { past: state.past, low, refreshed: 0 };
    },
  };
}
