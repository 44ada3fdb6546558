import { builtIn } from "../../streams/agent/isolation.ts";
import type { Learner, Logic, Proposal } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { demand } from "../../streams/model/errors.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { type ContextModel, ContextRegression } from "../bounds/context_model.ts";
import { identity, type Matrix } from "../math/solve.ts";
import { type Sparse, sparseDot } from "../math/sparse_ridge.ts";
import { argmax, dot } from "../math/vector.ts";
import type { LinUcbOptions } from "./lin_ucb.ts";

interface Posterior {
  readonly model: ContextModel;
  /** With a shared model, S such that S·Sᵀ = Λ⁻¹. */
  readonly root: Matrix | undefined;
}

/**
 * Thompson sampling for linear and contextual bandits: draws θ from a normal with mean θ̂ and
 * covariance β²·Λ⁻¹, and proposes the arm that is best under it. By default β is the deviation of
 * a reward.
 */
export function linThompson({ beta, lambda = 1, model: kind }: LinUcbOptions = {}): Learner {
  demand(beta === undefined || beta >= 0, "beta", beta, "0 or more");
  const learner: Learner<Posterior> = {
    name: "lin-thompson",
    create({ problem }): Logic<Posterior, number, Proposal> {
      const regression = new ContextRegression(problem, lambda, "lin-thompson", kind);
      const { design, design: { dimension }, shared } = regression;
      // Exact rewards have no deviation, and with none it would never explore.
      const width = beta ?? (regression.sigma || 0.1);
      const { open: [open] } = problem;
      const policies = armPolicies(problem);
      const scores = new Float64Array(problem.actions);
      const [normals, drawn] = [new Float64Array(dimension), new Float64Array(dimension)];
      return {
        plain: true,
        initial: () => ({
          model: regression.initial(),
          root: shared ? identity(dimension, 1 / Math.sqrt(lambda)) : undefined,
        }),
        carryOver: ({ model, root }) => ({ model: regression.carryOver(model), root }),
        evolve(posterior: Posterior, event: AgentEvent): Posterior {
          const { model, root } = posterior;
          regression.evolve(model, event);
          if (root && event.type === "EpisodeCompleted") {
            narrow(root, design.at(model.context, event.actions[0]), normals);
          }
          return posterior;
        },
        decide({ model, root }, _, random, context): Proposal {
          if (root) {
            for (let i = 0; i < dimension; i++) normals[i] = width * random.normal();
            const { weights } = model.ridges[0];
            for (let i = 0; i < dimension; i++) {
              drawn[i] = weights[i] + dot(root, normals, i * dimension);
            }
          }
          // Arms with models of their own are independent, so each needs only its score drawn.
          for (const arm of open) {
            scores[arm] = root
              ? sparseDot(design.at(context, arm), drawn)
              : regression.estimate(model, context, arm, width * random.normal());
          }
          return { policy: policies[argmax(scores, open)], scores };
        },
      };
    },
  };
  return builtIn(learner);
}

/** Potter's update of the root for a sample at x: O(d²), where factoring anew is O(d³). */
function narrow(root: Matrix, x: Sparse, w: Float64Array): void {
  const d = w.fill(0).length;
  for (let a = 0; a < x.indices.length; a++) {
    for (let j = 0; j < d; j++) w[j] += x.values[a] * root[x.indices[a] * d + j];
  }
  const total = 1 + dot(w, w);
  const step = 1 / (total + Math.sqrt(total));
  for (let i = 0; i < d; i++) {
    const pull = step * dot(root, w, i * d);
    for (let j = 0; j < d; j++) root[i * d + j] -= pull * w[j];
  }
}
