import type { TotalBound, TotalLogic } from "../../streams/agent/bound.ts";
import type { Setting } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import type { Context } from "../../streams/model/context.ts";
import { forEachAction, type Policy } from "../../streams/model/policy.ts";
import { demandBandit } from "../../streams/model/problem.ts";
import { conditionPerSample, demandConditioned } from "../math/linear_model.ts";
import { sparseDot, widthAt } from "../math/sparse_ridge.ts";
import { type ContextModel, ContextRegression } from "./context_model.ts";
import { demandRewards } from "./in_range.ts";
import { SMALL_LAMBDA } from "./linear.ts";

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
  return {
    name: "feature-totals",
    of: "total",
    model: true,
    assumes: "linear",
    lambda,
    readsContext: true,
    create: (setting) => totalsLogic(setting, lambda),
  };
}

interface Played {
  readonly model: ContextModel;
  /** For each model, z: the summed mean features of the episodes to bound, each in its context. */
  readonly totals: readonly Float64Array[];
}

/** Where each arm has a model of its own, the bound is summed over them. */
function totalsLogic({ problem, delta }: Setting, lambda: number): TotalLogic<Played> {
  demandBandit(problem, "clucb", "use lcbce with the model bound");
  const regression = new ContextRegression(problem, lambda, "clucb");
  if (problem.features) {
    demandConditioned(conditionPerSample(problem.features, lambda), lambda, "clucb");
  }
  const { design } = regression;
  const indices = Array.from({ length: design.dimension }, (_, i) => i);

  function add(totals: Played["totals"], policy: Policy, context: Context | undefined): void {
    forEachAction(policy, 0, 0, (arm, weight) => {
      const z = totals[regression.modelOf(arm)];
      const x = design.at(context, arm);
      for (let a = 0; a < x.indices.length; a++) z[x.indices[a]] += weight * x.values[a];
    });
  }

  function lower({ model, totals }: Played): number {
    return regression.scale * model.ridges.reduce((sum, ridge, index) => {
      const z = { indices, values: totals[index] };
      const beta = regression.radius(model, index, delta);
      return sum + sparseDot(z, ridge.weights) - beta * widthAt(ridge, z);
    }, 0);
  }

  return {
    plain: true,
    initial(): Played {
      const model = regression.initial();
      return { model, totals: model.ridges.map(() => new Float64Array(design.dimension)) };
    },
    evolve(played: Played, event: AgentEvent): Played {
      if (event.type === "EpisodeCompleted") demandRewards(problem, event);
      if (event.type === "PolicyCommitted") add(played.totals, event.policy, played.model.context);
      regression.evolve(played.model, event);
      return played;
    },
    lower,
    lowerWith(played: Played, next: Policy, context?: Context): number {
      const totals = played.totals.map((z) => z.slice());
      add(totals, next, context);
      return lower({ model: played.model, totals });
    },
  };
}
