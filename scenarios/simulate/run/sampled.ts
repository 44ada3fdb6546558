import type { Environment } from "../../../actors/environments/environment.ts";
import { estimatorOf } from "../../../actors/environments/estimate.ts";
import { type OfflineBaseline, peviPolicy } from "../../../actors/learners/pevi.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { MarkovPolicy } from "../../../streams/model/policy.ts";
import { demandSampled } from "../../../streams/model/sampled_policy.ts";
import { offlineData, type SettledBaseline } from "./offline.ts";

/** The share of δ that the rollouts of the baseline spend. */
const ROLLOUT_SHARE = 0.1;

/** The floor and every credit rest on V0, so it gets this many times a score's rollouts. */
const BASELINE_TIMES = 20;

/** Estimates V0, and credits the baseline with the lower end of its interval. */
export function estimateBaseline(
  environment: Environment,
  given: MarkovPolicy | OfflineBaseline,
  seed: number,
  delta: number,
): SettledBaseline {
  const { quadrature, rollouts, optimalValue } = environment.simulator!;
  const spent = quadrature ? 0 : delta * ROLLOUT_SHARE;
  const estimate = estimatorOf(environment, seed, "baseline rollout", BASELINE_TIMES);
  const policy = given.kind === "pevi" ? learned(environment, given, seed, delta) : given;
  const behaviour = given.kind === "pevi" ? estimate(given.behaviour, spent / 2) : undefined;
  const { value, error } = estimate(policy, behaviour ? spent / 2 : spent);
  return {
    policy,
    value,
    credit: Math.max(value - error, environment.problem.returnRange[0]),
    deltaLeft: delta - spent,
    behaviourValue: behaviour?.value,
    estimated: {
      ...quadrature ? { by: "quadrature" } : { by: "rollouts", rollouts },
      baselineError: error,
      ...behaviour && { behaviourError: behaviour.error },
      optimumKnown: optimalValue !== undefined,
    },
  };
}

function learned(
  environment: Environment,
  baseline: OfflineBaseline,
  seed: number,
  delta: number,
): MarkovPolicy {
  if (baseline.learner) {
    throw new InputError(
      "a baseline's module learns a table of states, and this environment is sampled; use pevi",
    );
  }
  const { problem } = environment;
  demandSampled(baseline.behaviour, problem.sampled!.dimension);
  return peviPolicy(problem, offlineData(environment, baseline, seed), baseline, delta);
}
