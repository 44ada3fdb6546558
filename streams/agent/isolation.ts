/**
 * A proof covers a run only if its bounds see what happened, and what is played is what they
 * checked. So a user's code gets copies, but for policies, which are large and are frozen instead.
 * Built-in components edit nothing, and are spared the cost.
 */

import type { Admit } from "../model/playable.ts";
import { frozen } from "../model/policy.ts";
import type { Trajectory } from "../model/problem.ts";
import type { ArmRules, Candidate, Logic, Proposal, Setting } from "./logic.ts";
import { settingFrom } from "./setting.ts";

/** A learner, a bound, a monitor, or a wrapper's definition. */
interface Component {
  create(setting: never): unknown;
}

/** What a learner or a wrapper decides on, and what it answers. */
type Input = number | Candidate;
type Output = Proposal | Promise<Proposal>;
type Answer = Proposal & Partial<Record<"compared" | "bounds" | "report", unknown>>;

/** Belay's own listeners, and each of its components' `create`, which a user's variant replaces. */
const BUILT_IN = new WeakSet<object>();

/** Marks a component as Belay's own; or one that passes events on to `inner`, if that is. */
export function builtIn<Own extends Component>(component: Own, inner?: Component): Own {
  if (!inner || isBuiltIn(inner)) BUILT_IN.add(component.create);
  return component;
}

export function isBuiltIn({ create }: Component): boolean {
  return BUILT_IN.has(create);
}

/** Marks a listener to a run's events as Belay's own. */
export function builtInListener<Event>(listener: (event: Event) => void): (event: Event) => void {
  BUILT_IN.add(listener);
  return listener;
}

/** A listener that is safe to subscribe before the agent. */
export function listenerOf<Event>(listener: (event: Event) => void): (event: Event) => void {
  return BUILT_IN.has(listener) ? listener : (event) => listener(copyForUser(event));
}

/** Data as a user's code may have it. A policy in it is the very same object, frozen. */
export function copyForUser<Data>(data: Data): Data {
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(copyForUser) as Data;
  if (Object.getPrototypeOf(data) !== Object.prototype) {
    // A clone of a view would copy all the memory behind it.
    if (data instanceof Float64Array) return data.slice() as Data;
    return ArrayBuffer.isView(data) || data instanceof Set ? structuredClone(data) : data;
  }
  const copy = { ...data };
  for (const key in copy) {
    const value = copy[key];
    if (typeof value !== "object") continue;
    copy[key] = key === "policy" || key === "baseline" ? frozen(value) : copyForUser(value);
  }
  return copy;
}

/** Sets a component up. `name` is for messages. */
export function logicOf<Given extends Setting, In extends Input, Out extends Output>(
  component: { create(setting: Given): Logic<unknown, In, Out> },
  setting: Given,
  name: string,
  admit: Admit,
): Logic<unknown, In, Out> {
  if (isBuiltIn(component)) return component.create(setting);
  return isolated(component.create(settingForUser(setting)), name, admit);
}

/** A setting as a user's component may have it. */
export function settingForUser<Given extends Setting>(setting: Given): Given {
  const { problem, baseline, named, history } = setting;
  const copies = {
    *[Symbol.iterator](): Iterator<Trajectory> {
      for (const trajectory of history) yield copyForUser(trajectory);
    },
  };
  const changes = { ...copyForUser({ problem, baseline, named }), history: copies };
  return settingFrom<Setting>(setting, changes) as Given;
}

/**
 * These members of a user's logic, be it an object or a class's instance. Each function takes its
 * state, and then copies of the rest.
 */
export function withCopies<Own extends object>(logic: Own, keys: readonly string[]): Own {
  const forUser = (data: unknown): unknown => Object(data).kind ? frozen(data) : copyForUser(data);
  return Object.fromEntries(keys.map((key) => {
    const member: unknown = Reflect.get(logic, key);
    if (typeof member !== "function") return [key, member];
    const call = (state: unknown, ...data: unknown[]): unknown =>
      member.call(logic, state, ...data.map(forUser));
    return [key, call];
  })) as Own;
}

/** The members of every `Fold`. */
export const FOLD_KEYS: readonly string[] = ["plain", "carryOver", "initial", "evolve"];

/** A user's logic, which gets copies, and whose every policy must be admitted. */
function isolated<In extends Input, Out extends Output>(
  logic: Logic<unknown, In, Out>,
  name: string,
  admit: Admit,
): Logic<unknown, In, Out> {
  /** A learner may keep its work for as long as the rules are the same object. */
  const copiedRules = new WeakMap<ArmRules, ArmRules>();
  return {
    ...withCopies(logic, [...FOLD_KEYS, "measure", "reserve", "settle", "hear", "report"]),
    decide(state, input, random, context, rules): Out {
      if (rules && !copiedRules.has(rules)) copiedRules.set(rules, copyForUser(rules));
      const own = rules && copiedRules.get(rules);
      const answer = logic.decide(state, copyForUser(input), random, copyForUser(context), own);
      function admitted(given: Answer): Answer {
        // A spread would miss the getters of a class.
        const { policy, scores, spread, compared, bounds, report } = given ?? {};
        admit(policy, name, typeof input === "number" ? input : input.episode);
        return { policy, scores, spread, compared, bounds, report };
      }
      return (answer instanceof Promise ? answer.then(admitted) : admitted(answer)) as Out;
    },
  };
}
