import {
  type Estimate,
  estimateOf,
  leastBy,
  meanOf,
  type Share,
  shareOf,
} from "../../../actors/math/estimates.ts";
import type { Constraint, Guarantee } from "../../../streams/events/header.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import { isBelow, unrounded } from "../../../streams/model/floor.ts";
import { promisedMonitors } from "./breaks.ts";
import { type Evidence, evidenceOf, withDataNoise } from "./evidence.ts";
import { byAgent, bySetting } from "./groups.ts";
import { type MetricStatistics, metricStatistics } from "./metrics.ts";
import {
  isPortfolio,
  overSeeds,
  type PortfolioStatistics,
  portfolioStatistics,
} from "./portfolio.ts";
import { roundingOver, type RunResult, withoutRounding } from "./result.ts";
import { type SegmentStatistics, segmentStatistics } from "./segments.ts";

/** What one monitor found in an agent's runs. */
export interface MonitorStatistics {
  readonly monitor: string;
  /** The runs with a violation. */
  readonly violated: Share;
  /** Violating episodes in a run. */
  readonly episodes: Estimate;
  /** The violations among the runs whose guarantee covers this monitor; null if none does. */
  readonly promised: Share | null;
}

/** What playing the arm that did best in the data, from the first episode on, would come to. */
export interface WinnerStatistics {
  readonly arm: string;
  /** Total value above the baseline's, over as many episodes as the agent played. */
  readonly gain: Estimate;
  /** The runs in whose model it is worse than the baseline. */
  readonly behind: Share;
  /** The runs in whose model it is under the floor. */
  readonly underFloor: Share;
}

/** The worst that some runs came to, and the run. */
export interface Worst extends Pick<Summary, "seed" | "group"> {
  readonly value: number;
}

/** One agent under one setting, over its seeds. */
export interface AgentStatistics {
  readonly agent: string;
  readonly settings: Summary["settings"];
  readonly runs: number;
  /** Runs that were halted or stopped early. They count in the means as far as they went. */
  readonly cutShort: number;
  /** The mean number of episodes played. */
  readonly episodes: number;
  /** The weakest label among the runs. With a baseline learned offline, it can differ by seed. */
  readonly guarantee: Guarantee;
  /** How many runs have each label. */
  readonly guarantees: Readonly<Record<Guarantee, number>>;
  /** The constraints covered in the runs that have a guarantee. */
  readonly guards: readonly Constraint[];
  readonly delta: number;
  /** V0, V* and F, which differ by seed when environments are resampled. */
  readonly baselineValue: Estimate;
  readonly optimalValue: Estimate;
  readonly floor: Estimate;
  /** What the baseline earns in as many episodes as a run played, which percentages are of. */
  readonly baselineTotal: number;
  readonly regret: Estimate;
  /** In a fitted model, its interval allows for the data's noise. */
  readonly gain: Estimate;
  /** Present when the model was fitted to data. */
  readonly evidence?: Evidence;
  readonly finalValue: Estimate | null;
  /** Vetoes: episodes on which a wrapper put the baseline in place of the learner's proposal. */
  readonly baselineEpisodes: Estimate;
  /** Episodes that played the baseline, whoever chose it; null if a run did not count them. */
  readonly baselinePlays: Estimate | null;
  readonly monitors: readonly MonitorStatistics[];
  /**
   * The share to set beside δ: of the runs whose guarantee covers some monitor, those in which such
   * a monitor found a violation. Null when nothing that was watched was promised.
   */
  readonly broken: Share | null;
  /** The runs that ended behind the baseline. */
  readonly behind: Share;
  /** The least cumulative slack that any run ever had. */
  readonly worstSlack: Worst;
  /** The furthest that any run's gain fell from an earlier peak. */
  readonly worstDrawdown: Worst;
  /**
   * In how many runs exploring paid for itself, and the episodes from which it had done so in half
   * of all runs and in every one; null for never.
   */
  readonly paidOff: {
    readonly runs: number;
    readonly median: number | null;
    readonly latest: number | null;
  };
  /** For a wrapped agent, its regret less that of its learner unguarded; null if that was not run. */
  readonly priceOfSafety: Difference | null;
  /** Null unless the arms were fitted to data. */
  readonly observedWinner: WinnerStatistics | null;
  /** Present when the runs play several tests. The figures above are then those of a mean test. */
  readonly portfolio?: PortfolioStatistics;
  /** Present when metrics are named. The figures above are then the goal's, as a reward. */
  readonly metrics?: readonly MetricStatistics[];
  /** Present when the traffic has segments. */
  readonly segments?: readonly SegmentStatistics[];
}

/** Two agents under one setting, on the seeds where both played the same number of episodes. */
export interface Difference {
  readonly agent: string;
  readonly versus: string;
  readonly settings: Summary["settings"];
  readonly pairs: number;
  /** The regret of `agent` less that of `versus`, which is also how much less it gains. */
  readonly regret: Estimate;
  /** Whether that is clear of 0 even as one of all the comparisons that were made with it. */
  readonly toldApart: boolean;
}

/** What a sweep's runs come to, as plain JSON. */
export interface Statistics {
  /** By setting and then by agent, each in the order of its first run. */
  readonly agents: readonly AgentStatistics[];
  /** Under each setting, each agent against each one before it, or among many the first alone. */
  readonly differences: readonly Difference[];
}

/** Pairs grow as the square of the agents, so a setting with more compares each with its first. */
export const MOST_PAIRED_AGENTS = 50;

/** Pools runs over their seeds, and compares agents seed by seed, where they met the same luck. */
export function statisticsOf(results: readonly RunResult[]): Statistics {
  const settings = bySetting(results).map(byAgent);
  return {
    agents: settings.flatMap((agents) => {
      const controlFor = controlsAmong(agents);
      return agents.map((runs) => agentStatistics(runs, controlFor(runs)));
    }),
    differences: settings.flatMap((agents) => {
      const rivals = agents.length > MOST_PAIRED_AGENTS ? agents.slice(0, 1) : agents;
      const pairs = agents.flatMap((runs, index) =>
        rivals.slice(0, index).map((earlier) => [runs, earlier])
      );
      return pairs.flatMap(([runs, earlier]) => differenceOf(runs, earlier, pairs.length) ?? []);
    }),
  };
}

/** Pools one agent's runs. Its price is found against the unguarded runs in `control`. */
export function agentStatistics(runs: RunResult[], control?: RunResult[]): AgentStatistics {
  const summaries = runs.map(withoutRounding).map(withLeastSlack);
  const { agent, settings, delta } = summaries[0];
  const estimate = (of: (summary: Summary) => number): Estimate => overSeeds(summaries, of);
  const labelled = (label: Guarantee): number =>
    summaries.filter(({ guarantee }) => guarantee === label).length;
  const [certified, tuned, none] = (["certified", "tuned", "none"] as const).map(labelled);
  const finals = summaries.filter(({ finalValue }) => finalValue !== null);
  const monitors = [...new Set(summaries.flatMap(({ violations }) => Object.keys(violations)))];
  const counted = summaries.every(({ baselinePlays }) => baselinePlays !== undefined);
  const evidence = evidenceOf(runs);
  return {
    agent,
    settings,
    runs: runs.length,
    cutShort: summaries.filter(({ status }) => status !== "complete").length,
    episodes: meanOf(summaries.map(({ episodes }) => episodes)),
    guarantee: none > 0 ? "none" : tuned > 0 ? "tuned" : "certified",
    guarantees: { certified, tuned, none },
    guards: [...new Set(summaries.flatMap(({ guards }) => guards))],
    delta,
    baselineValue: estimate(({ baselineValue }) => baselineValue),
    optimalValue: estimate(({ optimalValue }) => optimalValue),
    floor: estimate(({ floor }) => floor),
    baselineTotal: meanOf(summaries.map(({ episodes, baselineValue }) => episodes * baselineValue)),
    regret: estimate(({ regret }) => regret),
    gain: withDataNoise(estimate(({ gain }) => gain), evidence),
    ...evidence && { evidence },
    finalValue: finals.length > 0 ? overSeeds(finals, ({ finalValue }) => finalValue!) : null,
    baselineEpisodes: estimate(({ baselineEpisodes }) => baselineEpisodes),
    baselinePlays: counted ? estimate(({ baselinePlays }) => baselinePlays!) : null,
    monitors: monitors.map((monitor) => ({
      monitor,
      violated: shareOf(summaries, ({ violations }) => violations[monitor] > 0),
      episodes: estimate(({ violations }) => violations[monitor] ?? 0),
      promised: brokenShare(runs, (name) => name === monitor),
    })),
    broken: brokenShare(runs, () => true),
    behind: shareOf(summaries, ({ gain }) => gain < 0),
    worstSlack: worstOf(leastBy(summaries, ({ minSlack }) => minSlack), "minSlack"),
    worstDrawdown: worstOf(leastBy(summaries, ({ drawdown }) => -drawdown), "drawdown"),
    paidOff: paidOff(summaries),
    priceOfSafety: control ? differenceOf(runs, control) : null,
    ...isPortfolio(runs)
      ? { observedWinner: null, portfolio: portfolioStatistics(runs) }
      : { observedWinner: winnerStatistics(runs) },
    ...summaries[0].metrics && { metrics: metricStatistics(summaries) },
    ...summaries[0].segments && { segments: segmentStatistics(runs) },
  };
}

/** With named metrics, a run's slack is that of its tightest floor, in that metric's units. */
function withLeastSlack(summary: Summary): Summary {
  if (!summary.metrics) return summary;
  const slacks = Object.values(summary.metrics).flatMap(({ minSlack }) => minSlack ?? []);
  return { ...summary, minSlack: slacks.length > 0 ? Math.min(...slacks) : 0 };
}

function worstOf(run: Summary, key: "minSlack" | "drawdown"): Worst {
  return { value: run[key], seed: run.seed, ...run.group !== undefined && { group: run.group } };
}

function brokenShare(runs: RunResult[], wanted: (monitor: string) => boolean): Share | null {
  const counts = runs
    .map((run) => promisedMonitors(run).filter(wanted).map((name) => run.summary.violations[name]))
    .filter((counts) => counts.length > 0);
  return counts.length > 0 ? shareOf(counts, (counts) => counts.some((count) => count > 0)) : null;
}

function paidOff(summaries: Summary[]): AgentStatistics["paidOff"] {
  const episodes = summaries.flatMap(({ paidOffAt }) => paidOffAt ?? []).sort((a, b) => a - b);
  return {
    runs: episodes.length,
    median: episodes[Math.ceil(summaries.length / 2) - 1] ?? null,
    latest: episodes[summaries.length - 1] ?? null,
  };
}

function winnerStatistics(runs: RunResult[]): WinnerStatistics | null {
  const winners = runs.flatMap(({ header: { observedWinner }, summary }) =>
    observedWinner ? [{ ...summary, ...observedWinner }] : []
  );
  if (winners.length === 0) return null;
  const gains = winners.map((run) =>
    unrounded(run.episodes * (run.value - run.baselineValue), roundingOver(run))
  );
  return {
    arm: winners[0].arm,
    gain: withDataNoise(estimateOf(gains), evidenceOf(runs)),
    behind: shareOf(winners, ({ value, baselineValue }) => isBelow(value, baselineValue)),
    underFloor: shareOf(winners, ({ value, floor }) => isBelow(value, floor)),
  };
}

/** Finds the unguarded agent with the same learner; failing that, one of the same kind. */
function controlsAmong(agents: RunResult[][]): (runs: RunResult[]) => RunResult[] | undefined {
  const unguarded = agents.filter(([{ header }]) => header.wrappers.length === 0);
  // An earlier release's curves leave out the defaults that its plan is read with.
  const learner = ([{ curve, scenario }]: RunResult[]): string =>
    JSON.stringify(scenario?.agents?.[0].learner ?? curve.learner);
  const kind = ([{ curve }]: RunResult[]): string =>
    JSON.stringify(curve.learner, ["kind", "module", "command"]);
  const [same, akin] = [Map.groupBy(unguarded, learner), Map.groupBy(unguarded, kind)];
  return (runs) =>
    runs[0].header.wrappers.length === 0
      ? undefined
      : (same.get(learner(runs)) ?? akin.get(kind(runs)))?.[0];
}

/** Compares two agents' runs under one setting; null if they have no pair in common. */
export function differenceOf(
  runs: RunResult[],
  others: RunResult[],
  comparisons: number = 1,
): Difference | null {
  const luckOf = ({ seed, group }: Summary): string => `${seed} ${group}`;
  const byLuck = new Map(others.map(({ summary }) => [luckOf(summary), summary]));
  const gaps = runs.flatMap(({ summary }) => {
    const { seed, group, episodes, regret } = summary;
    const other = byLuck.get(luckOf(summary));
    if (other?.episodes !== episodes) return [];
    return [{ seed, group, gap: unrounded(regret - other.regret, roundingOver(summary)) }];
  });
  if (gaps.length === 0) return null;
  const { agent, settings } = runs[0].summary;
  const versus = others[0].summary.agent;
  const among = (comparisons: number): Estimate => overSeeds(gaps, ({ gap }) => gap, comparisons);
  const [low, high] = among(comparisons).interval ?? [0, 0];
  const toldApart = low > 0 || high < 0;
  return { agent, versus, settings, pairs: gaps.length, regret: among(1), toldApart };
}
