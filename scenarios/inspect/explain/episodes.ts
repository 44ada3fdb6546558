import type {
  ConstraintViolated,
  EpisodeCompleted,
  EpisodeEnded,
  EpisodeScored,
  LCBComputed,
  MixtureChosen,
  PolicyCommitted,
  RunEvent,
} from "../../../streams/events/events.ts";
import { RunningTotals, type Totals } from "../../../streams/events/totals.ts";
import { baselineIn, type Context } from "../../../streams/model/context.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import { type MarkovPolicy, type Policy, samePolicy } from "../../../streams/model/policy.ts";
import { Sum } from "../../../streams/model/sum.ts";
import { type Past, PastTotals } from "../../simulate/run/past_totals.ts";
import type { HeaderEvent } from "../history/reopen.ts";

/** One episode's events, with what the run had come to. */
export interface Episode {
  readonly episode: number;
  /** The header in force. */
  readonly header: HeaderEvent;
  readonly context: Context | undefined;
  /** What the baseline does in this episode, and what that is worth. */
  readonly baseline: MarkovPolicy;
  readonly baselineValue: number;
  /** Whether the policy committed is that one, whoever chose it. */
  readonly onBaseline: boolean;
  readonly proposed: Policy;
  readonly bounds: readonly LCBComputed[];
  readonly choices: readonly MixtureChosen[];
  readonly committed: PolicyCommitted;
  readonly played: EpisodeCompleted;
  readonly scored: EpisodeScored;
  readonly violations: readonly ConstraintViolated[];
  /** The monitors that could not judge it, and the total of the scores' errors so far. */
  readonly unjudged: readonly string[];
  readonly totalError: number;
  /** The run's totals, this episode included. */
  readonly totals: Totals;
  /** Their gain, with each episodic mixture counted as the side that it drew. */
  readonly drawnGain: number;
  /** The same totals for this episode's segment, if visitors fall into segments. */
  readonly segment: Totals & { readonly name: string } | undefined;
  /** The earlier episodes, and those of them that had settled when this one was decided. */
  readonly earlier: Past;
  readonly settled: Past;
  /** The earlier episodes in which a wrapper put the baseline in place of the proposal. */
  readonly vetoes: number;
  /** If everyone was given the winner before this episode: how many had been played by then. */
  readonly finishedAt: number | undefined;
  /** The first time, if any, that V0 was above what a wrapper took as its limit. */
  readonly overLimit: OverLimit | undefined;
}

interface OverLimit {
  readonly wrapper: string;
  readonly baselineAtMost: number;
  readonly episode: number;
  readonly baselineValue: number;
}

/** Makes a fold of a log's events, which gives each episode at its `EpisodeEnded`. */
export function episodeFold(): (event: RunEvent) => Episode | undefined {
  const [totals, drawnGain, past] = [new RunningTotals(), new Sum(), new PastTotals()];
  const segments: RunningTotals[] = [];
  let [vetoes, totalError] = [0, 0];
  let overLimit: OverLimit | undefined, context: Context | undefined;
  let finishedAt: number | undefined;
  let header: HeaderEvent, usual: MarkovPolicy, proposed: Policy;
  let bounds: LCBComputed[], choices: MixtureChosen[], violations: ConstraintViolated[];
  let committed: PolicyCommitted, played: EpisodeCompleted, scored: EpisodeScored;

  function close({ episode, settled: heardOf, unjudged = [] }: EpisodeEnded): Episode {
    const { baselineValue, segment = 0 } = scored;
    const name = header.segments?.[segment];
    totalError += scored.error;
    totals.add(scored);
    if (name !== undefined) (segments[segment] ??= new RunningTotals()).add(scored);
    drawnGain.add(scored.drawnValue - baselineValue);
    for (const { wrapper, compared: { baselineAtMost } } of choices) {
      if (!isBelow(baselineAtMost ?? Infinity, baselineValue)) continue;
      overLimit ??= { wrapper, baselineAtMost, episode, baselineValue };
    }
    const before = { earlier: past.all, settled: past.settled, vetoes };
    const baseline = baselineIn(context, usual);
    const onBaseline = samePolicy(committed.policy, baseline);
    past.add(scored.value, onBaseline, committed.source === "baseline");
    past.settle(heardOf);
    if (committed.source === "baseline") vetoes++;
    return {
      episode,
      header,
      context,
      baseline,
      baselineValue,
      onBaseline,
      proposed,
      bounds,
      choices,
      committed,
      played,
      scored,
      violations,
      unjudged,
      totalError,
      totals: totals.now,
      drawnGain: drawnGain.value,
      segment: name === undefined ? undefined : { ...segments[segment].now, name },
      finishedAt,
      overLimit,
      ...before,
    };
  }

  return (event) => {
    if (event.type === "EpisodeEnded") return close(event);
    if (event.type === "PolicyProposed") {
      [proposed, bounds, choices, violations] = [event.policy, [], [], []];
      context = event.context;
    } else if (event.type === "LCBComputed") bounds.push(event);
    else if (event.type === "MixtureChosen") choices.push(event);
    else if (event.type === "PolicyCommitted") committed = event;
    else if (event.type === "EpisodeCompleted") played = event;
    else if (event.type === "EpisodeScored") scored = event;
    else if (event.type === "ConstraintViolated") violations.push(event);
    else if (event.type === "RunFinished") finishedAt = event.decisions;
    else if (event.type === "RunForked") header = event;
    else if (event.type === "RunStarted") [header, usual] = [event, event.baseline];
    return undefined;
  };
}
