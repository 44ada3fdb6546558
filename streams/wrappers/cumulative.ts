import type { Candidate, Logic } from "../agent/logic.ts";
import type { Decision, WrapperSetting } from "../agent/wrapper.ts";
import type { AgentEvent, LowerBound } from "../events/events.ts";
import type { Policy } from "../model/policy.ts";
import type { Account } from "./account.ts";
import { type CumulativeOptions, Ledger } from "./ledger.ts";

/** The state of a wrapper that guards a running total. */
export interface Books {
  readonly ledger: Ledger;
  readonly account: Account;
}

/** The names of the bounds to announce; a number that no bound gave is not announced. */
export interface Sources {
  readonly past?: string;
  readonly candidate?: string;
}

/**
 * The test that all these wrappers share: play the candidate iff `past + low + n0·V0 ≥ t·F`
 * (Yang et al., Eq. 3 and 7). They differ in the account that supplies `past` and `low`.
 */
export function cumulativeLogic(
  setting: WrapperSetting,
  options: CumulativeOptions,
  open: (ledger: Ledger) => Account,
  sources: Sources,
): Logic<Books, Candidate, Decision> {
  return {
    initial(): Books {
      const ledger = new Ledger(setting, options.estimateBaseline);
      return { ledger, account: open(ledger) };
    },
    evolve(books: Books, event: AgentEvent): Books {
      books.ledger.evolve(event);
      books.account.evolve(event);
      return books;
    },
    decide({ ledger, account }: Books, { policy, episode }: Candidate): Decision {
      const free = ledger.isBaseline(policy);
      const { baselineEpisodes } = ledger;
      // The baseline is what a veto would play, so it needs no test.
      const owed = ledger.need(episode);
      const { past, low, refreshed } = account.quote(policy, episode, free ? -Infinity : owed);
      const have = past + low;
      const need = free ? Math.min(owed, have) : owed;
      const bounds: LowerBound[] = ledger.bounds;
      if (sources.past) bounds.push({ bound: sources.past, of: "past", lcb: past });
      if (sources.candidate) bounds.push({ bound: sources.candidate, of: "candidate", lcb: low });
      const chosen: Policy = have >= need ? policy : setting.baseline;
      const compared = { have, need, past, low, baselineEpisodes, refreshed };
      return { policy: chosen, compared, bounds };
    },
  };
}
