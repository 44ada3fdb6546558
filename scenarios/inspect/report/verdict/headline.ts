import { leastBy, meanOf } from "../../../../actors/math/estimates.ts";
import type { RunResult } from "../../results/result.ts";
import { type AgentStatistics, differenceOf } from "../../results/statistics.ts";
import { number, percent, range } from "../../../support/text/numbers.ts";
import { capitalised, sentences, settingsLabel } from "../../../support/text/phrases.ts";
import { some } from "../../../support/text/words.ts";
import { haltOf, harmOf } from "./harm.ts";
import { portfolioOutcome } from "./portfolio.ts";
import { falls, type Safety, safetyOf } from "./safety.ts";
import {
  type Change,
  changeOf,
  cost,
  costOf,
  episodes,
  type Gain,
  gained,
  gainOf,
  isDoubtful,
  isFromNoise,
  named,
  rewards,
  theUnguarded,
  type Wording,
} from "./wording.ts";

/** One agent's runs, and their statistics under each setting. */
export interface Entrant {
  readonly runs: RunResult[];
  readonly rows: readonly AgentStatistics[];
}

/** One of the three questions, with a few words in reply and a line to back them. */
export interface Answer {
  readonly question: string;
  readonly reply: string;
  readonly detail: string;
  readonly tone: "good" | "bad" | "plain";
}

/** What a reader who reads nothing else should know, of the one agent that matters most. */
export interface Headline {
  readonly agent: string;
  readonly text: string;
  readonly answers: readonly Answer[];
}

/** Speaks of a broken guarantee if there is one, and else of the safest agent that gains most. */
export function headlineOf(entrants: readonly Entrant[], words: Wording): Headline {
  const judged = entrants.map((entrant) => ({ ...entrant, safety: safetyOf(entrant.runs) }));
  const { rank } = leastBy(judged, ({ safety }) => safety.rank).safety;
  const peers = judged.filter(({ safety }) => safety.rank === rank);
  const { runs, rows, safety } = leastBy(
    peers,
    ({ rows }) => -meanOf(rows.map((r) => r.gain.mean)),
  );
  const [{ agent }] = rows;
  const others = peers.map(({ rows }) => rows[0].agent).filter((name) => name !== agent);
  const guarded = runs.some(({ header }) => header.wrappers.length > 0);
  const harm = harmOf(runs);
  const safe = `${named(agent)} ${safety.clause}${
    harm ? `, ${safety.isUnsafe ? "and" : "but"} ${harm.clause}` : ""
  }`;
  const opening = safety.lead + safe;
  const halt = haltOf(runs);
  const isClose = rows.length === 1 && peers.some((other) => {
    const gap = other.runs !== runs && differenceOf(runs, other.runs);
    return gap && isDoubtful(gap.regret);
  });
  const ends = endsOf(rows);
  const control = entrants.find((other) => other.rows[0].agent === rows[0].priceOfSafety?.versus);
  return {
    agent,
    text: sentences(
      ends.length > 1
        ? `${opening}. ${acrossSettings(ends, words, guarded)}`
        : rows[0].portfolio
        ? `${opening}; over all of them it ${portfolioOutcome(rows[0], control?.rows[0], words)}`
        : `${opening}; ${span(rows[0], words)} it ${outcome(rows[0], words, guarded)}.`,
      halt,
      others.length > 0 &&
        (safety.broken
          ? `A certified guarantee also failed for ${some(others.map(named))}.`
          : `Of the ${number(peers.length)} ${safety.peers}, it did best${
            isClose ? ", though its lead may be chance" : ""
          }.`),
    ),
    answers: [
      safeAnswer(safety, sentences(`${safe}.`, halt), control),
      gainAnswer(ends, words),
      costAnswer(rows, words, guarded),
    ],
  };
}

/** The settings under which an agent's gain, or another change, was least and most; or its only one. */
export function endsOf(
  rows: readonly AgentStatistics[],
  of: (row: AgentStatistics) => Change = (row) => changeOf(row.gain, row),
): AgentStatistics[] {
  // Shares, where there are any, since a sweep may change the length of a run or its rewards.
  const key = rows.every((row) => of(row).share !== null) ? "share" : "mean";
  const sorted = rows.toSorted((a, b) => of(a)[key]! - of(b)[key]!);
  return [...new Set([sorted[0], sorted.at(-1)!])];
}

function span(row: AgentStatistics, words: Wording): string {
  return `${row.runs > 1 ? "on average, " : ""}across ${episodes(row.episodes, words)}`;
}

function outcome(row: AgentStatistics, words: Wording, guarded: boolean): string {
  return gained(gainOf(row), words) + (guarded ? `, and ${cost(row, words)}` : "");
}

/** A sentence for each end, so that no gain can be read beside another setting's cost. */
export function acrossSettings(
  ends: readonly AgentStatistics[],
  words: Wording,
  guarded: boolean,
): string {
  const [worst, best] = ends.map((row) => outcome(row, words, guarded));
  const [low, high] = ends.map(({ settings }) => settingsLabel(settings));
  if (worst === best) return `With ${low} as with ${high}, it ${worst}.`;
  return `With ${low}, its worst setting, it ${worst}. With ${high}, its best, it ${best}.`;
}

/** With what the same learner did unguarded, which is what the cost of safety buys. */
function safeAnswer({ reply, tone }: Safety, own: string, control?: Entrant): Answer {
  const without = control &&
    `${capitalised(theUnguarded(control.rows[0].agent))} ${falls(control.runs)}.`;
  const detail = sentences(own, without ?? null);
  return { question: "Is it safe?", reply, detail, tone };
}

function gainAnswer(ends: readonly AgentStatistics[], words: Wording): Answer {
  const gains = ends.map((row) => gainOf(row));
  const signed = (gain: Gain): string =>
    isFromNoise(gain) ? "none shown" : (gain.mean > 0 ? "+" : "") + brief(gain);
  return {
    question: "What does it gain?",
    reply: capitalised([...new Set(gains.map(signed))].join(" to ")),
    detail: ends.length > 1
      ? settingsOf(ends, gains.map(signed))
      : isFromNoise(gains[0])
      ? `The data cannot tell a gain over ${words.baseline} from their own noise.`
      : `Against staying with ${words.baseline}${likely(gains[0], words)}.`,
    tone: gains.some(({ mean }) => mean < 0) ? "bad" : "plain",
  };
}

function costAnswer(rows: readonly AgentStatistics[], words: Wording, guarded: boolean): Answer {
  const answer = { question: "What does safety cost?", tone: "plain" } as const;
  const priced = rows.filter(costOf);
  if (priced.length === 0) {
    const detail = guarded
      ? "That takes a run of the same learner with no wrappers, for as many episodes."
      : "No wrapper guards it. Add one to see what that costs.";
    return { ...answer, reply: "Not measured", detail };
  }
  const ends = endsOf(priced, (row) => costOf(row)!).reverse();
  const costs = ends.map((row) => costOf(row)!);
  const replies = costs.map((price) => price.mean > 0 ? brief(price) : "nothing");
  const versus = theUnguarded(ends[0].priceOfSafety!.versus);
  if (costs[0].mean <= 0) {
    return { ...answer, reply: "Nothing", detail: `It did no worse than ${versus}.` };
  }
  return rows.length > 1
    ? { ...answer, reply: `Up to ${replies[0]}`, detail: settingsOf(ends, replies) }
    : {
      ...answer,
      reply: replies[0],
      detail: `Given up against ${versus}${likely(costs[0], words)}.`,
    };
}

function brief({ mean, share }: Change): string {
  return share === null ? number(mean) : percent(share);
}

function settingsOf(ends: readonly AgentStatistics[], replies: readonly string[]): string {
  const each = ends.map(({ settings }, end) => `${replies[end]} with ${settingsLabel(settings)}`);
  return `${capitalised(each.join(", and "))}.`;
}

function likely(change: Gain, words: Wording): string {
  const { mean, interval } = change;
  const amount = `: ${rewards(number(mean), words)}`;
  if (mean > 0 && change.evidence?.pValue === null) {
    return `${amount}, which may be the data's noise`;
  }
  if (!interval || interval[0] === interval[1]) return amount;
  return `${amount} on average (95% interval ${range(...interval)})` +
    (isDoubtful(change) ? ", so it may be chance" : "");
}
