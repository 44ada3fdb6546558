import { InputError } from "../../streams/model/errors.ts";
import { counted } from "../text/numbers.ts";
import { quote } from "../text/words.ts";

/** The most periods in a file. */
const MAX_PERIODS = 10_000;

const BY_NUMBER = new Intl.Collator("en", { numeric: true }).compare;

/**
 * Each period's rows, arm by arm, in the order of play. Every arm must have rows in every period,
 * since no rate is made up.
 */
export function byPeriod<Row>(
  file: string,
  arms: readonly { readonly name: string; readonly rows: readonly Row[] }[],
  periodOf: (row: Row) => string,
  lineOf: (row: Row) => number,
): { name: string; rows: Row[][] }[] {
  const split = arms.map(({ rows }) => Map.groupBy(rows, periodOf));
  const firsts = new Map<string, number>();
  for (const [name, [row]] of split.flatMap((periods) => [...periods])) {
    firsts.set(name, Math.min(firsts.get(name) ?? Infinity, lineOf(row)));
  }
  if (firsts.size > MAX_PERIODS) {
    throw new InputError(
      `${file} has ${counted(firsts.size, "period")}, and the limit is ` +
        `${MAX_PERIODS.toLocaleString("en")}; use longer ones, such as days`,
    );
  }
  const names = [...firsts.keys()].sort((a, b) => firsts.get(a)! - firsts.get(b)!);
  return (tellOrder(names) ? names.sort(BY_NUMBER) : names).map((name) => ({
    name,
    rows: split.map((periods, arm) => {
      if (periods.has(name)) return periods.get(name)!;
      throw new InputError(
        `${file}: arm ${quote(arms[arm].name)} has no trials in the period ${
          quote(name)
        }, and so ` +
          `no rate then; use longer periods, or leave out that period or that arm with where`,
      );
    }),
  }));
}

/** Whether names sort into the order of time, as `week 10` and `2024-03-01` do and `1/3/24` cannot. */
function tellOrder(names: readonly string[]): boolean {
  const forms = new Set(names.map((name) => name.replace(/\d+/g, "0")));
  return forms.size === 1 && names.every((name) => /^[^\d-]*\d+\D*$|^\d{4}[-/.]/.test(name));
}
