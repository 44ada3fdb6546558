import { InputError } from "./errors.ts";
import type { Problem } from "./problem.ts";
import { type Rule, sameRule } from "./rule.ts";

/** One action for each step and state. */
export interface DeterministicPolicy {
  /** Tells the kinds of policy apart. */
  readonly kind: "deterministic";
  /** `actions[step][state]`. The last row also serves every later step. */
  readonly actions: readonly (readonly number[])[];
  /** @deprecated Make a {@linkcode SampledPolicy}. A table with a rule is taken as one. */
  readonly rule?: Rule;
}

/** A distribution over actions for each step and state. */
export interface StochasticPolicy {
  /** Tells the kinds of policy apart. */
  readonly kind: "stochastic";
  /** `probabilities[step][state][action]`. The last table also serves every later step. */
  readonly probabilities: readonly (readonly (readonly number[])[])[];
  /** @deprecated Make a {@linkcode SampledPolicy}. A table with a rule is taken as one. */
  readonly rule?: Rule;
}

/** Acts on a state's features, in a sampled problem, whose states cannot be listed. */
export interface SampledPolicy {
  /** Tells the kinds of policy apart. */
  readonly kind: "sampled";
  /** How it chooses. */
  readonly rule: Rule;
}

/** Follows `fallback` before `step`, `explore` after it, and tosses a coin at `step` itself. */
export interface StepMixture {
  /** Tells the kinds of policy apart. */
  readonly kind: "step-mixture";
  /** The step, from 0, at which the two policies are mixed. */
  readonly step: number;
  /** ρ, the probability of following `explore` at `step`. */
  readonly weight: number;
  /** The more optimistic policy. */
  readonly explore: MarkovPolicy;
  /** The safer policy. */
  readonly fallback: MarkovPolicy;
}

/** Tosses one coin, and follows the policy that it picks for the whole episode. */
export interface EpisodeMixture {
  /** Tells the kinds of policy apart. */
  readonly kind: "episode-mixture";
  /** ρ, the probability of following `explore`. */
  readonly weight: number;
  /** The more optimistic policy. */
  readonly explore: MarkovPolicy;
  /** The safer policy. */
  readonly fallback: MarkovPolicy;
}

/** A policy whose action depends on the step and the state alone. */
export type MarkovPolicy = DeterministicPolicy | StochasticPolicy | SampledPolicy | StepMixture;

/** Immutable data that says how to act for one episode. */
export type Policy = MarkovPolicy | EpisodeMixture;

/** Makes a policy from a copy of `actions[step][state]`. One row serves every step. */
export function deterministic(actions: readonly ArrayLike<number>[]): DeterministicPolicy {
  return { kind: "deterministic", actions: actions.map((row) => Array.from(row)) };
}

/** Makes a policy from a copy of `probabilities[step][state][action]`. One table serves every step. */
export function stochastic(
  probabilities: readonly (readonly ArrayLike<number>[])[],
): StochasticPolicy {
  return {
    kind: "stochastic",
    probabilities: probabilities.map((table) => table.map((row) => Array.from(row))),
  };
}

/** For a sampled problem, the policy that draws actions in proportion to exp(weights[step]·φ). */
export function softmax(weights: readonly (readonly number[])[]): SampledPolicy {
  const steps = weights.map((weights) => ({ weights }));
  return { kind: "sampled", rule: { kind: "softmax", steps } };
}

/** The policy that picks evenly among the actions open in each state. */
export function uniform(problem: Problem): StochasticPolicy | SampledPolicy {
  if (problem.sampled) return softmax([new Array(problem.sampled.dimension).fill(0)]);
  return stochastic([problem.open.map((open) => {
    const row = new Float64Array(problem.actions);
    for (const action of open) row[action] = 1 / open.length;
    return row;
  })]);
}

/** For each arm of a bandit, the policy that pulls it. */
export function armPolicies(problem: Problem): DeterministicPolicy[] {
  return Array.from(
    { length: problem.actions },
    (_, arm) => deterministic([[arm]]),
  );
}

const FROZEN = new WeakSet<object>();

/**
 * Freezes data throughout, even under an outside that is frozen already. Wrappers, scores and logs
 * take the same array to hold the same numbers, so an edit in place must be an error.
 */
export function frozen<Data>(data: Data): Data {
  if (typeof data !== "object" || !data || ArrayBuffer.isView(data)) return data;
  if (Array.isArray(data) && data.every(Number.isFinite)) return Object.freeze(data);
  if (FROZEN.has(data)) return data;
  FROZEN.add(data);
  Object.values(Object.freeze(data)).forEach(frozen);
  return data;
}

/** The entry of a by-step table that applies at `step`. */
export function atStep<Row>(rows: readonly Row[], step: number): Row {
  return rows[step < rows.length ? step : rows.length - 1];
}

/** What is left of a policy that is no table must be a mixture, wherever states are listed. */
export function demandMixture<Mixture extends StepMixture | EpisodeMixture>(
  policy: Mixture | SampledPolicy,
): asserts policy is Mixture {
  if (policy.kind !== "sampled") return;
  throw new InputError("a sampled policy acts only in a sampled environment; give a table");
}

/** The mean of `valueOf(state, action)` over the policy's actions at a step and state. */
export function expectation(
  policy: MarkovPolicy,
  step: number,
  state: number,
  valueOf: (state: number, action: number) => number,
): number {
  if (policy.kind === "deterministic") return valueOf(state, atStep(policy.actions, step)[state]);
  if (policy.kind === "stochastic") {
    const row = atStep(policy.probabilities, step)[state];
    let mean = 0;
    for (let action = 0; action < row.length; action++) {
      if (row[action] > 0) mean += row[action] * valueOf(state, action);
    }
    return mean;
  }
  demandMixture(policy);
  const weight = exploreWeight(policy, step);
  return (weight > 0 ? weight * expectation(policy.explore, step, state, valueOf) : 0) +
    (weight < 1 ? (1 - weight) * expectation(policy.fallback, step, state, valueOf) : 0);
}

/** The probability that a mixture follows its `explore` side at `step`. */
export function exploreWeight(mixture: StepMixture | EpisodeMixture, step: number): number {
  if (mixture.kind === "episode-mixture") return mixture.weight;
  return step < mixture.step ? 0 : step > mixture.step ? 1 : mixture.weight;
}

/** Extends to episodic mixtures a quantity that is linear in them, such as a value or a bound. */
export function overSides(policy: Policy, measure: (side: MarkovPolicy) => number): number {
  if (policy.kind !== "episode-mixture") return measure(policy);
  return policy.weight * measure(policy.explore) + (1 - policy.weight) * measure(policy.fallback);
}

/** The chance that a policy takes an action: at a step and state, or else as a bandit's arm. */
export function chanceOf(
  policy: Policy,
  action: number,
  step: number = 0,
  state: number = 0,
): number {
  if (policy.kind === "deterministic") {
    return atStep(policy.actions, step)[state] === action ? 1 : 0;
  }
  if (policy.kind === "stochastic") return atStep(policy.probabilities, step)[state][action] ?? 0;
  demandMixture(policy);
  const weight = exploreWeight(policy, step);
  return weight * chanceOf(policy.explore, action, step, state) +
    (1 - weight) * chanceOf(policy.fallback, action, step, state);
}

/** Calls `visit` with each action that a policy may take, and its chance times `weight`. */
export function forEachAction(
  policy: Policy,
  step: number,
  state: number,
  visit: (action: number, weight: number) => void,
  weight: number = 1,
): void {
  if (weight === 0) return;
  if (policy.kind === "deterministic") return visit(atStep(policy.actions, step)[state], weight);
  if (policy.kind === "stochastic") {
    const row = atStep(policy.probabilities, step)[state];
    return row.forEach((chance, action) => chance > 0 && visit(action, weight * chance));
  }
  demandMixture(policy);
  const share = exploreWeight(policy, step);
  forEachAction(policy.explore, step, state, visit, weight * share);
  forEachAction(policy.fallback, step, state, visit, weight * (1 - share));
}

/** The weight that makes a pulled arm's reward, on average, the baseline's. */
export function baselineWeight(policy: Policy, arm: number, baseline: MarkovPolicy): number {
  const share = chanceOf(baseline, arm);
  return share > 0 ? share / chanceOf(policy, arm) : 0;
}

/** Whether two policies hold the same data. */
export function samePolicy(a: Policy, b: Policy): boolean {
  if (a === b) return true;
  if (a.kind === "sampled" || ("rule" in a && a.rule)) {
    return "rule" in b && sameRule(a.rule, b.rule);
  }
  if (a.kind === "deterministic") return b.kind === a.kind && sameRows(a.actions, b.actions);
  if (a.kind === "stochastic") {
    const tables = b.kind === a.kind ? b.probabilities : [];
    return a.probabilities.length === tables.length &&
      a.probabilities.every((table, step) => sameRows(table, tables[step]));
  }
  if (b.kind !== a.kind) return false;
  if (a.kind === "step-mixture" && b.kind === a.kind && a.step !== b.step) return false;
  return a.weight === b.weight && samePolicy(a.explore, b.explore) &&
    samePolicy(a.fallback, b.fallback);
}

/** Whether two rows hold the same numbers. */
export function sameNumbers(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function sameRows(a: readonly (readonly number[])[], b: readonly (readonly number[])[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !sameNumbers(a[i], b[i])) return false;
  return true;
}
