import type { PolicyBound } from "../../streams/agent/bound.ts";
import { isBandit, type Problem } from "../../streams/model/problem.ts";
import { armsBound } from "./arms.ts";
import { linearBound } from "./linear.ts";
import { tabularBound } from "./tabular.ts";

/** The certified bound on policies that suits a problem. */
export function modelBoundFor(problem: Problem): PolicyBound {
  return problem.features || problem.contexts || problem.sampled
    ? linearBound()
    : isBandit(problem)
    ? armsBound()
    : tabularBound();
}
