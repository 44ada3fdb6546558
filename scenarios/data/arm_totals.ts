import { InputError } from "../../streams/model/errors.ts";
import type { Context } from "../files/context.ts";
import { counted } from "../text/numbers.ts";
import { quote, some } from "../text/words.ts";
import {
  amountOf,
  type ArmSource,
  type Form,
  formOf,
  readTotals,
  type Total,
  trialsOf,
} from "./arm_rows.ts";
import { ARM_COLUMNS, PERIOD } from "./columns.ts";
import { Groups } from "./groups.ts";
import { Labels } from "./labels.ts";
import { byPeriod } from "./periods.ts";
import { latest, questionRewards, questionRunning } from "./running.ts";
import { isPlaceholder } from "./sheet/cells.ts";
import { Sheet } from "./sheet/sheet.ts";
import { HEADING, SUM } from "./sheet/sum_words.ts";
import { Strata } from "./strata.ts";
import { questionSum, withoutSums } from "./sum_rows.ts";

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

/** The name of a column that says how many decisions a row stands for. */
const WEIGHT = /^(n|counts?|freq(uency)?|trials|impressions|visitors|sessions|users)$/i;

/** The most arms in a file. */
const MAX_ARMS = 100_000;

/** Reads a file of arms, once for all the seeds that use it. `clip` is the greatest reward. */
export function readArms(
  given: ArmSource & { readonly clip?: number },
  context: Context,
): ArmData {
  const { file, columns, where, decimal, blank, rows, segmentedBy, clip } = given;
  const source = { file, columns, where, decimal, blank, rows, segmentedBy };
  return context.files.memo(["arms", source, clip], () => {
    const sheet = new Sheet(source, ARM_COLUMNS, context);
    const form = formOf(sheet, source);
    if (columns?.period !== undefined) sheet.want("period", PERIOD);
    if (rows === "last" && sheet.has("period")) {
      throw new InputError(
        `${sheet.name}: a period needs its own counts, and rows: last is for running totals; ` +
          `give each period's, or drop columns.period`,
      );
    }
    const isLog = form === "decisions";
    if (isLog ? rows === "last" : clip !== undefined) {
      throw new InputError(
        isLog
          ? `${sheet.name} has one row a decision, and rows: last is for running totals; drop it`
          : `${sheet.name} holds totals, and clip needs each reward; give one row a decision`,
      );
    }
    const data = isLog
      ? fromDecisions(sheet, source, clip, context)
      : fromTotals(sheet, form, source, context);
    const nameless = data.arms.find(({ name }) => isPlaceholder(name));
    if (nameless) {
      context.warn(
        `${sheet.name}:${nameless.line}: ${
          quote(nameless.name)
        } was read as an arm; if it stands ` +
          `for trials whose arm is not known, nobody can play it, so list the real arms under where`,
      );
    }
    return data;
  });
}

function demandRoom(labels: Labels, sheet: Sheet, line: number): void {
  if (labels.names.length <= MAX_ARMS) return;
  sheet.fail(`this is past the limit of ${counted(MAX_ARMS, "arm")}; pick some with where`, line);
}

function fromDecisions(
  sheet: Sheet,
  source: ArmSource,
  clip: number | undefined,
  context: Context,
): ArmData {
  const [labels, strata] = [new Labels("arm"), new Strata(sheet.others, source.segmentedBy)];
  const [arm, line, reward]: number[][] = [[], [], []];
  const period: string[] = [];
  let [lastLine, clipped] = [0, 0];
  sheet.each(() => {
    lastLine = sheet.line;
    const index = labels.add(sheet, "arm");
    demandRoom(labels, sheet, sheet.line);
    if (line.length < labels.names.length) line.push(sheet.line);
    const logged = amountOf(sheet, "reward", source);
    const value = Math.min(logged, clip ?? Infinity);
    if (value < logged) clipped++;
    arm.push(index);
    reward.push(value);
    if (sheet.has("period")) period.push(sheet.label("period"));
    strata.add(labels.names[index], sheet.otherCells(), 1, value, value ** 2);
  });
  if (clip !== undefined) {
    context.note(`${sheet.name}: clip lowered ${counted(clipped, "reward")} to ${clip}`);
  }
  const lineOf = new Map(labels.names.map((name, index) => [name, line[index]]));
  labels.settle([arm], sheet.name, context);
  const groups = new Groups(labels.names.length, arm.length, (row) => arm[row]);
  const rewardsOf = (index: number): Iterable<number> =>
    groups.of(index).values().map((r) => reward[r]);
  const armOf = (name: string, rewards: Iterable<number>): Arm => {
    const counts = new Map<number, number>();
    for (const value of rewards) counts.set(value, (counts.get(value) ?? 0) + 1);
    return { name, line: lineOf.get(name)!, ...summarise(counts) };
  };
  const arms = labels.names.map((name, index) => armOf(name, rewardsOf(index)));
  const sum = arms.find(({ name, line }) => line === lastLine && SUM.test(name));
  if (sum) sheet.fail(`${quote(sum.name)} looks like a sum of the rows; delete it`, sum.line);
  const headed = arms.map(({ name, trials }) => trials === 1 && HEADING.test(name));
  const suspect = arms[headed.indexOf(true)];
  if (suspect) {
    const others = reward.filter((_, row) => !headed[arm[row]]);
    questionSum(sheet, suspect, suspect.mean, others, context);
  }
  if (source.rows !== "sum") questionRewards(arms.keys().map(rewardsOf), sheet.name, context);
  strata.question(sheet.name, context);
  const weight = sheet.others.find((name) => WEIGHT.test(name));
  if (weight) {
    context.warn(
      `${sheet.name}: each row was read as one decision, and ${quote(weight)} was ignored; if a ` +
        `row stands for that many, give totals: trials, with successes or a mean and a deviation`,
    );
  }
  const binary = reward.every((r) => r === 0 || r === 1);
  const data = { file: sheet.name, arms, binary, decisions: { arm, reward } };
  if (!sheet.has("period")) return data;
  const played = arms.map(({ name }, index) => ({ name, rows: [...groups.of(index)] }));
  const periods = byPeriod(sheet.name, played, (row) => period[row], (row) => row, context)
    .map(({ name, rows }) => ({
      name,
      arms: rows.map((own, index) => armOf(arms[index].name, own.map((row) => reward[row]))),
    }));
  return { ...data, periods };
}

function fromTotals(sheet: Sheet, form: Form, source: ArmSource, context: Context): ArmData {
  const all = readTotals(sheet, form, source, context);
  const kept = new Set(withoutSums(all, sheet, context));
  const labels = new Labels("arm");
  const named = all.filter((row) => row.name !== "" || kept.has(row));
  const arm = named.map(({ name, line }) => {
    if (name === "") {
      sheet.fail(`${sheet.titleOf("arm")} is empty; fill it in, or delete a row of totals`, line);
    }
    const index = labels.include(name, sheet);
    demandRoom(labels, sheet, line);
    return index;
  });
  labels.settle([arm], sheet.name, context);
  const rowsOf = Map.groupBy(named, (row, i) => kept.has(row) ? arm[i] : -1);
  const found = labels.names.map((name, i) => ({ name, rows: rowsOf.get(i) ?? [] }))
    .filter(({ rows }) => rows.length > 0);
  const { idle = [], tried = [] } = Object.groupBy(
    found,
    ({ rows }) => rows.every(({ trials }) => trials === 0) ? "idle" : "tried",
  );
  if (idle.length > 0) {
    const names = some(idle.map(({ name }) => quote(name)));
    const { line } = idle[0].rows[0];
    const problem = `${idle.length > 1 ? `arms ${names} have` : `arm ${names} has`} 0 trials`;
    if (tried.length === 0) sheet.fail(`${problem}, and so no rate; add some data`, line);
    context.warn(`${sheet.name}:${line}: ${problem}, and so no rate; skipped`);
  }
  if (sheet.has("period")) return inPeriods(sheet, form, tried, source, context);
  const isLast = source.rows === "last";
  const arms = tried.map(({ name, rows }) => ({
    name,
    line: rows[0].line,
    ...pool(sheet, form, name, isLast ? [latest(rows)] : rows),
  }));
  if (tried.some(({ rows }) => rows.length > 1)) {
    context.note(
      `${sheet.name}: ` +
        (isLast ? "took each arm's latest row" : "rows that name the same arm were pooled"),
    );
    questionRunning(tried.map(({ rows }) => rows), form === "counts", sheet, source, context);
    if (!isLast) questionPooling(tried, form, sheet, source, context);
  }
  return { file: sheet.name, arms, binary: form === "counts" };
}

function inPeriods(
  sheet: Sheet,
  form: Form,
  tried: readonly { name: string; rows: readonly Total[] }[],
  source: ArmSource,
  context: Context,
): ArmData {
  const played = tried.map(({ name, rows }) => ({
    name,
    rows: rows.filter((r) => r.trials !== 0),
  }));
  for (const { period, trials, line } of played.flatMap(({ rows }) => rows)) {
    if (period === "") sheet.fail(`${sheet.titleOf("period")} is empty; fill it in`, line);
    if (!Number.isNaN(trials)) continue;
    sheet.fail("a period is played for its share of the trials; add a trials column", line);
  }
  const armOf = (rows: readonly Total[], index: number): Arm => {
    const { name, rows: [{ line }] } = tried[index];
    return { name, line, ...pool(sheet, form, name, rows) };
  };
  questionRunning(played.map(({ rows }) => rows), form === "counts", sheet, source, context);
  questionPooling(played, form, sheet, source, context);
  return {
    file: sheet.name,
    arms: played.map(({ rows }, index) => armOf(rows, index)),
    binary: form === "counts",
    periods: byPeriod(sheet.name, played, ({ period }) => period, ({ line }) => line, context)
      .map(({ name, rows }) => ({ name, arms: rows.map(armOf) })),
  };
}

function questionPooling(
  arms: readonly { name: string; rows: readonly Total[] }[],
  form: Form,
  sheet: Sheet,
  source: ArmSource,
  context: Context,
): void {
  const strata = new Strata(sheet.others, source.segmentedBy);
  const seen = new Map<string, number>();
  let repeat: string | undefined;
  for (const { name, rows } of arms) {
    for (const { line, trials, value, deviation, others } of rows) {
      const squares = (trials - 1) * deviation ** 2 + trials * value ** 2;
      if (form === "counts") strata.add(name, others, trials, value, value);
      else strata.add(name, others, trials, trials * value, squares);
      // Small counts repeat by chance.
      if (trials < 100) continue;
      const key = JSON.stringify([trials, value, others]);
      if (seen.has(key)) repeat ??= `${line}: this row is the same as line ${seen.get(key)}`;
      seen.set(key, line);
    }
    seen.clear();
  }
  if (repeat) context.warn(`${sheet.name}:${repeat}, and both count; if it is a copy, delete it`);
  strata.question(sheet.name, context);
}

type Estimate = Omit<Arm, "name" | "line">;

function pool(sheet: Sheet, form: Form, name: string, rows: readonly Total[]): Estimate {
  const sum = (of: (row: Total) => number): number => rows.reduce((s, row) => s + of(row), 0);
  const trials = trialsOf(rows);
  if (form === "counts") {
    const successes = sum((row) => row.value);
    return { ...summarise(new Map([[1, successes], [0, trials - successes]])), trials };
  }
  if (rows.length === 1) return { trials, mean: rows[0].value, deviation: rows[0].deviation };
  if (Number.isNaN(trials)) {
    sheet.fail(
      `arm ${quote(name)} is on line ${rows[0].line} too; keep one row, or add a trials column ` +
        `so that they can be pooled`,
      rows[1].line,
    );
  }
  const mean = sum((row) => row.trials * row.value) / trials;
  const squares = sum(({ trials, value, deviation }) =>
    Math.max(trials - 1, 0) * deviation ** 2 + trials * (value - mean) ** 2
  );
  return { trials, mean, deviation: Math.sqrt(squares / Math.max(trials - 1, 1)) };
}

/** Highest reward first, so that neither the order of the rows nor their form changes a run. */
function summarise(counts: ReadonlyMap<number, number>): Estimate {
  const entries = [...counts].filter(([, count]) => count > 0).sort(([a], [b]) => b - a);
  const trials = entries.reduce((sum, [, count]) => sum + count, 0);
  const mean = entries.reduce((sum, [reward, count]) => sum + reward * count, 0) / trials;
  const squares = entries.reduce((sum, [reward, count]) => sum + count * (reward - mean) ** 2, 0);
  const deviation = Math.sqrt(squares / Math.max(trials - 1, 1));
  return { trials, mean, deviation, rewards: new Map(entries) };
}
