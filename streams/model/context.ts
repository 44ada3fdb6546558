import { InputError } from "./errors.ts";
import { deterministic, type MarkovPolicy } from "./policy.ts";

/** What is known of a bandit's visitor before the decision. It is plain JSON, as logs hold it. */
export interface Context {
  /** The visitor's segment, from 0. */
  readonly segment?: number;
  /** The visitor's features that are not 0. */
  readonly features?: { readonly indices: readonly number[]; readonly values: readonly number[] };
  /** Each arm's features in this round. */
  readonly armFeatures?: readonly (readonly number[])[];
  /** The arm that the baseline plays here, where that depends on the context. */
  readonly baselineArm?: number;
  /** V0 in this context, where the agent is told it. */
  readonly baselineValue?: number;
}

/** The most segments in a problem, and the most features in a context. */
export const MAX_SEGMENTS = 1000;
export const MAX_FEATURES = 2000;

const armPolicies: MarkovPolicy[] = [];

/** What the baseline does in a context. For one arm it is always the same object. */
export function baselineIn(context: Context | undefined, usual: MarkovPolicy): MarkovPolicy {
  const arm = context?.baselineArm;
  return arm === undefined ? usual : armPolicies[arm] ??= deterministic([[arm]]);
}

/** By name, since a user's module may import another copy of Belay than the one that runs it. */
const STAND_IN = Symbol.for("belay.standIn");

/** Marks a policy as the baseline whose arm each context names. Its own table is never played. */
export function standIn(policy: MarkovPolicy): MarkovPolicy {
  return Object.defineProperty({ ...policy }, STAND_IN, { value: true });
}

export function isStandIn(policy: MarkovPolicy): boolean {
  return STAND_IN in policy;
}

/** Refuses `bySegment` where there are no segments. */
export function demandSegments(
  segments: readonly string[] | undefined,
  user: string,
): readonly string[] {
  if (segments) return segments;
  throw new InputError(
    `${user} has bySegment, and here visitors fall into no segments; name the columns or the ` +
      `features that make them, or drop bySegment`,
  );
}
