import type { Share } from "../../../../actors/math/estimates.ts";
import type { Guarantee } from "../../../../streams/events/header.ts";
import { byAgent } from "../../results/groups.ts";
import type { RunResult } from "../../results/result.ts";
import { type AgentStatistics, agentStatistics } from "../../results/statistics.ts";
import { counted, number, percent } from "../../../support/text/numbers.ts";
import { capitalised, inRuns, sentences } from "../../../support/text/phrases.ts";
import { type BestArm, bestArmOf } from "./best_arm.ts";
import { conditionsOf } from "./conditions.ts";
import { castsDoubt, doubted, unfinished } from "./doubts.ts";
import { findingsOf } from "./findings.ts";
import { haltOf, harmOf } from "./harm.ts";
import { acrossSettings, endsOf, type Entrant, type Headline, headlineOf } from "./headline.ts";
import { floorFindings } from "./metrics.ts";
import { noiseOf } from "./noise.ts";
import { liftClause, portfolioRisk } from "./portfolio.ts";
import { promiseOf, unpromised } from "./promises.ts";
import { meaningOf, type Term, termsOf } from "./stakes.ts";
import { type WinnerVerdict, winnerVerdict } from "./winner.ts";
import { cost, gained, gainOf, isFromNoise, rewards, type Wording, wordingOf } from "./wording.ts";

/** What is to be said of one agent, in plain sentences. */
export interface AgentVerdict extends WinnerVerdict {
  /** The labels that its runs have. */
  readonly guarantees: readonly Guarantee[];
  /** Whether a certified guarantee failed in any run. */
  readonly broken: boolean;
  /** Present when a monitor stopped any of its runs. */
  readonly halted?: true;
}

/** What some runs come to, in words. */
export interface Verdict {
  readonly broken: boolean;
  readonly headline: Headline;
  /** Which arm won, where a bandit's arms were compared. */
  readonly bestArm: BestArm | null;
  /** Whether the headline has a warning that must be read before any winner. */
  readonly warnsFirst: boolean;
  /** The warnings about the data, with the gravest first. */
  readonly warnings: readonly string[];
  /** What the headline means by safe, and by its percentages. */
  readonly meaning: string;
  /** What the data's noise leaves of a gain; what was late, what drifted, and what was estimated. */
  readonly conditions: readonly string[];
  readonly terms: readonly Term[];
  readonly agents: readonly AgentVerdict[];
  /** For A/B data, the same for shipping the arm that did best. */
  readonly winner: WinnerVerdict | null;
  readonly caveats: readonly string[];
}

/** The verdict on runs of one setting or of many, given their statistics, and how many were planned. */
export function verdictOf(
  runs: readonly RunResult[],
  rows: readonly AgentStatistics[],
  warnings: readonly string[] = [],
  planned: number = runs.length,
): Verdict {
  const words = wordingOf(runs);
  const rowsOf = Map.groupBy(rows, ({ agent }) => agent);
  const entrants = byAgent(runs).map((own) => ({
    runs: own,
    rows: rowsOf.get(own[0].summary.agent)!,
  }));
  const headline = headlineOf(entrants, words);
  const featured = entrants.find(({ rows }) => rows[0].agent === headline.agent)!;
  const agents = entrants.map((entrant) => agentVerdict(entrant, words));
  const broken = agents.some(({ broken }) => broken);
  return {
    broken,
    bestArm: bestArmOf(entrants.map(({ runs }) => runs), headline.agent, words),
    warnsFirst: broken || runs.length < planned || warnings.some(castsDoubt) ||
      harmOf(featured.runs) !== null,
    headline: doubted(unfinished(headline, runs.length, planned), warnings),
    warnings: warnings.toSorted((a, b) => +castsDoubt(b) - +castsDoubt(a)),
    meaning: meaningOf(featured.runs, featured.rows, words),
    conditions: [noiseOf(featured.rows, words) || [], conditionsOf(runs, words)].flat(),
    terms: termsOf(runs, words),
    agents,
    winner: winnerVerdict(runs, rows, words),
    caveats: caveats(runs, rows),
  };
}

function agentVerdict({ runs, rows }: Entrant, words: Wording): AgentVerdict {
  const all = agentStatistics(runs);
  const guarded = runs.some(({ header }) => header.wrappers.length > 0);
  const labelled = (["certified", "tuned", "none"] as const)
    .map((label) => runs.filter(({ summary }) => summary.guarantee === label))
    // A sweep may change the wrapper, and with it the constraints that are promised.
    .flatMap((some) => [...Map.groupBy(some, ({ summary }) => summary.guards.join()).values()])
    .map((some) => ({ some, found: agentStatistics(some) }));
  const [halt, harm] = [haltOf(runs), harmOf(runs)];
  return {
    agent: all.agent,
    guarantees: [...new Set(labelled.map(({ found }) => found.guarantee))],
    broken: labelled.some(({ found }) => found.guarantee === "certified" && found.broken?.count),
    ...halt && { halted: true },
    gain: sentences(
      halt,
      rows.length === 1
        ? sentences(gainText(rows[0], words), ...findingsOf(runs, words))
        : acrossSettings(endsOf(rows), words, guarded),
    ),
    risk: rows.length === 1 && all.portfolio
      ? portfolioRisk(all.portfolio)
      : riskOf(all, rows.length === 1, words),
    floor: sentences(
      ...labelled.map(({ some, found }) =>
        sentences(
          labelled.length > 1 && `In ${number(some.length)} of ${number(runs.length)} runs:`,
          promiseOf(some, found),
          unpromised(some, found),
        )
      ),
      harm && `It ${harm.clause}.`,
      floorFindings(all, "It"),
    ),
  };
}

function gainText(row: AgentStatistics, words: Wording): string {
  const { paidOff, runs, priceOfSafety } = row;
  const from = paidOff.median &&
    `Exploring has paid for itself from episode ${number(paidOff.median)}`;
  const paid = paidOff.runs === 0
    ? "Exploring never paid for itself."
    : !from
    ? `Exploring paid for itself in only ${paidOff.runs} of ${runs} runs.`
    : runs === 1
    ? `${from}.`
    : `${from} in half the runs, and ` +
      (paidOff.latest
        ? `from episode ${number(paidOff.latest)} in all.`
        : `by the end in ${paidOff.runs} of ${runs}.`);
  return sentences(
    `${capitalised(row.portfolio ? liftClause(row, words) : gained(gainOf(row), words))}.`,
    priceOfSafety && `${capitalised(cost(row, words))}.`,
    !isFromNoise(gainOf(row)) && paid,
  );
}

/** Runs of different settings share their seeds, so only one setting's give a chance. */
function riskOf(
  { behind, worstDrawdown, runs, metrics }: AgentStatistics,
  independent: boolean,
  words: Wording,
): string {
  const ended = runs > 1
    ? `Ended behind the baseline${inRuns(behind)}${independent ? chance(behind) : ""}.`
    : `${behind.count > 0 ? "Ended" : "Did not end"} behind the baseline.`;
  return sentences(
    metrics !== undefined && `On ${words.cost ?? words.reward} alone:`,
    worstDrawdown.value > 0
      ? `In its worst stretch it lost ${
        rewards(number(worstDrawdown.value), words)
      } against the baseline.`
      : "It never lost ground to the baseline.",
    ended,
  );
}

function chance({ interval: [low, high] }: Share): string {
  return ` (a chance of ${percent(low)} to ${percent(high)})`;
}

function caveats(runs: readonly RunResult[], rows: readonly AgentStatistics[]): string[] {
  const cut = (status: string): number => runs.filter((r) => r.summary.status === status).length;
  return [
    rows.every(({ gain }) => gain.interval === null) &&
    (rows[0].portfolio
      ? "Each test was played once. Add --seeds 3 or more to see how much is luck."
      : "One run of each agent says nothing of how much is luck. Add --seeds 20 for intervals and chances."),
    runs.some(({ header }) => header.fitted) &&
    "The model was estimated from data. Every figure and guarantee holds in that model, and is " +
      "only as good as the estimate.",
    cut("halted") > 0 &&
    `A monitor halted ${counted(cut("halted"), "run")}. Totals count only the episodes played.`,
    cut("incomplete") > 0 &&
    `${counted(cut("incomplete"), "run")} stopped early. Totals count only the episodes played.`,
    ...runs[0].curve.floors.slice(1).map(({ episode }) =>
      `This run was forked at episode ${number(episode)}, and the verdict is on all its episodes.`
    ),
  ].filter((caveat) => caveat !== false);
}
