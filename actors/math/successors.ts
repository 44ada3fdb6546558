/** How often each outcome has followed one state and action. */
export interface Successors {
  /** The distinct outcomes seen, in the order first seen. */
  readonly outcomes: number[];
  readonly counts: number[];
  total: number;
}

export function noSuccessors(): Successors {
  return { outcomes: [], counts: [], total: 0 };
}

/** Counts an outcome, and returns how often it had been seen before. */
export function countOutcome(seen: Successors, outcome: number): number {
  let index = seen.outcomes.indexOf(outcome);
  if (index < 0) {
    index = seen.outcomes.push(outcome) - 1;
    seen.counts.push(0);
  }
  seen.total++;
  return seen.counts[index]++;
}

/** The mean of `values` over the outcomes seen. */
export function meanOver({ outcomes, counts, total }: Successors, values: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < outcomes.length; i++) sum += counts[i] * values[outcomes[i]];
  return sum / total;
}

/** The variance of `values`, whose mean is given, over the outcomes seen. */
export function varianceOver(seen: Successors, values: Float64Array, mean: number): number {
  const { outcomes, counts } = seen;
  let sum = 0;
  for (let i = 0; i < outcomes.length; i++) sum += counts[i] * (values[outcomes[i]] - mean) ** 2;
  return sum / seen.total;
}
