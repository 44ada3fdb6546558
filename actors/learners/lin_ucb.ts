import {
  type Learner,
  type Logic,
  onTrajectory,
  type Proposal,
  type Setting,
} from "../../streams/agent/logic.ts";
import { armPolicies } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import { type ContextModel, ContextRegression } from "../bounds/context_model.ts";
import { type LinearModel, LinearRegression } from "../math/linear_model.ts";
import { argmax } from "../math/vector.ts";

/** Options of {@linkcode linUcb} and {@linkcode linThompson}. */
export interface LinUcbOptions {
  /** A constant width, for rewards scaled to at most 1. */
  readonly beta?: number;
  /** The ridge λ; 1 by default. */
  readonly lambda?: number;
  /** One model for all arms, the default where arms have features; or one for each arm. */
  readonly model?: "shared" | "per-arm";
}

/**
 * LinUCB for linear and contextual bandits: the highest `φ·θ̂ + β·‖φ‖`. By default β is OFUL's
 * radius; or 1 where only the visitor has features, since nothing then limits θ. Ties go to the
 * lowest arm.
 */
export function linUcb(options: LinUcbOptions = {}): Learner {
  const fixed = ({ problem }: Setting): boolean =>
    !problem.contexts && (options.model ?? "shared") === "shared";
  return {
    name: "lin-ucb",
    create: (setting) => (fixed(setting) ? onFixedArms : onContexts)(setting, options),
  };
}

/** Arms whose features never change keep their fits and widths from round to round. */
function onFixedArms(
  { problem, delta }: Setting,
  { beta, lambda = 1 }: LinUcbOptions,
): Logic<LinearModel, number, Proposal> {
  demandBandit(problem, "lin-ucb", "use lsvi-ucb");
  const sigma = rewardDeviation(problem);
  const policies = armPolicies(problem);
  const scores = new Float64Array(problem.actions);
  const regression = new LinearRegression(problem, lambda, "lin-ucb");
  return {
    plain: true,
    initial: () => regression.initial(),
    evolve: onTrajectory((model, trajectory) => regression.observe(model, trajectory)),
    decide({ ridges }): Proposal {
      const { fitted, variance } = ridges[0];
      const width = beta ?? regression.radius(ridges[0], 0, 0, sigma, delta);
      scores.set(regression.widen(fitted, variance, width));
      return { policy: policies[argmax(scores, problem.open[0])], scores };
    },
  };
}

function onContexts(
  { problem, delta }: Setting,
  { beta, lambda = 1, model: kind }: LinUcbOptions,
): Logic<ContextModel, number, Proposal> {
  const regression = new ContextRegression(problem, lambda, "lin-ucb", kind);
  const constant = beta ?? (regression.design.byArm ? undefined : 1);
  const { open: [open] } = problem;
  const policies = armPolicies(problem);
  const scores = new Float64Array(problem.actions);
  return {
    plain: true,
    initial: () => regression.initial(),
    evolve: (model, event) => regression.evolve(model, event),
    decide(model, _episode, _random, context): Proposal {
      for (const arm of open) {
        const width = constant ?? regression.radius(model, regression.modelOf(arm), delta);
        scores[arm] = regression.estimate(model, context, arm, width);
      }
      return { policy: policies[argmax(scores, open)], scores };
    },
  };
}
