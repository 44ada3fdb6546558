import { type EpisodeCompleted, UNNUMBERED } from "../../../streams/events/events.ts";
import type { ArmServed, AssumptionName, DecisionSettled } from "../../../streams/events/live.ts";
import { pendingOf, type Standing } from "../../../streams/events/live_standing.ts";
import { quote } from "../../text/words.ts";
import type { Waiting } from "../stores/store.ts";
import type { Recorder, State } from "./recorder.ts";
import { contradictions, isWatched, sight } from "./refutation.ts";

const seq = UNNUMBERED;

/** What settling a decision depends on, beside where its experiment stands. */
export type Served = Pick<ArmServed, "action" | "side" | "diverted"> & Pick<Waiting, "report">;

/** The two events that settle the oldest pending decision. */
export function settlementOf(
  standing: Standing,
  { action, side, diverted, report }: Served,
  at: number,
): { readonly settled: DecisionSettled; readonly outcome: EpisodeCompleted } {
  const { baselineArm, pausedAfter, arms, header: { spec } } = standing;
  const episode = standing.settled + 1;
  const reward = report ? report.reward : spec.reward.default;
  const { retired, returnedAfter } = arms[action];
  const spoiled = action !== baselineArm &&
    (diverted || report?.fallback || retired || episode <= Math.max(pausedAfter, returnedAfter));
  const settled: DecisionSettled = {
    seq,
    type: "DecisionSettled",
    episode,
    at,
    action: diverted ? baselineArm : action,
    reward,
    defaulted: !report,
  };
  const outcome: EpisodeCompleted = {
    seq,
    type: "EpisodeCompleted",
    episode,
    states: [0, 0],
    actions: [action],
    rewards: [reward],
    done: false,
    side,
  };
  return { settled, outcome: spoiled ? { ...outcome, spoiled } : outcome };
}

/** Settles an experiment's decisions in order, and records what their rewards have shown. */
export class Settler {
  readonly #state: State;
  readonly #recorder: Recorder;
  readonly #notify: (message: string) => void;
  readonly #watched: boolean;
  /** The decisions made plus those settled, when the ledger was last read. */
  #readAt: number;

  constructor(state: State, recorder: Recorder, notify: (message: string) => void) {
    [this.#state, this.#recorder, this.#notify] = [state, recorder, notify];
    const { standing } = state;
    this.#watched = isWatched(standing);
    this.#readAt = standing.ledger ? standing.decisions + standing.settled : -1;
  }

  mustSettle(at: number): boolean {
    const { standing, backlog: { oldest } } = this.#state;
    return pendingOf(standing) > 0 && (!oldest || this.#isDue(oldest, at));
  }

  settleAtHand(at: number): void {
    const { backlog } = this.#state;
    while (backlog.oldest && this.#isDue(backlog.oldest, at)) this.#settle(backlog.oldest, at);
  }

  #isDue({ report, due }: Waiting, at: number): boolean {
    return report?.final || at - this.#state.standing.downtime >= due;
  }

  #settle(waiting: Waiting, at: number): void {
    const { standing, sightings, live } = this.#state;
    const { settled, outcome } = settlementOf(standing, waiting, at);
    this.#recorder.record(settled);
    this.#recorder.record(outcome);
    if (outcome.spoiled || !this.#watched) return;
    const { action } = waiting;
    if (!sight(sightings, action, settled.reward, standing.header.spec.reward.range)) return;
    for (const found of contradictions(standing, live.agent.wrappers, action, sightings[action])) {
      this.#refute(...found, at);
    }
  }

  /** Records where ramp stands, if it has moved. */
  readLedger(at: number): void {
    const { standing, live: { readLedger, agent } } = this.#state;
    const progress = standing.decisions + standing.settled;
    if (!readLedger || progress === this.#readAt) return;
    this.#readAt = progress;
    const compared = readLedger();
    this.#recorder.record({ seq, type: "LedgerRead", compared });
    const { baselineAtMost: claim = Infinity } = agent.wrappers[0].definition;
    const assumed = compared.baselineAtMost;
    if (assumed <= claim) return;
    const evidence = `the baseline's mean reward has been above baselineAtMost, ${claim}; ` +
      `ramp has since assumed the most that it can be, ${assumed}`;
    this.#refute("baselineAtMost", evidence, at);
  }

  #refute(assumption: AssumptionName, evidence: string, at: number): void {
    const { refuted, settled: episode, header } = this.#state.standing;
    if (assumption in refuted) return;
    this.#recorder.record({ seq, type: "AssumptionRefuted", episode, at, assumption, evidence });
    this.#notify(`${quote(header.experiment)} has lost its guarantee: ${evidence}`);
  }
}
