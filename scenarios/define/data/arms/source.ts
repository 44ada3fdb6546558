import type { Sheet } from "../sheet/sheet.ts";
import type { Source } from "../sheet/source.ts";

/** A file of arms as a scenario names it. */
export interface ArmSource extends Source {
  /** What an empty count or reward stands for, or that its row is to be left out. */
  readonly blank?: 0 | "skip";
  /** The greatest reward: a logged one above it counts as this. */
  readonly clip?: number;
  /** Asks for `peaks`, which only a plan needs. */
  readonly findsPeaks?: boolean;
  /** Columns to compare arms within, besides those of time and audience. Absent, it is "none". */
  readonly within?: "auto" | "none" | readonly string[];
  /** Whether an arm's rows add up, or are running totals of which the last one counts. */
  readonly rows?: "sum" | "last";
  /** The columns that make segments, so that rows which differ in them are not pooled. */
  readonly segmentedBy?: readonly string[];
}

export type ArmSheet = Sheet<ArmSource>;

/** The names of the columns that have no role, and then that of any period. */
export function titlesBeside(sheet: Sheet): string[] {
  return [...sheet.others, ...sheet.has("period") ? [sheet.titleOf("period")] : []];
}
