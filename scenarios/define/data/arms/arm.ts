import { addTo, sumOver } from "../../../support/collections.ts";
import { counted } from "../../../support/text/numbers.ts";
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

/** An arm as the simulation plays it: Gaussian, or with these weights on its rewards. */
export type ArmModel = Pick<Arm, "mean" | "deviation" | "rewards">;

/** A file of arms, in any of its three forms. */
export interface ArmData {
  readonly file: string;
  readonly arms: readonly Arm[];
  /** Whether every reward is 0 or 1. */
  readonly binary: boolean;
  readonly scale: Scale;
  /** Absent if the rows can be pooled. Its rows are those with trials, in the file's order. */
  readonly split?: UnevenSplit;
  /** With `findsPeaks`, where the file tells the time: a mean that each arm surely reached at times. */
  readonly peaks?: readonly number[];
  /** With `columns.period`, in the order of play. */
  readonly periods?: readonly Period[];
  /** With `segmentedBy`: the segments' names, and each row's segment. */
  readonly segments?: { readonly names: readonly string[]; readonly of: readonly number[] };
  /** With one row a decision, the rows in the file's order. */
  readonly decisions?: { readonly arm: readonly number[]; readonly reward: readonly number[] };
  /** Otherwise, for periods and segments: its rows with trials, in order. */
  readonly totals?: readonly (Figures & { readonly arm: number })[];
}

/** The numbers in a row of totals: `value` is its successes or its mean. */
export interface Figures {
  readonly trials: number;
  readonly value: number;
  readonly deviation: number;
}

/** How a change of day or segment moves every arm's mean. */
export interface Scale {
  /** Means keep their ratios, measured from here. If it is absent, they keep their differences. */
  readonly origin?: 0 | 1;
  /** Whether every reward is 0 or 1. */
  readonly binary: boolean;
}

/** A split of traffic that changed, so that arms must be compared within strata. */
export interface UnevenSplit {
  /** The columns that it changed with. */
  readonly columns: readonly string[];
  /** Whether the rows were weighted instead, by the propensities in that one column. */
  readonly byPropensity?: boolean;
  /** The arms as an even split would have shown them. */
  readonly arms: readonly Arm[];
  /** The same for a part of the rows, given its arms as pooled. */
  evenedAmong(rows: readonly number[], arms: readonly Arm[]): Arm[];
}

/** A stretch of time that has rates of its own. */
export interface Period {
  readonly name: string;
  readonly trials: number;
  /** Undefined for an arm that had too little of the traffic to show its own rate. */
  readonly arms: readonly (Arm | undefined)[];
}

/** An arm's own rate in a part of the data needs this many trials, and to expect this many successes. */
const [ENOUGH_TRIALS, ENOUGH_SUCCESSES] = [100, 20];

/** The trials that an arm needs, in a period or a segment, to be known there. */
export function enoughTrials({ arms, binary }: Pick<ArmData, "arms" | "binary">): number {
  const rate = pooledMean(arms);
  const rarer = Math.min(rate, 1 - rate);
  return Math.max(ENOUGH_TRIALS, binary && rarer > 0 ? Math.ceil(ENOUGH_SUCCESSES / rarer) : 0);
}

/** The mean reward over all the arms' trials. */
export function pooledMean(arms: readonly Pick<Arm, "trials" | "mean">[]): number {
  return sumOver(arms, (arm) => arm.trials * arm.mean) / trialsOf(arms);
}

/** The trials of some rows, or of some arms. */
export function trialsOf(parts: readonly { readonly trials: number }[]): number {
  return sumOver(parts, ({ trials }) => trials);
}

/** What an arm's trials come to. */
export type Estimate = Omit<Arm, "name" | "line">;

/** The most arms in a file. */
const MAX_ARMS = 100_000;

export function demandRoom(labels: Labels, sheet: Sheet, line: number): void {
  if (labels.names.length <= MAX_ARMS) return;
  sheet.fail(`this is past the limit of ${counted(MAX_ARMS, "arm")}; pick some with where`, line);
}

/** The arms as some of a file's rows show them. One with no rows there has 0 trials. */
export function armsAmong(data: ArmData, rows: readonly number[]): Arm[] {
  const { arms, binary, decisions, totals = [] } = data;
  const rowsOf = Map.groupBy(rows, (row) => decisions?.arm[row] ?? totals[row].arm);
  return arms.map((arm, index) => {
    const own = rowsOf.get(index);
    if (!own) return { ...arm, trials: 0 };
    if (!decisions) return { ...arm, ...pool(own.map((row) => totals[row]), binary) };
    return { ...arm, ...summarise(countsOf(own.map((row) => decisions.reward[row]))) };
  });
}

/** What one arm's rows of totals come to. */
export function pool(rows: readonly Figures[], binary: boolean): Estimate {
  const trials = trialsOf(rows);
  if (binary) {
    const successes = sumOver(rows, (row) => row.value);
    return { ...summarise(new Map([[1, successes], [0, trials - successes]])), trials };
  }
  if (rows.length === 1) return { trials, mean: rows[0].value, deviation: rows[0].deviation };
  const mean = sumOver(rows, (row) => row.trials * row.value) / trials;
  const squares = sumOver(
    rows,
    ({ trials, value, deviation }) =>
      Math.max(trials - 1, 0) * deviation ** 2 + trials * (value - mean) ** 2,
  );
  return { trials, mean, deviation: Math.sqrt(squares / Math.max(trials - 1, 1)) };
}

/** How often each reward comes. */
export function countsOf(rewards: Iterable<number>): Map<number, number> {
  const counts = new Map<number, number>();
  for (const reward of rewards) addTo(counts, reward, 1);
  return counts;
}

/** Highest reward first, so that neither the order of the rows nor their form changes a run. */
export function summarise(counts: ReadonlyMap<number, number>): Estimate {
  const entries = [...counts].filter(([, count]) => count > 0).sort(([a], [b]) => b - a);
  const trials = sumOver(entries, ([, count]) => count);
  const mean = sumOver(entries, ([reward, count]) => reward * count) / trials;
  const squares = sumOver(entries, ([reward, count]) => count * (reward - mean) ** 2);
  const deviation = Math.sqrt(squares / Math.max(trials - 1, 1));
  return { trials, mean, deviation, rewards: new Map(entries) };
}
