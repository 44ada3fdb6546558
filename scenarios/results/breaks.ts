// Whether a run kept to its floor.

import { covers } from "../../streams/events/header.ts";
import { isBelow } from "../../streams/model/floor.ts";
import type { RunResult } from "./result.ts";
import { compact } from "./spans.ts";

/** The names of the monitors that a run's guarantee speaks for. */
export function promisedMonitors({ header }: Pick<RunResult, "header">): string[] {
  return header.monitors.filter((monitor) => covers(header, monitor)).map(({ name }) => name);
}

export function brokePromise(run: RunResult): boolean {
  return promisedMonitors(run).some((name) => run.summary.violations[name] > 0);
}

/** Whether some episode of a span was under its floor. */
export function dipped({ curve, summary }: RunResult, span: number): boolean {
  return curve.under
    ? curve.under[span] > 0
    : isBelow(curve.leastValue[span], compact(summary.floor));
}

/**
 * Whether a run broke the constraint that its wrappers guard, whatever their label, or with no
 * wrapper the cumulative one. It is read from the curve, so it counts though no monitor watched.
 */
export function brokeFloor(run: RunResult): boolean {
  const { header, curve } = run;
  const [first, fork] = curve.floors;
  const each = header.wrappers.some(({ guards, floor }) =>
    guards === "per-episode" && floor >= first.floor
  );
  return brokePromise(run) || curve.leastSlack.some((slack) => slack < 0) ||
    // Episodes before a fork may have had no such guard.
    (each && !fork && curve.episode.some((_, span) => dipped(run, span)));
}
