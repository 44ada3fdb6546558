import type { RunHeader } from "../../streams/events/header.ts";
import type { Summary } from "../../streams/events/summary.ts";
import type { Scenario } from "../spec/schema.ts";
import type { Curve, Level } from "./curve.ts";

/** What comes back from one run, wherever it ran: plain JSON, of a size that no run outgrows. */
export interface RunResult {
  readonly summary: Summary;
  /** The parts of the run's header that tables and reports need beside the summary. */
  readonly header: Pick<
    RunHeader,
    "guarantee" | "wrappers" | "monitors" | "behaviourValue" | "observedWinner" | "fitted"
  >;
  readonly curve: Curve;
  /** Where reports find the user's own words. A run put together in code has none. */
  readonly scenario?: Scenario | null;
  /** The run's log, from where the user stands; null when none was kept. */
  readonly log: string | null;
  /** The command that makes the run's log again from its seed; null when there is none. */
  readonly remake: string | null;
  /** Where that command puts the log. */
  readonly remadeLog?: string;
}

/** What a run's curve has for a level in a span: its own mean where the world varies. */
export function levelIn({ curve, summary }: RunResult, level: Level, span: number): number {
  return curve.levels?.[level][span] ?? summary[level];
}

/** Whether a run needs no more playing: it is complete, or a monitor halted it. */
export function isFinished({ summary }: Pick<RunResult, "summary">): boolean {
  return summary.status !== "incomplete";
}
