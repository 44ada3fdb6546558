import type { TotalBound, TotalLogic } from "../../streams/agent/bound.ts";
import { builtIn } from "../../streams/agent/isolation.ts";
import { onTrajectory, type Setting } from "../../streams/agent/logic.ts";
import { knows } from "../../streams/agent/setting.ts";
import { bet, type Bets, noBets } from "../../streams/model/betting.ts";
import { InputError } from "../../streams/model/errors.ts";
import { spanOf } from "../../streams/model/problem.ts";
import { checkedReturn } from "./in_range.ts";

/**
 * Bounds the past total from the returns alone, by betting on them. It makes no use of the greatest
 * return, so it is far tighter than `returnsBound` where large returns are rare, as revenue is.
 */
export function bettingBound(): TotalBound {
  return builtIn({
    name: "betting",
    of: "total",
    readsContext: true,
    sampled: true,
    create(setting): TotalLogic<Bets> {
      const { problem, delta } = setting;
      if (problem.noise > 0) {
        throw new InputError(
          "the betting bound needs a least return, and Gaussian noise has none; use the returns bound",
        );
      }
      const [least] = problem.returnRange;
      const scale = scaleOf(setting);
      return {
        plain: true,
        carryOver: (saved) => saved,
        initial: () => noBets(scale, delta),
        evolve: onTrajectory((bets, trajectory) =>
          bet(bets, checkedReturn(problem, trajectory) - least, 0)
        ),
        lower: ({ count, lower }) => count * least + Math.max(0, lower),
      };
    },
  });
}

/** About how far a return stands above the least. A poor guess costs tightness, never safety. */
function scaleOf(setting: Setting): number {
  const { returnRange } = setting.problem;
  const [least] = returnRange;
  const typical = setting.typicalValue ??
    (knows(setting, "baselineValue") ? setting.baselineValue : least);
  return typical > least ? typical - least : spanOf(returnRange) || 1;
}
