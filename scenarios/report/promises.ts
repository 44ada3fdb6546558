import { leastBy } from "../../actors/math/estimates.ts";
import type { RunResult } from "../results/result.ts";
import type { AgentStatistics, MonitorStatistics } from "../results/statistics.ts";
import { number, percent } from "../text/numbers.ts";
import { inRuns, listed, sentences } from "../text/phrases.ts";

/** Whether a monitor watched the strongest constraint that a run guards, at the run's own floor. */
export function watchedInFull({ header, summary }: RunResult): boolean {
  return header.monitors.some(({ kind, floor, impliedBy }) =>
    impliedBy === kind && kind === summary.guards[0] && floor === summary.floor
  );
}

/** What runs that share one label promised, and whether they kept it. `found` pools them. */
export function promiseOf(runs: readonly RunResult[], found: AgentStatistics): string {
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
  return runs.every(watchedInFull)
    ? `Kept ${constraints}${always}, ${backing}.`
    : `${guarding} It satisfied ${listed(watched.map(({ monitor }) => monitor))}${always}.`;
}

/** The violations that no promise covered, in words that cannot be taken for a broken one. */
export function unpromised(monitors: readonly MonitorStatistics[]): string | false {
  const missed = monitors.filter(({ promised, violated }) => !promised && violated.count > 0);
  if (missed.length === 0) return false;
  const counts = missed.map(({ monitor, episodes }) => `${number(episodes.mean)} ${monitor}`);
  const noun = missed.length === 1 && missed[0].episodes.mean === 1 ? "violation" : "violations";
  const had = missed[0].violated.runs > 1 ? "A run averaged" : "It had";
  return `${had} ${listed(counts)} ${noun}, which it never promised to avoid.`;
}
