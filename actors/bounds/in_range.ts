import { InputError } from "../../streams/model/errors.ts";
import {
  type Problem,
  type Range,
  returnOf,
  type Trajectory,
} from "../../streams/model/problem.ts";

/** How far rounding may carry a number out of its range, as a share of the rewards summed. */
const ROUNDING = 1e-9;

/** Refuses rewards that the problem rules out: a bound that took them in would be wrong. */
export function demandRewards(problem: Problem, { rewards }: Trajectory): void {
  for (let step = 0; step < rewards.length; step++) {
    if (!fits(problem, rewards[step], problem.rewardRange, 1)) {
      throw refusal("reward", rewards[step], problem.rewardRange);
    }
  }
}

/** A trajectory's return, refused if the problem rules it out, or one of its rewards. */
export function checkedReturn(problem: Problem, trajectory: Trajectory): number {
  demandRewards(problem, trajectory);
  const total = returnOf(trajectory);
  if (fits(problem, total, problem.returnRange, problem.horizon)) return total;
  throw refusal("return", total, problem.returnRange);
}

function fits(
  { noise, rewardRange }: Problem,
  value: number,
  range: Range,
  terms: number,
): boolean {
  if (!Number.isFinite(value)) return false;
  if (noise > 0) return true;
  const margin = ROUNDING * terms * Math.max(-rewardRange[0], rewardRange[1]);
  return value >= range[0] - margin && value <= range[1] + margin;
}

function refusal(what: "reward" | "return", value: number, range: Range): InputError {
  return new InputError(
    `a bound was given a ${what} of ${value}` +
      (Number.isFinite(value)
        ? `, and holds only for ${what}s in [${
          range.join(", ")
        }]; check the units, or widen ${what}Range`
        : `; it must be a finite number`),
  );
}
