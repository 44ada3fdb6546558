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
    bounds: [],
    alpha,
    floor,
    create: (setting) =>
      cumulativeLogic(
        setting,
        {},
        (ledger) => realised(ledger, setting.problem.returnRange[0]),
        {},
      ),
  });
}

function realised(ledger: Ledger, least: number): Account {
  let past = 0;
  return {
    evolve(event: AgentEvent): void {
      if (event.type === "EpisodeCompleted" && ledger.exploring) past += returnOf(event);
    },
    quote: () => ({ past, low: least, refreshed: 0 }),
  };
}
