import { defer, map, Observable, tap } from "rxjs";
import {
  type Comparison,
  type LowerBound,
  type MixtureChosen,
  UNNUMBERED,
} from "../events/events.ts";
import type { Constraint } from "../events/header.ts";
import { InputError } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import type { Policy } from "../model/policy.ts";
import type { Operator } from "../runtime/rx.ts";
import { decisions, type Host } from "./agent.ts";
import type { Bound } from "./bound.ts";
import type { Candidate, Logic, Setting } from "./logic.ts";

/** What a wrapper is told before a run. */
export interface WrapperSetting extends Setting {
  /** The name in its events, unique in the run. */
  readonly name: string;
  /** F, the floor to guard. */
  readonly floor: number;
  /** α, when the floor is `V0 − α·|V0|` of this very baseline. */
  readonly alpha: number | undefined;
  /** Δ0 = V* − V0, which Budget-Exploration assumes known. */
  readonly baselineGap: number;
}

/** A wrapper's answer to one candidate. The runtime publishes it as events. */
export interface Decision {
  /** What to pass on: the candidate's policy, the setting's baseline, or a new policy. */
  readonly policy: Policy;
  /** The numbers compared, which come back to `evolve` in `MixtureChosen`. */
  readonly compared: Comparison;
  /** The bounds relied on, one `LCBComputed` each. */
  readonly bounds?: readonly LowerBound[];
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
  /** Sets the wrapper up, or throws an `InputError` that says why it does not fit the problem. */
  create(setting: WrapperSetting): Logic<State, Candidate, Decision>;
}

/** An RxJS operator from candidates to candidates, one out for each in. */
export type Wrapper = Operator<Candidate, Candidate>;

/** A wrapper in one run's pipe. The runtime seats it once it knows the whole stack. */
export interface Stage {
  readonly definition: WrapperDefinition;
  operator?: Wrapper;
}

/** A stream of candidates that remembers the wrappers that it has been through. */
export class Candidates extends Observable<Candidate> {
  constructor(source: Observable<Candidate>, readonly stages: readonly Stage[]) {
    super((subscriber) => source.subscribe(subscriber));
  }

  /** By shape, since a user's module may import another copy of Belay than the one that runs it. */
  static override [Symbol.hasInstance](stream: object): boolean {
    return "stages" in stream;
  }
}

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
export function defineWrapper<State>(definition: WrapperDefinition<State>): Wrapper {
  return (source) => {
    if (!(source instanceof Candidates)) {
      throw new InputError(
        `${definition.name} must take its candidates from a run or from another wrapper; ` +
          `list it in the run's wrappers, with any plain operator as an entry before it`,
      );
    }
    const stage: Stage = { definition };
    return new Candidates(defer(() => stage.operator!(source)), [...source.stages, stage]);
  };
}

/** Pipes proposals through operators, and refuses an order that would void an earlier promise. */
export function stack(proposals: Observable<Candidate>, operators: readonly Wrapper[]): Candidates {
  let stream = new Candidates(proposals, []);
  for (const operator of operators) {
    const next = stream.pipe(operator);
    if (!(next instanceof Candidates) && stream.stages.length > 0) {
      throw new InputError(
        "a plain operator follows a wrapper, and could undo its choice; put it before the " +
          "wrappers, or declare it with defineWrapper",
      );
    }
    stream = next instanceof Candidates ? next : new Candidates(next, []);
  }
  stream.stages.forEach(({ definition }, index) => {
    if (index === 0 || definition.vetoOnly) return;
    throw new InputError(
      `${definition.name} cannot follow ${stream.stages[index - 1].definition.name}: it makes ` +
        `new policies, which the earlier wrapper has not checked. Only a wrapper that passes or ` +
        `vetoes may follow another, so put ${definition.name} first, and keep one of its kind`,
    );
  });
  return stream;
}

/** Connects a stage to a run: from now on it folds the run's events and publishes its choices. */
export function seat(stage: Stage, setting: WrapperSetting, host: Host): void {
  const { name, baseline } = setting;
  const logic = stage.definition.create(setting);
  const decide = decisions(logic, host, `wrapper ${name}`, ({ episode }) => episode);
  let candidate: Candidate;

  function announce({ policy, compared, bounds = [] }: Decision): Candidate {
    const { episode } = candidate;
    const choice = choiceOf(policy, candidate.policy, baseline);
    if (stage.definition.vetoOnly && choice !== "candidate" && choice !== "baseline") {
      throw new Error(`${name} is declared vetoOnly, but made a new policy in episode ${episode}`);
    }
    for (const term in compared) demandFinite(compared[term], term);
    for (const { bound, of, lcb } of bounds) {
      demandFinite(lcb, `the ${bound} bound`);
      const type = "LCBComputed";
      host.dispatcher.publish({ seq: UNNUMBERED, type, episode, wrapper: name, bound, of, lcb });
    }
    const mixed = choice === policy.kind && "weight" in policy;
    host.dispatcher.publish({
      seq: UNNUMBERED,
      type: "MixtureChosen",
      episode,
      wrapper: name,
      choice,
      weight: mixed ? policy.weight : choice === "candidate" ? 1 : 0,
      step: mixed && policy.kind === "step-mixture" ? policy.step : null,
      compared,
    });
    return choice === "candidate" ? candidate : { episode, policy, scores: undefined };
  }

  function demandFinite(value: number, what: string): void {
    if (Number.isFinite(value)) return;
    throw new Error(`${name} got ${value} for ${what} in episode ${candidate.episode}`);
  }

  stage.operator = (source) => source.pipe(tap((next) => candidate = next), decide, map(announce));
}

function choiceOf(policy: Policy, candidate: Policy, baseline: Policy): MixtureChosen["choice"] {
  if (policy === candidate) return "candidate";
  if (policy === baseline) return "baseline";
  return "weight" in policy ? policy.kind : "other";
}
