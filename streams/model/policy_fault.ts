import type { Problem } from "./problem.ts";

/** The size of one level of a policy's table, and what it runs over. */
type Level = readonly [noun: string, least: number, most: number];

/**
 * Why data from outside is not a deterministic or a stochastic policy of this problem's shape.
 * Whether its actions are open and its probabilities sum to 1 shows when it is evaluated.
 */
export function policyFault(policy: unknown, problem: Problem): string | undefined {
  const { horizon, states, actions: count } = problem;
  const { kind, actions, probabilities } = Object(policy);
  const levels: Level[] = [["step", 1, horizon], ["state", states, states]];
  if (kind === "deterministic") {
    const isAction = (one: number): boolean => Number.isInteger(one) && one >= 0 && one < count;
    return tableFault("actions", actions, levels, isAction, `an action from 0 to ${count - 1}`);
  }
  if (kind !== "stochastic") return "its kind must be deterministic or stochastic";
  levels.push(["action", count, count]);
  const isChance = (one: number): boolean => one >= 0 && one <= 1;
  return tableFault("probabilities", probabilities, levels, isChance, "a number from 0 to 1");
}

function tableFault(
  path: string,
  table: unknown,
  [[noun, least, most], ...inner]: readonly Level[],
  valid: (entry: number) => boolean,
  must: string,
): string | undefined {
  if (!Array.isArray(table) || table.length < least || table.length > most) {
    const found = Array.isArray(table) ? `has a length of ${table.length}` : "is not a list";
    return `${path} ${found}; it needs an entry for each ${noun}, of which there are ${most}`;
  }
  for (let i = 0; i < table.length; i++) {
    if (inner.length > 0) {
      const fault = tableFault(`${path}[${i}]`, table[i], inner, valid, must);
      if (fault) return fault;
    } else if (typeof table[i] !== "number" || !valid(table[i])) {
      return `${path}[${i}] is ${String(table[i]).slice(0, 40)}; it must be ${must}`;
    }
  }
}
