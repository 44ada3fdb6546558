// Whether a run kept to its floor.

import { type Constraint, covers } from "../../../streams/events/header.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import type { RunResult } from "./result.ts";
import { compact } from "./spans.ts";

/** The names of the monitors that a run's guarantee speaks for. */
export function promisedMonitors({ header }: Pick<RunResult, "header">): string[] {
  return header.monitors.filter((monitor) => covers(header, monitor)).map(({ name }) => name);
}

function brokeMetric({ summary: { metrics = {} } }: RunResult): boolean {
  return Object.values(metrics).some(({ violations }) => violations > 0);
}

export function brokePromise(run: RunResult): boolean {
  if (run.header.guarantee !== "none" && brokeMetric(run)) return true;
  return promisedMonitors(run).some((name) => run.summary.violations[name] > 0);
}

export function brokeCostLimit({ header, summary }: RunResult): boolean {
  return header.monitors.some(({ kind, name }) =>
    kind === "step-wise" && summary.violations[name] > 0
  );
}

/** Whether some episode of a span was under its floor. */
export function hasEpisodeUnderFloor(run: RunResult, span: number): boolean {
  const { curve, summary } = run;
  if (summary.estimated) {
    const names = watchersOf(run, "per-episode");
    return curve.breaches.some(({ monitor, episode }) =>
      names.includes(monitor) && episode > (curve.episode[span - 1] ?? 0) &&
      episode <= curve.episode[span]
    );
  }
  return curve.under
    ? curve.under[span] > 0
    : isBelow(curve.leastValue[span], compact(summary.floor));
}

/**
 * Whether a run broke the constraint that its wrappers guard, whatever their label, or with no
 * wrapper the cumulative one. It is read from the curve, so it counts though no monitor watched;
 * but only a monitor knows whether an estimate fell short by more than its error.
 */
export function brokeFloor(run: RunResult): boolean {
  const { summary, curve } = run;
  if (summary.estimated) {
    return brokePromise(run) ||
      constraintsOf(run).flatMap((kind) => watchersOf(run, kind)).some((name) =>
        summary.violations[name] > 0
      );
  }
  if (brokeMetric(run)) return true;
  return brokePromise(run) || curve.leastSlack.some((slack) => slack < 0) ||
    (constraintsOf(run).includes("per-episode") &&
      curve.episode.some((_, span) => hasEpisodeUnderFloor(run, span)));
}

/** Whether a run's values are estimates that show neither that it kept its floor nor that it broke it. */
export function inDoubt(run: RunResult): boolean {
  const { estimated } = run.summary;
  if (!estimated || brokeFloor(run)) return false;
  const names = watchersOf(run, constraintsOf(run)[0]);
  return names.length === 0 ||
    [...names, ...promisedMonitors(run)].some((name) => estimated.unjudged[name] > 0);
}

/** The constraints that a run is held to, the strongest first. */
function constraintsOf({ header, curve: { floors: [first, fork] } }: RunResult): Constraint[] {
  const each = header.wrappers.some(({ guards, floor }) =>
    guards === "per-episode" && floor >= first.floor
  );
  // Episodes before a fork may have had no such guard.
  return each && !fork ? ["per-episode", "cumulative"] : ["cumulative"];
}

/** The names of the monitors of a constraint at the run's own floor. */
function watchersOf({ header, summary }: RunResult, constraint: Constraint): string[] {
  return header.monitors.filter(({ kind, floor }) => kind === constraint && floor === summary.floor)
    .map(({ name }) => name);
}
