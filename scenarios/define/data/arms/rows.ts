import { counted } from "../../../support/text/numbers.ts";
import { quote, someQuoted } from "../../../support/text/words.ts";
import { isMissing, isUnknown } from "../sheet/cells.ts";
import { ARM_COLUMNS } from "../sheet/columns.ts";
import type { Sheet } from "../sheet/sheet.ts";
import { saysSum } from "../sheet/sum_words.ts";
import type { Figures } from "./arm.ts";
import { amountOf, Skipped } from "./blanks.ts";
import type { ArmSheet } from "./source.ts";

/** One row of totals. */
export interface Total extends Figures {
  /** Its arm, which a row of sums may lack. */
  readonly name: string;
  readonly line: number;
  /** Empty unless `columns` names a period. */
  readonly period: string;
  /** Its cells in the columns that make segments. */
  readonly segment: readonly string[];
  /** Its cells in the columns that have no role, and then any period. */
  readonly others: readonly string[];
}

const FORMS = {
  counts: ["trials", "successes"],
  moments: ["mean", "deviation"],
  variances: ["mean", "variance"],
  decisions: ["reward"],
};
export type Form = keyof typeof FORMS;

/** The form that `columns` names, or else the one that the header has. */
export function formOf(sheet: Sheet): Form {
  const { columns = {} } = sheet.source;
  const byVariance = columns.variance !== undefined ||
    (sheet.has("variance") && !sheet.has("deviation") &&
      (columns.mean !== undefined || !(sheet.has("successes") || sheet.has("reward"))));
  const all: Form[] = ["counts", byVariance ? "variances" : "moments", "decisions"];
  const named = all.filter((f) => FORMS[f].some((role) => role !== "trials" && columns[role]));
  if (named.length === 1) {
    for (const role of FORMS[named[0]]) sheet.want(role, { ...ARM_COLUMNS[role], optional: false });
  }
  const forms = (named.length > 0 ? named : all).filter((f) => FORMS[f].every((r) => sheet.has(r)));
  if (forms.length !== 1) {
    sheet.fail(
      `the columns ${someQuoted(sheet.header.names)} fit ` +
        `${forms.length === 0 ? "none" : "more than one"} of the forms for arms; choose one with ` +
        `columns: { trials: NAME, successes: NAME }, { mean: NAME, deviation: NAME } or, for one ` +
        `row a decision, { reward: NAME }`,
    );
  }
  const [form] = forms;
  if (columns.trials && form === "decisions") {
    throw sheet.error(
      `a reward column means one row a decision, which has no trials; ` +
        `for totals, write successes in place of reward`,
    );
  }
  const kept = form === "decisions" ? FORMS[form] : [...FORMS[form], "trials"];
  for (const role of Object.values(FORMS).flat()) if (!kept.includes(role)) sheet.forget(role);
  return form;
}

/** Reads a file of totals, less its rows that hold no numbers. */
export function readTotals(sheet: ArmSheet, form: Form, parts: readonly string[]): Total[] {
  const roles = ["trials", ...FORMS[form]].filter((role) => sheet.has(role));
  const rows: Total[] = [];
  const empty: number[] = [];
  const skipped = new Skipped(sheet);
  sheet.each(() => {
    if (roles.every((role) => isMissing(sheet.cell(role)))) return void empty.push(sheet.line);
    // Spreadsheets leave empty what does not add up. An arm of one trial has no deviation either.
    const isSingle = sheet.has("trials") && sheet.cell("trials") === "1";
    if (
      form !== "counts" && !isSingle && saysSum(sheet.cell("arm")) &&
      isMissing(sheet.cell(FORMS[form][1]))
    ) {
      return sheet.warn(`this row of totals was left out`, sheet.line);
    }
    // No trials have no outcome, and one has no deviation.
    const needed = sheet.has("trials") && sheet.cell("trials") === "0"
      ? []
      : roles.filter((role) => !isSingle || form === "counts" || role !== FORMS[form][1]);
    if (!skipped.skips(needed)) rows.push(totalOf(sheet, form, parts));
  });
  skipped.report();
  const fraction = form === "counts" && rows.every(({ value }) => value <= 1) &&
    rows.find(({ value }) => value % 1 > 0);
  if (fraction) {
    sheet.fail(
      `${sheet.titleOf("successes")} is "${fraction.value}", and no row's is over 1, ` +
        `so these look like rates; give the number of successes, which is the rate times the trials`,
      fraction.line,
    );
  }
  if (rows.length === 0) sheet.fail("no row has any numbers; fill them in", empty[0]);
  if (empty.length > 0) {
    sheet.warn(
      `this row has no numbers, and was skipped` +
        (empty.length > 1 ? ` (${counted(empty.length, "such row")} in all)` : ""),
      empty[0],
    );
  }
  return rows;
}

const GROUPED = /^[1-9]\d{0,2}\.\d{3}$/;

function totalOf(sheet: ArmSheet, form: Form, parts: readonly string[]): Total {
  const trials = sheet.has("trials") ? amountOf(sheet, "trials") : NaN;
  const period = sheet.has("period") ? sheet.cell("period") : "";
  const others = [...sheet.otherCells(), ...sheet.has("period") ? [period] : []];
  const segment = parts.map((role) => sheet.cell(role));
  const row = { name: sheet.cell("arm"), line: sheet.line, trials, period, segment, others };
  // No trials have no mean, and one has no deviation, so exports leave those out.
  const lacks = (role: string, most: number): boolean =>
    trials <= most && isUnknown(sheet.cell(role));
  if (form === "counts") {
    const value = lacks("successes", 0) ? 0 : amountOf(sheet, "successes");
    const [all, won] = [sheet.cell("trials"), sheet.cell("successes")];
    if (value % 1 > 0 && !sheet.source.decimal && [all, won].every((cell) => GROUPED.test(cell))) {
      sheet.fail(
        `${quote(all)} and ${quote(won)} could have decimal points, or points between thousands; ` +
          `beside the file's name, write decimal: "." for the first or decimal: "," for the second`,
      );
    }
    if (value <= trials) return { ...row, value, deviation: NaN };
    sheet.fail(
      `arm ${quote(row.name)} has more successes (${value}) than trials (${trials}); ` +
        `correct the row, or check that the two columns are not swapped`,
    );
  }
  const role = FORMS[form][1];
  const value = lacks("mean", 0) ? 0 : amountOf(sheet, "mean");
  const spread = lacks(role, 1) ? 0 : amountOf(sheet, role);
  if (spread < 0) sheet.fail(`the ${role} is ${spread}; it must be 0 or more`);
  return { ...row, value, deviation: form === "variances" ? Math.sqrt(spread) : spread };
}
