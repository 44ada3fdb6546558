import { leastBy, type Share } from "../../actors/math/estimates.ts";
import type { Guarantee } from "../../streams/events/header.ts";
import type { Summary } from "../../streams/events/summary.ts";
import { byAgent } from "../results/groups.ts";
import type { RunResult } from "../results/result.ts";
import { type AgentStatistics, agentStatistics } from "../results/statistics.ts";
import { spread } from "../text/figures.ts";
import { counted, digitsFor, number, percent } from "../text/numbers.ts";
import { gains, inRuns, listed, sentences, settingsLabel } from "../text/phrases.ts";
import { promiseOf, unpromised, watchedInFull } from "./promises.ts";
import { shipping, type WinnerVerdict, winnerVerdict } from "./winner.ts";

/** What is to be said of one agent, in plain sentences. */
export interface AgentVerdict {
  readonly agent: string;
  /** The labels that its runs have. */
  readonly guarantees: readonly Guarantee[];
  /** Whether a certified guarantee failed in any run. */
  readonly broken: boolean;
  readonly gain: string;
  readonly risk: string;
  readonly floor: string;
}

/** What some runs come to, in words. */
export interface Verdict {
  readonly broken: boolean;
  readonly headline: string;
  readonly stakes: string;
  readonly agents: readonly AgentVerdict[];
  /** For A/B data, the same for shipping the arm that did best. */
  readonly winner: WinnerVerdict | null;
  readonly caveats: readonly string[];
}

/** The verdict on runs of one setting or of many, given their statistics. */
export function verdictOf(runs: readonly RunResult[], rows: readonly AgentStatistics[]): Verdict {
  const agents = byAgent(runs).map((own) =>
    agentVerdict(own, rows.filter(({ agent }) => agent === own[0].summary.agent))
  );
  return {
    broken: agents.some(({ broken }) => broken),
    headline: sentences(headline(runs, agents, rows), shipping(rows)),
    stakes: stakes(runs),
    agents,
    winner: winnerVerdict(runs, rows),
    caveats: caveats(runs, rows),
  };
}

function headline(
  runs: readonly RunResult[],
  agents: readonly AgentVerdict[],
  rows: readonly AgentStatistics[],
): string {
  const broken = agents.filter(({ broken }) => broken).map(({ agent }) => agent);
  if (broken.length > 0) return `A certified guarantee failed for ${listed(broken)}.`;
  if (agents.every(({ guarantees }) => !guarantees.includes("certified"))) {
    return "No run here has a certified guarantee.";
  }
  const watched = rows.filter(({ guarantees, broken }) => guarantees.certified > 0 && broken);
  if (watched.length === 0) return "No monitor watched the certified guarantees.";
  const held = runs.some((run) => run.summary.guarantee === "certified" && !watchedInFull(run))
    ? "Every certified guarantee held, as far as the monitors watched it."
    : "Every certified guarantee held.";
  const certified = watched.filter(({ guarantee }) => guarantee === "certified");
  if (rows.length > agents.length || certified.length === 0) return held;
  const best = leastBy(certified, ({ gain }) => -gain.mean);
  const average = best.runs > 1 ? " on average" : "";
  if (best.gain.mean <= 0) return `${held} No certified agent beat the baseline${average}.`;
  const gain = `${number(best.gain.mean)} over the baseline${average}`;
  return certified.length > 1
    ? `${held} Of the certified agents, ${best.agent} gains most: ${gain}.`
    : `${held} Exploring with ${best.agent} gains ${gain}.`;
}

function stakes(runs: readonly RunResult[]): string {
  const columns = (["baselineValue", "optimalValue", "floor"] as const)
    .map((key) => runs.map(({ summary }) => summary[key]));
  const digits = digitsFor(columns.map(([first]) => first));
  const [baseline, optimum, floor] = columns.map((values) => spread(values, digits));
  const behaviour = runs.flatMap(({ header }) => header.behaviourValue ?? []);
  return sentences(
    `The baseline is worth ${baseline} an episode, and the best policy ${optimum}.`,
    `The floor is ${floor}.`,
    behaviour.length > 0 &&
      `The baseline was learned offline, from a policy worth ${spread(behaviour, digits)}.`,
    `Gains are total reward over ${spread(runs.map(({ summary }) => summary.episodes))} episodes.`,
  );
}

function agentVerdict(runs: RunResult[], rows: readonly AgentStatistics[]): AgentVerdict {
  const all = agentStatistics(runs, []);
  const labelled = (["certified", "tuned", "none"] as const)
    .map((label) => runs.filter(({ summary }) => summary.guarantee === label))
    // A sweep may change the wrapper, and with it the constraints that are promised.
    .flatMap((some) => [...Map.groupBy(some, ({ summary }) => summary.guards.join()).values()])
    .map((some) => ({ some, found: agentStatistics(some, []) }));
  return {
    agent: all.agent,
    guarantees: [...new Set(labelled.map(({ found }) => found.guarantee))],
    broken: labelled.some(({ found }) => found.guarantee === "certified" && found.broken?.count),
    gain: rows.length === 1 ? gainOf(rows[0]) : gainOverSettings(rows),
    risk: riskOf(all, rows.length === 1),
    floor: labelled.map(({ some, found }) =>
      sentences(
        labelled.length > 1 && `In ${number(some.length)} of ${number(runs.length)} runs:`,
        promiseOf(some, found),
        unpromised(found.monitors),
      )
    ).join(" "),
  };
}

function gainOf({ gain, paidOff, runs, priceOfSafety: price }: AgentStatistics): string {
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
        ? `from ${number(paidOff.latest)} in all.`
        : `never in ${runs - paidOff.runs}.`);
  return sentences(
    gains(gain),
    paid,
    price &&
      (price.regret.mean >= 0
        ? `Safety costs ${number(price.regret.mean)} against the unguarded ${price.versus}.`
        : `It does ${number(-price.regret.mean)} better than the unguarded ${price.versus}.`),
  );
}

function gainOverSettings(rows: readonly AgentStatistics[]): string {
  const [least, most] = [1, -1].map((sign) => leastBy(rows, ({ gain }) => sign * gain.mean));
  const brief = [least, most].every(({ settings }) => settingsLabel(settings).length <= 32);
  const at = ({ gain, settings }: AgentStatistics): string =>
    number(gain.mean) + (brief ? ` (${settingsLabel(settings)})` : "");
  const prices = rows.flatMap(({ priceOfSafety }) => priceOfSafety ?? []);
  return sentences(
    number(least.gain.mean) === number(most.gain.mean)
      ? `${gains({ mean: most.gain.mean, interval: null }).slice(0, -1)}, under every setting.`
      : `Gains from ${at(least)} to ${at(most)} over staying with the baseline${
        brief ? "" : ", by setting"
      }.`,
    prices.length > 0 &&
      `Safety costs ${spread(prices.map(({ regret }) => regret.mean))} against the unguarded ` +
        `${listed([...new Set(prices.map(({ versus }) => versus))])}.`,
  );
}

/** Runs of different settings share their seeds, so only one setting's give a chance. */
function riskOf({ behind, worstDrawdown, runs }: AgentStatistics, independent: boolean): string {
  const ended = runs > 1
    ? `Ended behind the baseline${inRuns(behind)}${independent ? chance(behind) : ""}.`
    : `${behind.count > 0 ? "Ended" : "Did not end"} behind the baseline.`;
  return sentences(
    worstDrawdown.value > 0
      ? `At worst, its gain fell ${number(worstDrawdown.value)} from an earlier peak.`
      : "Its gain never fell.",
    ended,
  );
}

function chance({ interval: [low, high] }: Share): string {
  return ` (a chance of ${percent(low)} to ${percent(high)})`;
}

function caveats(runs: readonly RunResult[], rows: readonly AgentStatistics[]): string[] {
  const cut = (status: string): number => runs.filter((r) => r.summary.status === status).length;
  const distinct = (of: (summary: Summary) => unknown): number =>
    new Set(runs.map(({ summary }) => JSON.stringify(of(summary)))).size;
  const missing = distinct((s) => s.agent) * distinct((s) => s.seed) * distinct((s) => s.settings) -
    runs.length;
  return [
    missing > 0 &&
    `Not every agent has a run for every seed and setting: ${
      number(missing)
    } failed, or were not run.`,
    rows.every(({ runs }) => runs === 1) &&
    "One seed says nothing of the spread. Add --seeds 20 for intervals and chances.",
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
