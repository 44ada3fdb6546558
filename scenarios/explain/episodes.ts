import type {
  ConstraintViolated,
  EpisodeCompleted,
  EpisodeScored,
  LCBComputed,
  MixtureChosen,
  PolicyCommitted,
  RunEvent,
} from "../../streams/events/events.ts";
import { floorAt, isBelow, roundingIn } from "../../streams/model/floor.ts";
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
  /** The totals by which V0, its size and V* have stood above the header's, where they vary. */
  readonly drift: { readonly value: number; readonly size: number; readonly optimum: number };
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
  let drift = { value: 0, size: 0, optimum: 0 };
  let [baselinePlays, vetoes] = [0, 0];
  let header: HeaderEvent, baseline: MarkovPolicy, proposed: Policy;
  let bounds: LCBComputed[], choices: MixtureChosen[], violations: ConstraintViolated[];
  let committed: PolicyCommitted, played: EpisodeCompleted, scored: EpisodeScored;

  function close(episode: number): Episode {
    const { baselineValue = header.baselineValue, optimalValue = header.optimalValue } = scored;
    gain.add(scored.value - baselineValue);
    drawnGain.add(scored.drawnValue - baselineValue);
    drift = {
      value: drift.value + (baselineValue - header.baselineValue),
      size: drift.size + (Math.abs(baselineValue) - Math.abs(header.baselineValue)),
      optimum: drift.optimum + (optimalValue - header.optimalValue),
    };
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
      drift,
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

/** The floor in an episode. The run's own follows a baseline whose value varies. */
export function floorIn({ header, scored }: Episode, floor: number = header.floor): number {
  return floor === header.floor ? floorAt(header, scored) : floor;
}

/** How far total value, with any allowance, stands above a floor's total after an episode. */
export function slackOf(at: Episode, floor: number = at.header.floor): number {
  const { episode, header: { baselineValue, alpha, allowance = 0 }, gain, drift } = at;
  const follows = alpha !== undefined && floor === at.header.floor;
  const moved = follows ? alpha * drift.size : drift.value;
  return gain + episode * (baselineValue - floor) + moved + allowance;
}

/** Whether a slack summed over the run so far is negative by more than rounding explains. */
export function inDebt({ episode, header }: Episode, slack: number): boolean {
  return slack < -episode * roundingIn(header);
}

/** Whether a value of this episode is under a floor by more than rounding explains. */
export function isUnder(at: Episode, value: number, floor: number): boolean {
  return isBelow(value + (at.header.rounding ?? 0), floorIn(at, floor));
}
