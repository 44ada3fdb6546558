import { InputError } from "../../../streams/model/errors.ts";
import type { Context } from "../../files/context.ts";
import { counted, number } from "../../text/numbers.ts";
import { quote } from "../../text/words.ts";

/** The most periods in a file. */
const MAX_PERIODS = 10_000;

/** Compares text with the numbers in it as numbers. */
export const BY_NUMBER: (a: string, b: string) => number =
  new Intl.Collator("en", { numeric: true }).compare;

/**
 * Each period's rows, arm by arm, in the order of play. Every arm must have rows in every period,
 * since no rate is made up.
 */
export function byPeriod<Row>(
  file: string,
  arms: readonly { readonly name: string; readonly rows: readonly Row[] }[],
  periodOf: (row: Row) => string,
  lineOf: (row: Row) => number,
  context: Context,
): { name: string; rows: Row[][] }[] {
  const split = arms.map(({ rows }) => Map.groupBy(rows, periodOf));
  const firsts = new Map<string, number>();
  for (const [name, [row]] of split.flatMap((periods) => [...periods])) {
    firsts.set(name, Math.min(firsts.get(name) ?? Infinity, lineOf(row)));
  }
  if (firsts.size > MAX_PERIODS) {
    throw new InputError(
      `${file} has ${counted(firsts.size, "period")}, and the limit is ` +
        `${number(MAX_PERIODS)}; use longer ones, such as days`,
    );
  }
  const names = [...firsts.keys()].sort((a, b) => firsts.get(a)! - firsts.get(b)!);
  return inOrder(names, file, context).map((name) => ({
    name,
    rows: split.map((periods, arm) => {
      if (periods.has(name)) return periods.get(name)!;
      throw new InputError(
        `${file}: arm ${quote(arms[arm].name)} has no trials in the period ` +
          `${quote(name)}, and so no rate then; use longer periods, or ` +
          `leave out that period or that arm with where`,
      );
    }),
  }));
}

const DATE = /\d[-/.]\s?\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/** Sorts the names if they tell their order, and warns where that order may not be the true one. */
function inOrder(names: readonly string[], file: string, { warn }: Context): readonly string[] {
  const played = tellOrder(names) ? names.toSorted(BY_NUMBER) : names;
  // Weeks 51, 52, 1, 2 rise but for one fall, where the year turns.
  const falls = names.filter((name, i) => i > 0 && BY_NUMBER(names[i - 1], name) > 0).length;
  const wraps = names.length > 2 && falls === 1 && BY_NUMBER(names[0], names.at(-1)!) > 0;
  const isDated = names.every((name) => DATE.test(name));
  if (names.length > 1 && (played === names ? isDated : wraps && !isDated)) {
    warn(
      `${file}: the periods are played from ${quote(played[0])} to ${quote(played.at(-1)!)}, ` +
        `${played === names ? "as the file lists them" : "by number, unlike in the file"}; if ` +
        `that is not the order of time, write them with the year first, as in 2024-01-31`,
    );
  }
  return played;
}

/** Whether names sort into the order of time, as `week 10` and `2024-03-01` do and `1/3/24` cannot. */
function tellOrder(names: readonly string[]): boolean {
  const forms = new Set(names.map((name) => name.replace(/\d+/g, "0")));
  return forms.size === 1 && names.every((name) => /^[^\d-]*\d+\D*$|^\d{4}[-/.]/.test(name));
}
