import { defineWrapper, type Wrapper } from "../agent/wrapper.ts";
import type { AgentEvent } from "../events/events.ts";
import type { FloorOptions } from "../model/floor.ts";
import { returnOf } from "../model/problem.ts";
import type { Account } from "./account.ts";
import { cumulativeLogic } from "./cumulative.ts";
import type { Ledger } from "./ledger.ts";

/**
 * After GenCB (Du et al. 2021): LCBCE's test, with the rewards received in place of a bound.
 * Luck counts as value, so it keeps neither the cumulative nor the per-episode constraint.
 */
export function genCb({ alpha, floor }: FloorOptions = {}): Wrapper {
  return defineWrapper({
    name: "gen-cb",
    guards: null,
    vetoOnly: true,
    reserves: true,
    readsContext: "baselineValue",
    bounds: [],
    alpha,
    floor,
    create: (setting) =>
      cumulativeLogic(
        setting,
        {},
        () => realised(setting.problem.returnRange[0]),
        {},
      ),
  });
}

function realised(least: number): Account<{ past: number }> {
  return {
    plain: true,
    initial: () => ({ past: 0 }),
    evolve(state: { past: number }, event: AgentEvent, { exploring }: Ledger): void {
      if (event.type === "EpisodeCompleted" && exploring) state.past += returnOf(event);
    },
    quote: ({ past }) => ({ past, low: least, refreshed: 0 }),
  };
}
