import type { TotalBound, TotalLogic } from "../../streams/agent/bound.ts";
import { builtIn } from "../../streams/agent/isolation.ts";
import { onTrajectory } from "../../streams/agent/logic.ts";
import type { AgentEvent } from "../../streams/events/events.ts";
import { isBandit, type Problem, rewardDeviation, spanOf } from "../../streams/model/problem.ts";
import {
  addSample,
  emptyTally,
  type Inequality,
  lowerSum,
  type SampleModel,
  subGaussianWidth,
  type Tally,
  upperSum,
} from "../math/concentration.ts";
import { checkedReturn } from "./in_range.ts";

/** Options of {@linkcode returnsBound}. */
export interface ReturnsBoundOptions {
  /** For rewards without Gaussian noise: one inequality, or by default the better of the two. */
  readonly inequality?: "best" | "bernoulli" | "bernstein";
  /**
   * For a bandit with Gaussian noise: `worst`, the default, allows every episode the variance of
   * any mixture of arms; `own` allows an episode that plays one arm only that arm's.
   */
  readonly variance?: "worst" | "own";
}

/** Bounds the past total from the returns alone: any problem, any learner, O(1) an episode. */
export function returnsBound(options: ReturnsBoundOptions = {}): TotalBound {
  const { inequality = "best", variance = "worst" } = options;
  return builtIn({
    name: "returns",
    of: "total",
    readsContext: true,
    sampled: true,
    create({ problem, delta }): TotalLogic {
      const samples = returnSamples(problem, delta, inequality);
      const adds = variance === "own" && problem.noise > 0 && isBandit(problem);
      return adds ? ownVariances(problem, samples) : tallied(problem, samples);
    },
  });
}

function tallied(problem: Problem, samples: SampleModel): TotalLogic<Tally> {
  return {
    plain: true,
    carryOver: (saved) => saved,
    initial: emptyTally,
    evolve: onTrajectory((tally, trajectory) =>
      addSample(tally, samples, checkedReturn(problem, trajectory))
    ),
    lower: (tally) => lowerSum(tally, samples),
    upper: (tally) => upperSum(tally, samples),
  };
}

interface NoisyReturns {
  count: number;
  sum: number;
  variance: number;
  /** The last episode whose policy was one arm. */
  oneArm: number;
}

/** The policy is committed before its return is drawn, so its variance is known in time. */
function ownVariances(problem: Problem, samples: SampleModel): TotalLogic<NoisyReturns> {
  const { range: [least, most], sigma, delta } = samples;
  const ofOneArm = rewardDeviation(problem) ** 2;
  // The width holds for any σs that are each known before their sample, here in units of one arm's.
  const width = (variance: number): number =>
    subGaussianWidth(variance / ofOneArm, Math.sqrt(ofOneArm), delta);
  return {
    plain: true,
    carryOver: (saved) => saved,
    initial: () => ({ count: 0, sum: 0, variance: 0, oneArm: -1 }),
    evolve(returns: NoisyReturns, event: AgentEvent): NoisyReturns {
      if (event.type === "PolicyCommitted") {
        returns.oneArm = event.policy.kind === "deterministic" ? event.episode : -1;
      } else if (event.type === "EpisodeCompleted") {
        returns.sum += checkedReturn(problem, event);
        returns.variance += event.episode === returns.oneArm ? ofOneArm : sigma ** 2;
        returns.count++;
      }
      return returns;
    },
    lower: ({ count, sum, variance }) => Math.max(count * least, sum - width(variance)),
    upper: ({ count, sum, variance }) => Math.min(count * most, sum + width(variance)),
  };
}

function returnSamples(problem: Problem, delta: number, inequality: Inequality): SampleModel {
  const { noise, horizon, returnRange: range } = problem;
  // A return strays from its policy's value by the noise and also by the path that it takes.
  const sigma = noise > 0 ? Math.hypot(noise * Math.sqrt(horizon), spanOf(range) / 2) : 0;
  return { range, sigma, delta, inequality };
}

/** The model of the rewards of one fixed state and action. */
export function rewardSamples(problem: Problem, delta: number): SampleModel {
  const sigma = problem.noise > 0 ? rewardDeviation(problem) : 0;
  return { range: problem.rewardRange, sigma, delta, inequality: "best" };
}
