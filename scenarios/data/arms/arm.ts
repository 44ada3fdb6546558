import { counted } from "../../text/numbers.ts";
import type { Labels } from "../sheet/labels.ts";
import type { Sheet } from "../sheet/sheet.ts";

/** What a file says of one arm. */
export interface Arm {
  readonly name: string;
  /** Its first line. */
  readonly line: number;
  /** NaN if the file gives a mean and a deviation alone. */
  readonly trials: number;
  readonly mean: number;
  /** The sample deviation of one reward. */
  readonly deviation: number;
  /** How often each reward came; absent if the file gives a mean and a deviation. */
  readonly rewards?: ReadonlyMap<number, number>;
}

/** A file of arms, in any of its three forms. */
export interface ArmData {
  readonly file: string;
  readonly arms: readonly Arm[];
  /** Whether every reward is 0 or 1. */
  readonly binary: boolean;
  /** With `columns.period`: the same arms in each period, in the order of play. */
  readonly periods?: readonly { readonly name: string; readonly arms: readonly Arm[] }[];
  /** With one row a decision, the rows in the file's order. */
  readonly decisions?: { readonly arm: readonly number[]; readonly reward: readonly number[] };
}

/** What an arm's trials come to. */
export type Estimate = Omit<Arm, "name" | "line">;

/** The most arms in a file. */
const MAX_ARMS = 100_000;

export function demandRoom(labels: Labels, sheet: Sheet, line: number): void {
  if (labels.names.length <= MAX_ARMS) return;
  sheet.fail(`this is past the limit of ${counted(MAX_ARMS, "arm")}; pick some with where`, line);
}

/** Highest reward first, so that neither the order of the rows nor their form changes a run. */
export function summarise(counts: ReadonlyMap<number, number>): Estimate {
  const entries = [...counts].filter(([, count]) => count > 0).sort(([a], [b]) => b - a);
  const trials = entries.reduce((sum, [, count]) => sum + count, 0);
  const mean = entries.reduce((sum, [reward, count]) => sum + reward * count, 0) / trials;
  const squares = entries.reduce((sum, [reward, count]) => sum + count * (reward - mean) ** 2, 0);
  const deviation = Math.sqrt(squares / Math.max(trials - 1, 1));
  return { trials, mean, deviation, rewards: new Map(entries) };
}
