import type { DeterministicPolicy, StochasticPolicy } from "../../streams/model/policy.ts";
import type { Problem, Trajectory } from "../../streams/model/problem.ts";
import type { Random } from "../../streams/runtime/random.ts";

/**
 * Learns a baseline before the run, from another policy's trajectories. Nothing is assumed of it:
 * its policy is credited with a lower bound that Belay proves from the same trajectories.
 */
export interface OfflineLearner {
  /** The trajectories can be read more than once. Draw from `random` alone, so that runs verify. */
  learn(
    problem: Problem,
    trajectories: Iterable<Trajectory>,
    random: Random,
  ): DeterministicPolicy | StochasticPolicy;
}
