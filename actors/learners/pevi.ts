import type {
  DeterministicPolicy,
  MarkovPolicy,
  SampledPolicy,
} from "../../streams/model/policy.ts";
import { type Problem, spanOf, type Trajectory } from "../../streams/model/problem.ts";
import {
  leastLeft,
  type LinearModel,
  LinearRegression,
  theoryDimension,
} from "../math/linear_model.ts";
import { SampledRegression } from "../math/sampled_model.ts";
import { GreedyPlanner, type StepQ } from "./greedy.ts";
import { linearQ } from "./lsvi_ucb.ts";
import type { OfflineLearner } from "./offline_learner.ts";
import { addVisits, noVisits, remainingRange, sparseQ } from "./visits.ts";

/** How pessimistic PEVI is. This shapes the policy that it learns, never the guarantee. */
export interface PeviOptions {
  /**
   * The penalty's width: times ‖φ‖ (1 by default), or the remaining range over √n (0.3). `theory` is
   * the episode-wise paper's β₁, and by default its λ₁.
   */
  readonly beta?: number | "theory";
  /** The ridge λ of a linear problem; 1 by default. */
  readonly lambda?: number;
}

/** A baseline that PEVI learns before the run, from another policy's trajectories. */
export interface OfflineBaseline extends PeviOptions {
  /** Tells it apart from a policy. */
  readonly kind: "pevi";
  /** The policy that gathered the data. Its value sets the floor. */
  readonly behaviour: MarkovPolicy;
  /** How many trajectories to simulate; or your own, which leave the run uncertified. */
  readonly trajectories: number | Iterable<Trajectory>;
  /** Learns in PEVI's place. */
  readonly learner?: OfflineLearner;
}

/** Pessimistic value iteration (Jin et al. 2021): the policy whose penalised value is best. */
export function peviPolicy(
  problem: Problem,
  trajectories: Iterable<Trajectory>,
  options: PeviOptions,
  delta: number = 0.05,
): DeterministicPolicy | SampledPolicy {
  const width = options.beta === "theory"
    ? peviTheoryWidth(problem, trajectories, delta)
    : { beta: options.beta, lambda: 1 };
  const [beta, lambda] = [width.beta, options.lambda ?? width.lambda];
  if (problem.sampled) {
    const regression = new SampledRegression(problem, lambda, "pevi");
    const model = regression.initial();
    for (const trajectory of trajectories) regression.observe(model, trajectory);
    return regression.plan(
      model,
      (step) => ({ beta: -(beta ?? 1), least: leastLeft(problem, step) }),
    );
  }
  const planner = new GreedyPlanner(problem);
  if (problem.features) {
    const regression = new LinearRegression(problem, lambda, "pevi");
    const model = regression.initial();
    for (const trajectory of trajectories) regression.observe(model, trajectory);
    return planner.plan(pessimisticQ(regression, model, beta ?? 1));
  }
  const table = noVisits(problem);
  // An action that the data never took is the last resort.
  table.meanReward.fill(-Infinity);
  for (const trajectory of trajectories) addVisits(table, problem, trajectory);
  return planner.plan((step, later, q) => {
    const width = (beta ?? 0.3) * spanOf(remainingRange(problem, step));
    return sparseQ(problem, table, step, later, -width, q);
  }, (step) => remainingRange(problem, step));
}

/** β₁ and λ₁ of the episode-wise paper's Appendix G.1, with N₁ the trajectories given and C_λ = 1. */
export function peviTheoryWidth(
  problem: Problem,
  trajectories: Iterable<Trajectory>,
  delta: number,
): { beta: number; lambda: number } {
  const [d, { horizon }] = [theoryDimension(problem), problem];
  let count = 0;
  for (const _ of trajectories) count++;
  const size = Math.max(count, 1) / delta;
  return {
    beta: 20 * d * horizon * Math.sqrt(Math.log(4 * d * horizon * size)),
    lambda: d * Math.log(2 * size),
  };
}

/** Q = max(w·φ − β·‖φ‖, the least that is left). */
export function pessimisticQ(
  regression: LinearRegression,
  model: LinearModel,
  beta: number,
): StepQ {
  return (step, later) =>
    linearQ(regression, model, step, later, -beta, leastLeft(regression.problem, step), Infinity);
}
