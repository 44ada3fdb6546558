import type { PolicyLogic, TotalLogic } from "../../streams/agent/bound.ts";
import type { Setting } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import type { Context } from "../../streams/model/context.ts";
import {
  expectation,
  forEachAction,
  type MarkovPolicy,
  type Policy,
} from "../../streams/model/policy.ts";
import { type ContextModel, ContextRegression } from "./context_model.ts";
import { sparseDot, widthAt } from "../math/sparse_ridge.ts";
import { checking, demandRewards } from "./in_range.ts";

/** The linear bound on a policy, in the context that it is to be played in. */
export function contextualLinear(
  { problem, delta }: Setting,
  lambda: number,
  beta: number | undefined,
): PolicyLogic<ContextModel> {
  const regression = new ContextRegression(problem, lambda, "the linear bound");
  const [least] = problem.rewardRange;
  return {
    ...checking(problem, regression),
    lower: (model: ContextModel, policy: MarkovPolicy, context?: Context) =>
      expectation(policy, 0, 0, (_, arm) => {
        const width = beta ?? regression.radius(model, regression.modelOf(arm), delta);
        return Math.max(least, regression.scale * regression.estimate(model, context, arm, -width));
      }),
  };
}

interface Played {
  readonly model: ContextModel;
  /** For each model, z: the summed mean features of the episodes to bound, each in its context. */
  readonly totals: readonly Float64Array[];
}

/** CLUCB's bound on the past total, `z·θ̂ − β·‖z‖`, summed over the models. */
export function contextualTotals({ problem, delta }: Setting, lambda: number): TotalLogic<Played> {
  const regression = new ContextRegression(problem, lambda, "clucb");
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
