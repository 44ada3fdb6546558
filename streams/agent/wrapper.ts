import type { Observable, OperatorFunction } from "rxjs";
import type { AgentEvent, Comparison, LowerBound } from "../events/events.ts";
import type { Constraint } from "../events/header.ts";
import type { LedgerReading } from "../events/live.ts";
import type { Notice } from "../events/notices.ts";
import type { WrapperReport } from "../events/wrapper_report.ts";
import { demand, InputError } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import { frozen, type MarkovPolicy, type Policy } from "../model/policy.ts";
import type { Bound } from "./bound.ts";
import { builtIn } from "./isolation.ts";
import type { ArmRules, Candidate, Logic, Setting } from "./logic.ts";
import type { Known } from "./setting.ts";
import type { PendingDecision, SettledDecision } from "./settlement.ts";

/** What a wrapper is told before a run. */
export interface WrapperSetting extends Setting {
  /** The name in its events, unique in the run. */
  readonly name: string;
  /** F, the floor to guard. On live traffic it is unknown if it is a share of an unknown V0. */
  readonly floor?: number;
  /** α, when the floor is `V0 − α·|V0|` of this very baseline. */
  readonly alpha: number | undefined;
  /** Δ0 = V* − V0, which only a simulator knows. */
  readonly baselineGap?: number;
  /** α as the user gave it, even where V0 is that of the policy behind a learned baseline. */
  readonly givenAlpha?: number;
  /** The total that the cumulative constraint lets the run lose beyond the floor. */
  readonly allowance?: number;
  /** Whether decisions are made while earlier ones are pending. */
  readonly late?: boolean;
}

/** A wrapper's answer to one candidate. The agent turns it into events. */
export interface Decision {
  /** What to pass on: the candidate's policy, the setting's baseline, or a new policy. */
  readonly policy: Policy;
  /** The numbers compared, which come back to `evolve` in `MixtureChosen`. */
  readonly compared: Comparison;
  /** The bounds relied on, one `LCBComputed` each. */
  readonly bounds?: readonly LowerBound[];
  /** What it says of itself, for summaries, charts and `explain`. */
  readonly report?: WrapperReport;
}

/** A wrapper's declaration and logic. `alpha` or `floor` give it a floor of its own. */
export interface WrapperDefinition<State = unknown> extends FloorOptions {
  /** The wrapper's name in events. */
  readonly name: string;
  /** The constraint that it guards, if any. */
  readonly guards: Constraint | null;
  /** Whether it only ever passes its candidate or the baseline, and so may follow another. */
  readonly vetoOnly: boolean;
  /** The bounds that it relies on, whose assumptions decide the run's guarantee. */
  readonly bounds: readonly Bound[];
  /** Present when a hand-set constant stands where a proof should: says which. */
  readonly tuned?: string;
  /**
   * Whether it measures the baseline as it goes, and keeps the share 1 − α of whatever that is
   * worth at the time. Without this its proof needs a world that does not drift.
   */
  readonly followsBaseline?: boolean;
  /**
   * What it takes from each decision's context: the baseline's arm, or also its value, on which its
   * proof then rests. Without this, one that is not `vetoOnly` is refused where that arm varies.
   */
  readonly readsContext?: "baselineArm" | "baselineValue";
  /** Whether it keeps the floor of each named metric. Any other that guards is refused with those. */
  readonly guardsMetrics?: boolean;
  /** Whether it keeps its constraint within each segment. */
  readonly bySegment?: boolean;
  /** Present when its proof needs V0 never to pass this value, which is then checked. */
  readonly baselineAtMost?: number;
  /** Whether it works in a sampled environment, whose states are not listed. If not, it is refused. */
  readonly sampled?: boolean;
  /**
   * Sets the wrapper up, or throws an `InputError` that says why it does not fit the problem. Unless
   * it `reserves`, it only runs in a simulator, where all of its setting is known.
   */
  create(setting: WrapperSetting & Known): Logic<State, Candidate, Decision>;
}

/** The logic of a wrapper that hears of decisions while they are pending. */
export interface ReservingLogic<State = unknown> extends Logic<State, Candidate, Decision> {
  /** Takes in a decision as soon as it is made, however late its outcome will be. */
  reserve?(state: State, decision: PendingDecision): State;
  /** Takes in that decision again with its outcome, after `evolve` has had their events. */
  settle?(state: State, decision: SettledDecision): State;
  /** On live traffic, takes in news that belongs to no pending decision, as soon as it comes. */
  hear?(state: State, notice: Notice): State;
  /** On live traffic, says where it stands. It changes nothing. */
  report?(state: State, rules?: ArmRules): WrapperStatus;
}

/** Where a wrapper stands on live traffic. Its sentences have no full stop. */
export interface WrapperStatus {
  /** If it keeps a share for the baseline. */
  readonly ledger?: LedgerReading;
  /** The evidence against each assumption that it has refuted, by name. That stands for good. */
  readonly refuted?: Readonly<Record<string, string>>;
  /** A sign that the floor is broken, for as long as that shows. */
  readonly doubt?: string;
}

/** A wrapper that may be used where feedback is late, as no other may. */
export interface ReservingDefinition<State = unknown> extends WrapperDefinition<State> {
  /**
   * Declares that it keeps its promise while decisions are pending, as by setting aside in
   * `reserve` the most that each could lose.
   */
  readonly reserves: true;
  /** Sets the wrapper up, or throws an `InputError` that says why it does not fit the problem. */
  create(setting: WrapperSetting): ReservingLogic<State>;
}

export function isReserving(definition: WrapperDefinition): definition is ReservingDefinition {
  return "reserves" in definition && definition.reserves === true;
}

/** An RxJS operator from candidates to candidates, one out for each in. */
export type Wrapper = OperatorFunction<Candidate, Candidate>;

/** What an agent's pipeline offers to the operators in it. */
export interface Connection {
  readonly events: Observable<AgentEvent>;
  readonly baseline: MarkovPolicy;
  through(definition: WrapperDefinition, source: Observable<Candidate>): Observable<Candidate>;
}

/**
 * Where an operator finds the pipeline that it is being piped into. A plain operator hides the
 * stream before it, and a user's module may import another copy of Belay, so it is a global.
 */
export const CONNECTING: symbol = Symbol.for("belay.pipeline");

/** The pipeline that is being connected, which only lasts while an agent is made. */
function connecting(operator: string): Connection {
  const pipeline: Connection | undefined = Reflect.get(globalThis, CONNECTING);
  if (pipeline) return pipeline;
  throw new InputError(
    `${operator} must take its candidates from a run; list it in the run's wrappers, alone or ` +
      `inside pipe()`,
  );
}

/** Makes a wrapper that reserves for pending decisions. */
export function defineWrapper<State>(definition: ReservingDefinition<State>): Wrapper;
/**
 * Turns a declaration and its logic into an operator that stacks with the built-in wrappers.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { cliff, defineWrapper, run, ucbvi } from "@belay/belay";
 *
 * const weekly = defineWrapper({
 *   name: "weekly",
 *   guards: null,
 *   vetoOnly: true,
 *   bounds: [],
 *   create: ({ baseline }) => ({
 *     initial: () => null,
 *     evolve: (state) => state,
 *     decide(_, { policy, episode }) {
 *       const compared = { have: episode % 7, need: 6 };
 *       return { policy: compared.have >= compared.need ? policy : baseline, compared };
 *     },
 *   }),
 * });
 * const parts = { environment: cliff(), constraint: { alpha: 0.2 }, learner: ucbvi() };
 * const summary = await run({ ...parts, wrappers: [weekly], episodes: 14 });
 * assert.equal(summary.baselineEpisodes, 12);
 * ```
 */
export function defineWrapper<State>(definition: WrapperDefinition<State>): Wrapper;
export function defineWrapper<State>(definition: WrapperDefinition<State>): Wrapper {
  const { name, guards, bounds } = definition;
  demand(typeof name === "string", "a wrapper's name", name, "text");
  const known = [null, "per-episode", "cumulative", "step-wise"].includes(guards ?? null);
  demand(known, `${name}'s guards`, guards, `"per-episode", "cumulative" or null`);
  demand(Array.isArray(bounds), `${name}'s bounds`, bounds, "a list, which may be empty");
  const wrapper: Wrapper = (source) => connecting(name).through(definition, source);
  return Object.assign(wrapper, { definition });
}

/** The same, for a wrapper that is Belay's own. */
export const builtInWrapper: typeof defineWrapper = <State>(definition: WrapperDefinition<State>) =>
  defineWrapper(builtIn(definition));

/** Whether `defineWrapper` made this. */
export function isWrapper(value: unknown): boolean {
  return typeof value === "function" && "definition" in value;
}

/**
 * Gives a plain operator the agent's events, as a wrapper's `evolve` gets them, and the baseline,
 * with which it can veto. `make` is called once for each run.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { cliff, run, ucbvi, withEvents } from "@belay/belay";
 * import { filter, map, scan, startWith, withLatestFrom } from "rxjs";
 *
 * const tenTries = withEvents((events, { baseline }) => (candidates) => {
 *   const tries = events.pipe(
 *     filter((event) => event.type === "PolicyCommitted" && event.source === "learner"),
 *     scan((count) => count + 1, 0),
 *     startWith(0),
 *   );
 *   return candidates.pipe(
 *     withLatestFrom(tries),
 *     map(([candidate, count]) => count < 10 ? candidate : { ...candidate, policy: baseline }),
 *   );
 * });
 * const parts = { environment: cliff(), constraint: { alpha: 0.2 }, learner: ucbvi() };
 * const summary = await run({ ...parts, wrappers: [tenTries], episodes: 14 });
 * assert.equal(summary.baselineEpisodes, 4);
 * ```
 */
export function withEvents(
  make: (events: Observable<AgentEvent>, setting: { readonly baseline: MarkovPolicy }) => Wrapper,
): Wrapper {
  return (source) => {
    const { events, baseline } = connecting("an operator made by withEvents");
    const operator = make(events, { baseline: frozen(baseline) });
    if (typeof operator === "function") return operator(source);
    throw new InputError(
      "the function given to withEvents must return an operator, such as " +
        "(candidates) => candidates.pipe(…)",
    );
  };
}
