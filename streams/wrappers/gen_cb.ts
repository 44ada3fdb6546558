import { builtInWrapper, type Wrapper } from "../agent/wrapper.ts";
import type { FloorOptions } from "../model/floor.ts";
import { returnOf } from "../model/problem.ts";
import type { Account } from "./account.ts";
import { cumulativeLogic, guardingTotal } from "./cumulative.ts";

/**
 * After GenCB (Du et al. 2021): LCBCE's test, with the rewards received in place of a bound.
 * Luck counts as value, so it keeps neither the cumulative nor the per-episode constraint.
 */
export function genCb({ alpha, floor }: FloorOptions = {}): Wrapper {
  return builtInWrapper({
    ...guardingTotal({ alpha, floor }),
    name: "gen-cb",
    guards: null,
    vetoOnly: true,
    create: (setting) =>
      cumulativeLogic(setting, {}, () => realised(setting.problem.returnRange[0])),
  });
}

function realised(least: number): Account<{ past: number }> {
  return {
    plain: true,
    initial: () => ({ past: 0 }),
    evolve(state, event, { exploring }): void {
      if (event.type === "EpisodeCompleted" && exploring) state.past += returnOf(event);
    },
    quote: ({ past }) => ({ past, low: least, refreshed: 0 }),
  };
}
