import type {
  ConstraintViolated,
  EpisodeCompleted,
  EpisodeScored,
  LCBComputed,
  MixtureChosen,
  PolicyCommitted,
  RunEvent,
} from "../../streams/events/events.ts";
import { roundingOf } from "../../streams/model/floor.ts";
import type { MarkovPolicy, Policy } from "../../streams/model/policy.ts";
import { Sum } from "../../streams/model/sum.ts";
import type { HeaderEvent } from "../history/scan.ts";

/** One episode's events, with what the run had come to. */
export interface Episode {
  readonly episode: number;
  /** The header in force. */
  readonly header: HeaderEvent;
  readonly baseline: MarkovPolicy;
  readonly proposed: Policy;
  readonly bounds: readonly LCBComputed[];
  readonly choices: readonly MixtureChosen[];
  readonly committed: PolicyCommitted;
  readonly played: EpisodeCompleted;
  readonly scored: EpisodeScored;
  readonly violations: readonly ConstraintViolated[];
  /** Total value above the baseline's, this episode included. */
  readonly gain: number;
  /** The same, with each episodic mixture counted as the side that it drew. */
  readonly drawnGain: number;
  /** The total value of the earlier episodes that were not the baseline's, as ledgers count them. */
  readonly past: number;
  /** The same for a wrapper that goes by `source`, to which only a veto is the baseline's. */
  readonly unvetoed: number;
  /** The earlier episodes that played the baseline, whoever chose it. */
  readonly baselinePlays: number;
  /** Those of them in which a wrapper put it in place of the proposal. */
  readonly vetoes: number;
}

/** Makes a fold of a log's events, which gives each episode at its `EpisodeEnded`. */
export function episodeFold(): (event: RunEvent) => Episode | undefined {
  const [gain, drawnGain, past, unvetoed] = [new Sum(), new Sum(), new Sum(), new Sum()];
  let [baselinePlays, vetoes] = [0, 0];
  let header: HeaderEvent, baseline: MarkovPolicy, proposed: Policy;
  let bounds: LCBComputed[], choices: MixtureChosen[], violations: ConstraintViolated[];
  let committed: PolicyCommitted, played: EpisodeCompleted, scored: EpisodeScored;

  function close(episode: number): Episode {
    gain.add(scored.value - header.baselineValue);
    drawnGain.add(scored.drawnValue - header.baselineValue);
    const earlier = { past: past.value, unvetoed: unvetoed.value, baselinePlays, vetoes };
    // The codec gives the one baseline object for every policy equal to it.
    if (committed.policy !== baseline) past.add(scored.value);
    else baselinePlays++;
    if (committed.source !== "baseline") unvetoed.add(scored.value);
    else vetoes++;
    return {
      episode,
      header,
      baseline,
      proposed,
      bounds,
      choices,
      committed,
      played,
      scored,
      violations,
      gain: gain.value,
      drawnGain: drawnGain.value,
      ...earlier,
    };
  }

  return (event) => {
    if (event.type === "EpisodeEnded") return close(event.episode);
    if (event.type === "PolicyProposed") {
      [proposed, bounds, choices, violations] = [event.policy, [], [], []];
    } else if (event.type === "LCBComputed") bounds.push(event);
    else if (event.type === "MixtureChosen") choices.push(event);
    else if (event.type === "PolicyCommitted") committed = event;
    else if (event.type === "EpisodeCompleted") played = event;
    else if (event.type === "EpisodeScored") scored = event;
    else if (event.type === "ConstraintViolated") violations.push(event);
    else if (event.type === "RunForked") header = event;
    else if (event.type === "RunStarted") [header, baseline] = [event, event.baseline];
    return undefined;
  };
}

/** How far total value stands above a floor's total after an episode. */
export function slackOf({ episode, header, gain }: Episode, floor: number = header.floor): number {
  return gain + episode * (header.baselineValue - floor);
}

/** Whether a slack summed over the run so far is negative by more than rounding explains. */
export function inDebt({ episode, header }: Episode, slack: number): boolean {
  return slack < -episode * roundingOf(header.floor, header.baselineValue);
}
