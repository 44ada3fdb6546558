import type {
  PolicyBound,
  PolicyLogic,
  TotalBound,
  TotalLogic,
} from "../../streams/agent/bound.ts";
import { builtIn } from "../../streams/agent/isolation.ts";
import { onTrajectory, type Setting } from "../../streams/agent/logic.ts";
import { expectation, forEachAction, overSides, type Policy } from "../../streams/model/policy.ts";
import { demandBandit, rewardDeviation } from "../../streams/model/problem.ts";
import {
  addSample,
  emptyTally,
  lowerMean,
  subGaussianWidth,
  type Tally,
  wuWidth,
} from "../math/concentration.ts";
import { dot } from "../math/vector.ts";
import { demandRewards } from "./in_range.ts";
import { rewardSamples } from "./returns.ts";

/** Options of the bounds on a bandit's arms. */
export interface ArmsBoundOptions {
  /** Each arm's interval: the `returns` bound, `wu` as in Wu et al. 2016, or that of `ucb`. */
  readonly width?: "returns" | "wu" | "ucb";
}

/** Each arm's rewards, and a lower bound on its mean. */
interface ArmLows {
  readonly lows: Float64Array;
  readonly tallies: readonly Tally[];
}

function armsLogic(
  { problem, delta }: Setting,
  width: Required<ArmsBoundOptions>["width"],
): PolicyLogic<ArmLows> {
  demandBandit(problem, "a bound on arms", "use the tabular or linear bound");
  const { actions: arms, rewardRange: [least] } = problem;
  const sigma = rewardDeviation(problem);
  const samples = rewardSamples(problem, delta / arms);
  function lowOf(tally: Tally): number {
    if (width === "returns") return lowerMean(tally, samples);
    const { sum, count } = tally;
    const radius = width === "wu"
      ? wuWidth(count, sigma, arms, delta)
      : subGaussianWidth(count, sigma, samples.delta) / count;
    return Math.max(least, sum / count - radius);
  }
  return {
    plain: true,
    initial: () => ({
      lows: new Float64Array(arms).fill(least),
      tallies: Array.from({ length: arms }, emptyTally),
    }),
    evolve: onTrajectory(({ lows, tallies }, trajectory) => {
      demandRewards(problem, trajectory);
      const arm = trajectory.actions[0];
      addSample(tallies[arm], samples, trajectory.rewards[0]);
      lows[arm] = lowOf(tallies[arm]);
    }),
    lower: lowerValue,
  };
}

function lowerValue({ lows }: ArmLows, policy: Policy): number {
  return overSides(policy, (side) => expectation(side, 0, 0, (_, arm) => lows[arm]));
}

/** Bounds any policy of a bandit, with one interval for each arm. */
export function armsBound({ width = "returns" }: ArmsBoundOptions = {}): PolicyBound {
  return builtIn({ name: "arms", of: "policy", create: (setting) => armsLogic(setting, width) });
}

interface Pulls {
  readonly arms: ArmLows;
  /** The probability that the summed episodes gave to each arm. */
  readonly weights: Float64Array;
}

/** Bounds the past total by Σ pulls·low over the arms. LCBCE with it is Conservative UCB. */
export function armTotalsBound({ width = "wu" }: ArmsBoundOptions = {}): TotalBound {
  return builtIn({
    name: "arm-totals",
    of: "total",
    model: true,
    create(setting): TotalLogic<Pulls> {
      const { initial, evolve } = armsLogic(setting, width);
      return {
        plain: true,
        initial: () => ({ arms: initial(), weights: new Float64Array(setting.problem.actions) }),
        evolve(pulls, event): Pulls {
          evolve(pulls.arms, event);
          if (event.type === "PolicyCommitted") {
            forEachAction(event.policy, 0, 0, (arm, weight) => pulls.weights[arm] += weight);
          }
          return pulls;
        },
        lower: ({ arms, weights }) => dot(weights, arms.lows),
        lowerWith: ({ arms, weights }, next) => dot(weights, arms.lows) + lowerValue(arms, next),
      };
    },
  });
}
