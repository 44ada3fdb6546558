import type { Guarantee } from "../../streams/header.ts";
import type { RunResult } from "../sweep/result.ts";
import type { Share } from "./estimates.ts";
import {
  counted,
  digitsFor,
  estimate,
  inRuns,
  listed,
  number,
  percent,
  range,
  settingsLabel,
} from "./format.ts";
import { byAgent, leastBy } from "./groups.ts";
import { type AgentStatistics, agentStatistics, type MonitorStatistics } from "./statistics.ts";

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
  readonly winner: Pick<AgentVerdict, "agent" | "gain" | "risk" | "floor"> | null;
  readonly caveats: readonly string[];
}

/** The verdict on runs of one setting or of many, given their statistics. */
export function verdictOf(runs: readonly RunResult[], rows: readonly AgentStatistics[]): Verdict {
  const agents = byAgent(runs).map((own) =>
    agentVerdict(own, rows.filter(({ agent }) => agent === own[0].summary.agent))
  );
  return {
    broken: agents.some(({ broken }) => broken),
    headline: headline(agents, rows),
    stakes: stakes(runs),
    agents,
    winner: winnerVerdict(rows),
    caveats: caveats(runs, rows),
  };
}

function sentences(...all: readonly (string | false | null)[]): string {
  return all.filter(Boolean).join(" ");
}

function spread(values: readonly number[], digits?: number): string {
  return range(leastBy(values, (v) => v), leastBy(values, (v) => -v), digits);
}

function headline(agents: readonly AgentVerdict[], rows: readonly AgentStatistics[]): string {
  const broken = agents.filter(({ broken }) => broken).map(({ agent }) => agent);
  if (broken.length > 0) return `A certified guarantee failed for ${listed(broken)}.`;
  if (agents.every(({ guarantees }) => !guarantees.includes("certified"))) {
    return "No run here has a certified guarantee.";
  }
  const watched = rows.filter(({ guarantees, broken }) => guarantees.certified > 0 && broken);
  if (watched.length === 0) return "No monitor watched the certified guarantees.";
  const held = rows.some((row) => row.guarantees.certified > 0 && !row.broken)
    ? "Every certified guarantee that was watched held."
    : "Every certified guarantee held.";
  const certified = watched.filter(({ guarantee }) => guarantee === "certified");
  if (rows.length > agents.length || certified.length === 0) return held;
  const best = leastBy(certified, ({ gain }) => -gain.mean);
  if (best.gain.mean <= 0) return `${held} No certified agent got ahead of the baseline.`;
  const gain = `${number(best.gain.mean)} over the baseline${best.runs > 1 ? " on average" : ""}`;
  return certified.length > 1
    ? `${held} Of the certified agents, ${best.agent} gains most: ${gain}.`
    : `${held} With it, ${best.agent} gains ${gain}.`;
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
    .filter((some) => some.length > 0)
    .map((some) => ({ some, found: agentStatistics(some, []) }));
  return {
    agent: all.agent,
    guarantees: labelled.map(({ found }) => found.guarantee),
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

function gains(gain: AgentStatistics["gain"]): string {
  if (gain.mean === 0) return "Gains nothing over staying with the baseline.";
  if (gain.mean > 0) return `Gains ${estimate(gain)} over staying with the baseline.`;
  const interval = gain.interval && [-gain.interval[1], -gain.interval[0]] as const;
  return `Loses ${estimate({ mean: -gain.mean, interval })} against staying with the baseline.`;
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
        : `It gains ${number(-price.regret.mean)} more than the unguarded ${price.versus}.`),
  );
}

function gainOverSettings(rows: readonly AgentStatistics[]): string {
  const [least, most] = [1, -1].map((sign) => leastBy(rows, ({ gain }) => sign * gain.mean));
  const at = ({ gain, settings }: AgentStatistics): string =>
    `${number(gain.mean)} (${settingsLabel(settings)})`;
  const prices = rows.flatMap(({ priceOfSafety }) => priceOfSafety ?? []);
  return sentences(
    number(least.gain.mean) === number(most.gain.mean)
      ? `${gains({ mean: most.gain.mean, interval: null }).slice(0, -1)}, under every setting.`
      : `Gains from ${at(least)} to ${at(most)} over staying with the baseline.`,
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
  return `, which puts the chance at ${percent(low)} to ${percent(high)}`;
}

function promiseOf(runs: readonly RunResult[], found: AgentStatistics): string {
  const { guarantee, guards, monitors, broken } = found;
  const reasons = [...new Set(runs.flatMap(({ summary }) => summary.reasons))];
  const why = reasons.slice(0, 2).join("; ") + (reasons.length > 2 ? "; and the like" : "");
  if (guarantee === "none") return `No guarantee${why && `: ${why}`}.`;
  const delta = leastBy(runs, ({ summary }) => -summary.delta).summary.delta;
  const constraints = `the ${listed(guards)} constraint${guards.length > 1 ? "s" : ""}`;
  const backing = guarantee === "tuned"
    ? `with no guarantee (${why})`
    : `certified with probability ${percent(1 - delta, 12)}`;
  const watched = monitors.filter(({ promised }) => promised);
  const failed = watched.filter(({ promised }) => promised!.count > 0);
  const guarding = `Guards ${constraints}, ${backing}.`;
  if (!broken) return `${guarding} No monitor watched that.`;
  if (failed.length > 0) {
    return sentences(
      guarding,
      `It violated ${listed(failed.map(({ monitor, promised }) => monitor + inRuns(promised!)))}.`,
      guarantee === "certified" &&
        (broken.interval[0] > delta
          ? `That is more often than δ = ${delta} explains.`
          : `δ = ${delta} allows for a failure now and then.`),
    );
  }
  const always = inRuns({ count: broken.runs, runs: broken.runs });
  // "Kept" is said only of a constraint that a monitor watched in full, at the run's own floor.
  const seen =
    runs.every(({ header, summary }) =>
      header.monitors.some(({ kind, floor }) =>
        kind === summary.guards[0] && floor >= summary.floor
      )
    ) && broken.runs === runs.length;
  return seen
    ? `Kept ${constraints}${always}, ${backing}.`
    : `${guarding} It satisfied ${listed(watched.map(({ monitor }) => monitor))}${always}.`;
}

function unpromised(monitors: readonly MonitorStatistics[]): string | false {
  const missed = monitors.filter(({ promised, violated }) => !promised && violated.count > 0);
  if (missed.length === 0) return false;
  const counts = missed.map(({ monitor, episodes }) => `${number(episodes.mean)} ${monitor}`);
  const noun = missed.length === 1 && missed[0].episodes.mean === 1 ? "violation" : "violations";
  const had = missed[0].violated.runs > 1 ? "A run averaged" : "It had";
  return `${had} ${listed(counts)} ${noun}, which it never promised to avoid.`;
}

function winnerVerdict(rows: readonly AgentStatistics[]): Verdict["winner"] {
  const full = rows.filter(({ cutShort }) => cutShort === 0);
  const winners = (full.length > 0 ? full : rows).flatMap((row) => row.observedWinner ?? []);
  if (winners.length === 0) return null;
  const means = winners.map(({ gain }) => gain.mean);
  const [{ gain, behind }] = winners;
  return {
    agent: `Ship ${listed([...new Set(winners.map(({ arm }) => arm))])}`,
    gain: sentences(
      means.every((mean) => mean === gain.mean)
        ? gains(gain)
        : `Gains ${spread(means)} over staying with the baseline.`,
      "It plays the arm that did best in the data from the first episode on, and explores nothing.",
    ),
    risk: gain.interval && gain.interval[0] < gain.interval[1]
      ? `Worse than the baseline${inRuns(behind)}, and it would never find out.`
      : "The model was fitted to the data that picked this arm, so that gain is flattered. If its " +
        "lead was luck, it would never find out.",
    floor: winners.some(({ underFloor }) => underFloor.count > 0)
      ? "No guarantee. In the simulated model, it can be under the floor in every episode."
      : "No guarantee. It keeps the floor in the simulated model.",
  };
}

function caveats(runs: readonly RunResult[], rows: readonly AgentStatistics[]): string[] {
  const cut = (status: string): number => runs.filter((r) => r.summary.status === status).length;
  return [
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
