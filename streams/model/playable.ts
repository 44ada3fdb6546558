import { InputError } from "./errors.ts";
import { frozen, type Policy } from "./policy.ts";
import type { Problem } from "./problem.ts";
import { demandSampled } from "./sampled_policy.ts";

/** How far rounding, even in single precision, may take a probability or a sum of them. */
const ROUNDING = 1e-6;

const COPY = "make it with deterministic() or stochastic(), which copy their tables";

/** Checks a policy that a user's code made, and freezes it, so that it stays the one checked. */
export type Admit = (policy: Policy, maker: string, episode: number) => void;

/** Admits the policies of one problem, and looks at each only once. */
export function admitting(problem: Problem): Admit {
  const admitted = new WeakSet<Policy>();
  return (policy, maker, episode) => {
    if (admitted.has(policy)) return;
    if (!policy?.kind) throw new InputError(`${maker} gave no policy in decision ${episode}`);
    const fault = playFault(policy, problem, true);
    if (fault) throw new InputError(`in decision ${episode}, ${maker} gave a policy ${fault}`);
    admitted.add(frozen(policy));
  };
}

/** Refuses a baseline that bounds, coins and scores would not all read alike. */
export function demandPlayableBaseline(baseline: Policy, problem: Problem): void {
  const fault = playFault(baseline, problem, false);
  if (fault) throw new InputError(`the baseline is a policy ${fault}`);
}

/** A clause that says why a policy cannot be played, or could change once it is frozen. */
function playFault(policy: Policy, problem: Problem, mayToss: boolean): string | undefined {
  if (hasGetter(policy)) return `that has a getter, and so could change; ${COPY}`;
  if (policy.kind === "episode-mixture" && !mayToss) {
    return "that has an episodic mixture where none can stand: it is neither a baseline nor a " +
      "side of a mixture";
  }
  if (policy.kind === "episode-mixture" || policy.kind === "step-mixture") {
    const { weight, explore, fallback } = policy;
    if (!(typeof weight === "number" && weight >= 0 && weight <= 1)) {
      return `whose weight is ${weight}; it must be between 0 and 1`;
    }
    if (policy.kind === "step-mixture" && !(Number.isInteger(policy.step) && policy.step >= 0)) {
      return `whose step is ${policy.step}; it must be a whole number, 0 or more`;
    }
    if (!explore?.kind || !fallback?.kind || Reflect.get(policy, "rule")) {
      return "that is a mixture, and must have the policies explore and fallback, and no rule";
    }
    return playFault(explore, problem, false) ?? playFault(fallback, problem, false);
  }
  if (problem.sampled) {
    demandSampled(policy, problem.sampled.dimension);
    const rule = policy.rule!;
    const parts = rule.kind === "own" ? [rule] : [rule, ...rule.steps];
    return parts.some(hasGetter) ? "whose rule has a getter, and so could change" : undefined;
  }
  if (policy.kind === "sampled" || policy.rule) {
    return "with a rule, which acts only in a sampled environment; give a table";
  }
  if (policy.kind === "deterministic") return actionsFault(policy.actions, problem);
  if (policy.kind === "stochastic") return probabilitiesFault(policy.probabilities, problem);
  return `of the kind "${Reflect.get(policy, "kind")}", which there is not; ${COPY}`;
}

function hasGetter(data: object): boolean {
  for (let at = data; at && at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    for (const key of Object.getOwnPropertyNames(at)) {
      if (Object.getOwnPropertyDescriptor(at, key)!.get) return true;
    }
  }
  return false;
}

/** A typed array cannot be frozen, so it is no list here. */
function isListOfLists(table: unknown): boolean {
  return Array.isArray(table) && table.length > 0 && table.every(Array.isArray);
}

// A table may hold anything for a state that no episode reaches. Only the first states are known
// here to be reached, and a simulator refuses a closed action or a wrong sum in any other that is.

function actionsFault(rows: readonly (readonly number[])[], problem: Problem): string | undefined {
  if (!isListOfLists(rows)) return `whose actions[step][state] are not plain lists; ${COPY}`;
  const state = problem.start.findIndex((chance, state) =>
    chance > 0 && !problem.open[state].includes(rows[0][state])
  );
  return state < 0 ? undefined : notOpen(rows[0][state], state);
}

function probabilitiesFault(
  tables: readonly (readonly (readonly number[])[])[],
  { open, start }: Problem,
): string | undefined {
  const notLists = `whose probabilities[step][state][action] are not plain lists; ${COPY}`;
  if (!isListOfLists(tables)) return notLists;
  for (let step = 0; step < tables.length; step++) {
    for (let state = 0; state < open.length; state++) {
      if (open[state].length === 0) continue;
      const row = tables[step][state];
      if (!Array.isArray(row)) return notLists;
      const fault = rowFault(row, state, step, step === 0 && start[state] > 0 && open[state]);
      if (fault) return fault;
    }
  }
}

/** `open` is given for a state that is known to be reached. */
function rowFault(
  row: readonly number[],
  state: number,
  step: number,
  open: readonly number[] | false,
): string | undefined {
  let [total, odd] = [0, -1];
  for (let action = 0; action < row.length; action++) {
    const chance = row[action];
    if (typeof chance !== "number" || !(chance >= -ROUNDING)) odd = action;
    else if (chance > 0) {
      total += chance;
      if (open && open[action] !== action && !open.includes(action)) return notOpen(action, state);
    }
  }
  const isWhole = Math.abs(total - 1) <= ROUNDING;
  // A score passes over an entry that is no probability, so the rest of its row could look whole.
  if (odd >= 0 && (open || isWhole)) {
    return `whose probabilities[${step}][${state}][${odd}] is ${shown(row[odd])}; it must be a ` +
      `number from 0 to 1`;
  }
  if (!open || isWhole) return undefined;
  return `whose probabilities in state ${state} at step ${step} sum to ${total}; they must sum to 1`;
}

function notOpen(action: unknown, state: number): string {
  return `that takes action ${shown(action)} in state ${state}, where it is not open; it must ` +
    `keep to problem.open`;
}

function shown(entry: unknown): string {
  return typeof entry === "string" ? `the text "${entry}"` : String(entry);
}
