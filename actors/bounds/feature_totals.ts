import type { TotalBound, TotalLogic } from "../../streams/agent/bound.ts";
import { builtIn } from "../../streams/agent/isolation.ts";
import type { Setting } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { forEachAction, type Policy } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import { type LinearModel, LinearRegression } from "../math/linear_model.ts";
import { timesInverse } from "../math/ridge.ts";
import { dot } from "../math/vector.ts";
import { contextualTotals } from "./contextual.ts";
import { demandRewards } from "./in_range.ts";
import { SMALL_LAMBDA } from "./linear.ts";

interface Played {
  readonly model: LinearModel;
  /** z, the summed mean features of the episodes to bound. */
  readonly features: Float64Array;
}

/** Options of {@linkcode featureTotalsBound}. */
export interface FeatureTotalsOptions {
  /** The ridge λ; 0.01 by default. */
  readonly lambda?: number;
}

/**
 * Bounds a linear bandit's past total by `z·θ̂ − β·‖z‖`, where z sums the features played.
 * LCBCE with it is CLUCB.
 */
export function featureTotalsBound(options: FeatureTotalsOptions = {}): TotalBound {
  const { lambda = SMALL_LAMBDA } = options;
  return builtIn({
    name: "feature-totals",
    of: "total",
    model: true,
    assumes: "linear",
    lambda,
    readsContext: true,
    create: (setting) => (setting.problem.contexts ? contextualTotals : totals)(setting, lambda),
  });
}

/**
 * `contextualTotals` gives the same bound but for its last digits, which a stored log of fixed arms
 * must repeat when it is resumed.
 */
function totals({ problem, delta }: Setting, lambda: number): TotalLogic<Played> {
  demandBandit(problem, "clucb", "use lcbce with the model bound");
  const regression = new LinearRegression(problem, lambda, "clucb");
  const { values, dimension } = regression.features;
  function lower(model: LinearModel, z: Float64Array): number {
    const [ridge] = model.ridges;
    const direction = timesInverse(ridge, z, new Float64Array(z.length));
    const beta = regression.radius(ridge, 0, 0, rewardDeviation(problem), delta);
    const width = Math.sqrt(Math.max(0, dot(z, direction)));
    return regression.scale * (dot(direction, ridge.moment) - beta * width);
  }
  return {
    plain: true,
    initial: () => ({ model: regression.initial(), features: new Float64Array(dimension) }),
    evolve(played: Played, event: AgentEvent): Played {
      if (event.type === "EpisodeCompleted") {
        demandRewards(problem, event);
        regression.observe(played.model, event);
      }
      if (event.type === "PolicyCommitted") add(played.features, values, event.policy);
      return played;
    },
    lower: ({ model, features }) => lower(model, features),
    lowerWith: ({ model, features }, next) => lower(model, add(features.slice(), values, next)),
  };
}

function add(z: Float64Array, values: Float64Array, policy: Policy): Float64Array {
  forEachAction(policy, 0, 0, (arm, weight) => {
    for (let i = 0; i < z.length; i++) z[i] += weight * values[arm * z.length + i];
  });
  return z;
}
