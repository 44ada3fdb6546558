import { InputError } from "../../streams/model/errors.ts";
import type { Context } from "../files/context.ts";
import { counted } from "../text/numbers.ts";
import { quote, some } from "../text/words.ts";
import { ARM_COLUMNS } from "./columns.ts";
import { Labels } from "./labels.ts";
import { Sheet, type Source } from "./sheet/sheet.ts";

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
  /** With one row a decision, the rows in the file's order. */
  readonly decisions?: { readonly arm: readonly number[]; readonly reward: readonly number[] };
}

/** The most arms in a file. */
const MAX_ARMS = 100_000;

/** What spreadsheets call a row that adds up the others. */
const SUM = /^((grand|sub) ?)?(totals?|sum|overall|all)[.:]?$/i;

const FORMS = {
  counts: ["trials", "successes"],
  moments: ["mean", "deviation"],
  decisions: ["reward"],
};
type Form = keyof typeof FORMS;

/** One row of totals: `value` is its successes or its mean. */
interface Total {
  readonly line: number;
  readonly trials: number;
  readonly value: number;
  readonly deviation: number;
}

/** Reads a file of arms, once for all the seeds that use it. */
export function readArms({ file, columns, where, decimal }: Source, context: Context): ArmData {
  const source = { file, columns, where, decimal };
  return context.files.memo(["arms", source], () => {
    const sheet = new Sheet(source, ARM_COLUMNS, context);
    const form = formOf(sheet, source);
    const labels = new Labels("arm");
    const [arm, line, reward]: number[][] = [[], [], []];
    const totals: Total[] = [];
    let lastLine = 0;
    sheet.each(() => {
      lastLine = sheet.line;
      arm.push(labels.add(sheet, "arm"));
      if (labels.names.length > MAX_ARMS) {
        sheet.fail(`this is past the limit of ${counted(MAX_ARMS, "arm")}; pick some with where`);
      }
      if (line.length < labels.names.length) line.push(sheet.line);
      if (form === "decisions") reward.push(sheet.number("reward"));
      else totals.push(totalOf(sheet, form));
    });
    const lineOf = new Map(labels.names.map((name, index) => [name, line[index]]));
    labels.settle([arm], sheet.name, context);
    const named = labels.names.map((name) => ({ name, line: lineOf.get(name)! }));
    if (form === "decisions") {
      const counts = named.map(() => new Map<number, number>());
      reward.forEach((r, row) => counts[arm[row]].set(r, (counts[arm[row]].get(r) ?? 0) + 1));
      const sum = named.find(({ name, line }) => line === lastLine && SUM.test(name));
      if (sum) sheet.fail(`${quote(sum.name)} looks like a sum of the rows; delete it`, sum.line);
      return {
        file: sheet.name,
        arms: named.map((one, index) => ({ ...one, ...summarise(counts[index]) })),
        binary: reward.every((r) => r === 0 || r === 1),
        decisions: { arm, reward },
      };
    }
    if (totals.length > named.length) {
      context.note(`${sheet.name}: rows that name the same arm were pooled`);
    }
    const rowsOf = Map.groupBy(totals, (_, row) => arm[row]);
    const arms = named.map((one, i) => ({
      ...one,
      ...pool(sheet, form, one.name, rowsOf.get(i)!),
    }));
    return { file: sheet.name, arms: withoutSum(arms, sheet, context), binary: form === "counts" };
  });
}

/** The form that `columns` names, or else the one that the header has. */
function formOf(sheet: Sheet, { columns = {} }: Source): Form {
  const all = Object.keys(FORMS) as Form[];
  const named = all.filter((f) => FORMS[f].some((role) => role !== "trials" && columns[role]));
  if (named.length === 1) {
    for (const role of FORMS[named[0]]) sheet.want(role, { ...ARM_COLUMNS[role], optional: false });
  }
  const forms = (named.length > 0 ? named : all).filter((f) => FORMS[f].every((r) => sheet.has(r)));
  if (forms.length !== 1) {
    sheet.fail(
      `the columns ${some(sheet.header.names.map(quote))} fit ` +
        `${forms.length === 0 ? "none" : "more than one"} of the forms for arms; choose one with ` +
        `columns: { trials: NAME, successes: NAME }, { mean: NAME, deviation: NAME } or, for one ` +
        `row a decision, { reward: NAME }`,
    );
  }
  const [form] = forms;
  const kept = form === "moments" ? [...FORMS.moments, "trials"] : FORMS[form];
  if (columns.trials && !kept.includes("trials")) {
    throw new InputError(
      `${sheet.name}: a reward column means one row a decision, which has no trials; ` +
        `for totals, write successes in place of reward`,
    );
  }
  for (const role of Object.values(FORMS).flat()) if (!kept.includes(role)) sheet.forget(role);
  return form;
}

function totalOf(sheet: Sheet, form: Form): Total {
  const trials = sheet.has("trials") ? sheet.number("trials") : NaN;
  const value = sheet.number(form === "counts" ? "successes" : "mean");
  const deviation = form === "counts" ? NaN : sheet.number("deviation");
  if (form === "counts" && value > trials) {
    sheet.fail(
      `arm ${quote(sheet.label("arm"))} has more successes (${value}) than trials (${trials}); ` +
        `correct the row, or check that the two columns are not swapped`,
    );
  }
  if (deviation < 0) sheet.fail(`the deviation is ${deviation}; it must be 0 or more`);
  return { line: sheet.line, trials, value, deviation };
}

type Estimate = Omit<Arm, "name" | "line">;

function pool(sheet: Sheet, form: Form, name: string, rows: readonly Total[]): Estimate {
  const sum = (of: (row: Total) => number): number => rows.reduce((s, row) => s + of(row), 0);
  const trials = sum((row) => row.trials);
  if (trials === 0) {
    sheet.fail(`arm ${quote(name)} has 0 trials, and so no rate; delete the row`, rows[0].line);
  }
  if (form === "counts") {
    const successes = sum((row) => row.value);
    return summarise(new Map([[1, successes], [0, trials - successes]]));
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

/** Spreadsheets end in a row of totals, which would pass for an arm. */
function withoutSum(arms: readonly Arm[], sheet: Sheet, { warn }: Context): readonly Arm[] {
  const trials = arms.reduce((sum, arm) => sum + arm.trials, 0);
  const last = arms.reduce((a, b) => b.line > a.line ? b : a);
  const addsUp = (arm: Arm): boolean => 2 * arm.trials === trials && arms.length > 2;
  const named = arms.find(({ name }) => SUM.test(name));
  const suspect = named ?? (addsUp(last) ? last : undefined);
  if (!suspect) return arms;
  const place = `${sheet.name}:${suspect.line}: ${quote(suspect.name)}`;
  if (named && addsUp(named)) {
    warn(`${place} is the sum of the other rows, and was left out`);
    return arms.filter((arm) => arm !== named);
  }
  warn(`${place} was read as an arm; if it is the sum of the others, delete the row`);
  return arms;
}
