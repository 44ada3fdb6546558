import type { Context } from "../model/context.ts";
import { InputError } from "../model/errors.ts";
import type { MarkovPolicy, Policy } from "../model/policy.ts";
import { FOLD_KEYS, isBuiltIn, settingForUser, withCopies } from "./isolation.ts";
import { type Fold, type Setting, stateAfter } from "./logic.ts";
import { settingFrom } from "./setting.ts";

/** What every lower confidence bound declares. It must hold at all times at once. */
export interface BoundDeclaration {
  /** The bound's name in events. */
  readonly name: string;
  /** Present when a hand-set constant voids the proof: says which. */
  readonly tuned?: string;
  /** Present when the proof needs the model to be linear in its features, which is then checked. */
  readonly assumes?: "linear";
  /** The ridge λ of a linear bound, by which the run checks that rounding cannot undo it. */
  readonly lambda?: number;
  /**
   * Whether it holds where each round has its own context. A bound on totals that fits a model then
   * gets `PolicyProposed` too, which holds the context.
   */
  readonly readsContext?: boolean;
  /** Whether it works in a sampled environment, whose states are not listed. If not, it is refused. */
  readonly sampled?: boolean;
}

/** The logic of a bound on the summed values of the episodes that it is shown. */
export interface TotalLogic<State = unknown> extends Fold<State> {
  /** A lower bound on the sum. */
  lower(state: State): number;
  /** An upper bound on the sum, with its own δ. Needed to estimate an unknown baseline. */
  upper?(state: State): number;
  /** A lower bound on the sum plus the value of `next`, when bounding them together is tighter. */
  lowerWith?(state: State, next: Policy, context?: Context): number;
}

/** Bounds the past total. It gets `PolicyCommitted` and `EpisodeCompleted` of the episodes to sum. */
export interface TotalBound<State = unknown> extends BoundDeclaration {
  /** Tells the kinds of bound apart. */
  readonly of: "total";
  /** Whether it fits a model, and so also gets the trajectories of history and other episodes. */
  readonly model?: boolean;
  /** Sets the bound up, or throws an `InputError` that says why it does not fit the problem. */
  create(setting: Setting): TotalLogic<State>;
}

/** The logic of a bound on the value of any policy, played or not. */
export interface PolicyLogic<State = unknown> extends Fold<State> {
  /** A lower bound on the policy's value, in this context if the problem has them. */
  lower(state: State, policy: MarkovPolicy, context?: Context): number;
  /**
   * Bounds, for any `steps`, the policy that follows `prefix` for that many steps and then
   * `suffix`. Optional: it saves StepMix a call of `lower` for each step.
   */
  suffixes?(state: State, prefix: MarkovPolicy, suffix: MarkovPolicy): (steps: number) => number;
}

/** Bounds policies. It gets every agent event, and the history from before the run. */
export interface PolicyBound<State = unknown> extends BoundDeclaration {
  /** Tells the kinds of bound apart. */
  readonly of: "policy";
  /** Sets the bound up, or throws an `InputError` that says why it does not fit the problem. */
  create(setting: Setting): PolicyLogic<State>;
}

/** A lower confidence bound of either kind. */
export type Bound = TotalBound | PolicyBound;

/** Whether history from before the run reaches this bound. */
export function takesHistory(bound: Bound): boolean {
  return bound.of === "policy" || bound.model === true;
}

/** Refuses a missing bound, as JavaScript lets one be. */
export function demandBound(bound: Bound | undefined, wrapper: string, example: string): void {
  if (typeof bound?.create === "function") return;
  throw new InputError(`${wrapper} needs a bound, as in { ${example} }`);
}

/** Refuses a bound on totals, for a wrapper that must bound a policy. */
export function demandPolicyBound(bound: Bound, wrapper: string): void {
  demandBound(bound, wrapper, "bound: tabularBound()");
  if (bound.of === "policy") return;
  throw new InputError(
    `${wrapper} must bound a policy before it is played, and the ${bound.name} bound knows only ` +
      `past totals; use the tabular, arms or linear bound`,
  );
}

/** A bound that has been set up for one run. */
export interface ReadyBound<Rules extends Fold> {
  readonly logic: Rules;
  /** Its state before the run, with the history in it if it takes any. */
  start(): unknown;
}

/** Sets a bound up on a share of the setting's δ. */
export function setUpBound<Rules extends Fold>(
  bound: Bound & { create(setting: Setting): Rules },
  setting: Setting,
  share: number = 1,
): ReadyBound<Rules> {
  const history = takesHistory(bound) ? setting.history : [];
  const create: (setting: Setting) => Rules = bound.create.bind(bound);
  const own = settingFrom(setting, { delta: setting.delta * share, history }, SHARED);
  const logic = isBuiltIn(bound) ? create(own) : withCopies(create(settingForUser(own)), KEYS);
  return { logic, start: () => stateAfter(logic, history) };
}

/** The members of either kind of logic. */
const KEYS = [...FOLD_KEYS, "lower", "upper", "lowerWith", "suffixes"];

/** What a bound shares of its wrapper's setting. */
const SHARED = ["problem", "baseline", "baselineValue", "episodes", "typicalValue"] as const;
