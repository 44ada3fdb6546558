import type { Fold } from "../../streams/agent/logic.ts";
import { InputError } from "../../streams/model/errors.ts";
import { type Problem, returnOf, type Trajectory } from "../../streams/model/problem.ts";

/** How far rounding may carry a number out of its range, as a share of the rewards summed. */
const ROUNDING = 1e-9;

/** Refuses rewards that the problem rules out: a bound that took them in would be wrong. */
export function demandRewards(problem: Problem, { rewards }: Trajectory): void {
  for (let step = 0; step < rewards.length; step++) demandFit(problem, "reward", rewards[step]);
}

/** The same fold, refusing such rewards. */
export function checking<State>(problem: Problem, fold: Fold<State>): Fold<State> {
  return {
    plain: true,
    initial: () => fold.initial(),
    evolve(state, event): State {
      if (event.type === "EpisodeCompleted") demandRewards(problem, event);
      return fold.evolve(state, event);
    },
  };
}

/** A trajectory's return, refused if the problem rules it out, or one of its rewards. */
export function checkedReturn(problem: Problem, trajectory: Trajectory): number {
  demandRewards(problem, trajectory);
  return demandFit(problem, "return", returnOf(trajectory));
}

function demandFit(problem: Problem, what: "reward" | "return", value: number): number {
  const { noise, rewardRange, returnRange, horizon } = problem;
  const range = what === "reward" ? rewardRange : returnRange;
  const margin = ROUNDING * (what === "reward" ? 1 : horizon) *
    Math.max(-rewardRange[0], rewardRange[1]);
  const isWithin = noise > 0 || (value >= range[0] - margin && value <= range[1] + margin);
  if (Number.isFinite(value) && isWithin) return value;
  const cause = Number.isFinite(value)
    ? `, and holds only for ${what}s in [${
      range.join(", ")
    }]; check the units, or widen ${what}Range`
    : `; it must be a finite number`;
  throw new InputError(`a bound was given a ${what} of ${value}${cause}`);
}
