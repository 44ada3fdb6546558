import type { PolicyBound, PolicyLogic } from "../../streams/agent/bound.ts";
import { builtIn } from "../../streams/agent/isolation.ts";
import type { Setting } from "../../streams/agent/logic.ts";
import { demand } from "../../streams/model/errors.ts";
import { rewardDeviation } from "../../streams/model/problem.ts";
import {
  fitting,
  leastLeft,
  type LinearModel,
  LinearRegression,
  theoryWidth,
} from "../math/linear_model.ts";
import { backwardPass, type LowerQ } from "./backward.ts";
import { contextualLinear } from "./contextual.ts";
import { checking } from "./in_range.ts";
import { sampledLcbV } from "./sampled.ts";

/** Options of {@linkcode linearBound}. */
export interface LinearBoundOptions {
  /** A constant width, or `theory` for the episode-wise paper's β and λ. It makes the run `tuned`. */
  readonly beta?: number | "theory";
  /** The ridge λ: 0.01 by default, or the paper's 1 with a constant `beta`. */
  readonly lambda?: number;
}

/** The default λ of a certified width, whose bias term grows with √λ. */
export const SMALL_LAMBDA = 0.01;

/** LCB-V: bounds any policy of a linear bandit or MDP, by default with a certified width. */
export function linearBound({ beta, lambda }: LinearBoundOptions = {}): PolicyBound {
  demand(beta === undefined || beta === "theory" || beta >= 0, "beta", beta, "0 or more");
  const ridge = lambda ?? (beta === undefined ? SMALL_LAMBDA : 1);
  return builtIn({
    name: "linear",
    of: "policy",
    lambda: beta === "theory" ? lambda : ridge,
    readsContext: true,
    sampled: true,
    ...beta === undefined
      ? { assumes: "linear" }
      : beta === "theory"
      ? { tuned: "its width is the paper's, whose proof leaves a constant unnamed" }
      : { tuned: `its width beta = ${beta} is hand-set` },
    create(setting): PolicyLogic {
      const { contexts, sampled } = setting.problem;
      const width = beta === "theory" ? theoryWidth(setting) : { beta, lambda: ridge };
      const logicOf = sampled ? sampledLcbV : contexts ? contextualLinear : lcbV;
      return logicOf(setting, lambda ?? width.lambda, width.beta);
    },
  });
}

function lcbV(
  { problem, delta }: Setting,
  lambda: number,
  beta: number | undefined,
): PolicyLogic<LinearModel> {
  const regression = new LinearRegression(problem, lambda, "the linear bound");
  return {
    ...checking(problem, fitting(regression)),
    ...backwardPass(problem, linearLowerQ(regression, beta, delta), regression.scale),
  };
}

/** Q = max(w·φ − β·‖φ‖, the least that is left), clipped before the policy averages it. */
export function linearLowerQ(
  regression: LinearRegression,
  beta: number | undefined,
  delta: number,
): LowerQ<LinearModel> {
  const { problem } = regression;
  return (model, step, later, least, most) => {
    const ridge = model.ridges[step];
    const width = beta ??
      regression.radius(
        ridge,
        most - least,
        Math.max(most, -least),
        rewardDeviation(problem),
        delta,
      );
    const weights = regression.weights(model, step, later);
    const floor = leastLeft(problem, step);
    return (state, action) =>
      Math.max(
        floor,
        regression.estimate(ridge, state * problem.actions + action, weights, -width),
      );
  };
}
