/** The most that the guard takes. Lengths are in characters. */
export const LIMITS = {
  /** The name of an experiment or an arm. */
  name: 200,
  unit: 1000,
  /** The requests in one array. */
  batch: 10_000,
  /** An experiment's arms, with the retired ones and all that callers have named. */
  arms: 10_000,
  experiments: 1000,
  /** An experiment's pending decisions, unless its `maxPending` says otherwise. */
  pending: 10_000_000,
  /** The amounts that are added to one unit's reward. */
  additions: 1000,
} as const;
