// `baselineAtMost` and `armsAtMost`, which may change while an experiment runs.

import type { Assumption, ExperimentSpec } from "../../streams/events/live.ts";

/** One metric's limit over time, as plain data. */
export interface Limit {
  /** What decisions are made under, and how many had been made when it was set. */
  value: number | null;
  since: number;
  /** The least that any of those was made under. */
  earlier: number;
}

/** The limit that each metric's floor assumes. */
export function limitsIn({ wrappers, metrics }: ExperimentSpec): (number | null)[] {
  if (metrics) {
    return Object.values(metrics).map(({ floor }) =>
      floor?.baselineAtMost ?? floor?.armsAtMost ?? null
    );
  }
  return [wrappers.find((one) => "baselineAtMost" in one)?.baselineAtMost as number ?? null];
}

export function firstLimits(spec: ExperimentSpec): Limit[] {
  return limitsIn(spec).map((value) => ({ value, since: 0, earlier: Infinity }));
}

export function setLimit(limit: Limit, value: number | null, decisions: number): void {
  if (decisions > limit.since) limit.earlier = Math.min(limit.earlier, limit.value ?? Infinity);
  [limit.value, limit.since] = [value, decisions];
}

/** Raising a limit does not pay for the decisions that reserved too little, so theirs stays listed. */
export function fullStatement(
  { name, statement }: Assumption,
  limits: readonly Limit[],
  { metrics }: ExperimentSpec,
): string {
  const names = metrics ? Object.keys(metrics).map((metric) => `:${metric}`) : [""];
  const limit = limits.find((_, i) =>
    name === `baselineAtMost${names[i]}` || name === `armsAtMost${names[i]}`
  );
  const wasRaised = limit && limit.earlier < (limit.value ?? Infinity);
  return wasRaised ? `${statement} Earlier decisions assumed ${limit.earlier}.` : statement;
}
