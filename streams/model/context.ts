import { deterministic, type MarkovPolicy, trustedImmutable } from "./policy.ts";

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

const armPolicies: MarkovPolicy[] = [];

/** What the baseline does in a context. For one arm it is always the same object. */
export function baselineIn(context: Context | undefined, usual: MarkovPolicy): MarkovPolicy {
  const arm = context?.baselineArm;
  return arm === undefined ? usual : armPolicies[arm] ??= trustedImmutable(deterministic([[arm]]));
}
