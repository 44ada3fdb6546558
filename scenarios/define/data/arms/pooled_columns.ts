import { entryOf } from "../../../support/collections.ts";
import { plain, someQuoted } from "../../../support/text/words.ts";
import { flagOf, isMissing, readingsOf } from "../sheet/cells.ts";
import { SEGMENT, TIME } from "../sheet/columns.ts";
import { asYaml } from "../sheet/data_file.ts";
import { isAmong } from "../sheet/header.ts";
import { MEASURE } from "../sheet/titles.ts";
import { confounds } from "./confounding.ts";
import type { ArmSheet } from "./source.ts";
import type { SplitColumns } from "./split.ts";

/** Some trials of one arm: how many, and the sums of their rewards and of those squared. */
interface Tally {
  trials: number;
  sum: number;
  squares: number;
}

/** For each value of a column, a tally for each arm. */
type Table = Map<string, Map<string, Tally>>;

/** A column with more values tells rows apart, and not groups of them. */
const MOST_VALUES = 1000;
/** These bound the time and memory that the questions take. */
const [MOST_COLUMNS, MOST_TALLIES] = [64, 200_000];

/** The name of a column that a logger fills in from the arm that it served, or from its reward. */
const BOOKKEEPING = /probab|propensity|pscore|^(defaulted|uncounted)\b/i;

/** The name of a column that says which test a row comes from. */
const TEST = /(experiment|(^|ab|[\W_])(test|exp|study))[\W_]?(name|id|key)?$/i;

/** The rewards of each arm, split by each column that pooling ignores, to see what it hides. */
export class PooledColumns {
  readonly #tables: (Table | undefined)[];
  readonly #sizes: number[];

  constructor(readonly sheet: ArmSheet) {
    const { segmentedBy = [], ignore = [] } = sheet.source;
    this.#tables = sheet.others.slice(0, MOST_COLUMNS).map((name) =>
      isAmong(name, [...segmentedBy, ...ignore]) || BOOKKEEPING.test(name) ? undefined : new Map()
    );
    this.#sizes = this.#tables.map(() => 0);
  }

  add(arm: string, cells: readonly string[], trials: number, sum: number, squares: number): void {
    this.#tables.forEach((table, column) => {
      if (!table || trials === 0) return;
      const cell = cells[column];
      // Each moment is a value of its own, so a timestamp counts as its day.
      const value = cell.length > 15 && /^([\d/.-]{8,10})[T ]\d\d?:/.exec(cell)?.[1] || cell;
      const arms = table.get(value) ?? table.set(value, new Map()).get(value)!;
      let tally = arms.get(arm);
      if (!tally) {
        arms.set(arm, tally = { trials: 0, sum: 0, squares: 0 });
        if (++this.#sizes[column] > MOST_TALLIES || table.size > MOST_VALUES) {
          this.#tables[column] = undefined;
        }
      }
      tally.trials += trials, tally.sum += sum, tally.squares += squares;
    });
  }

  /** Refuses a column across which the rows should not be pooled, unless `splits` sees to it. */
  question(splits: Pick<SplitColumns, "covers">): void {
    const { within = "none" } = this.sheet.source;
    this.#tables.forEach((table, column) => {
      if (!table || table.size < 2) return;
      const name = this.sheet.others[column];
      // A column that `within` names is known to part the audience.
      if (Array.isArray(within) && isAmong(name, within)) return;
      const isOpen = within !== "none" && !splits.covers(column);
      const doubt = severalTests(name, table) ?? unlikeMeasures(name, table) ??
        (isOpen ? unevenSplit(name, table) : undefined);
      if (doubt) this.sheet.doubt(`${doubt}, write ignore: [${asYaml(name)}]`);
    });
  }
}

function totalOf(tallies: Iterable<Tally>): Tally {
  const all = { trials: 0, sum: 0, squares: 0 };
  for (const { trials, sum, squares } of tallies) {
    all.trials += trials, all.sum += sum, all.squares += squares;
  }
  return all;
}

function meanOf({ trials, sum }: Tally): number {
  return sum / trials;
}

function varianceOf(tally: Tally): number {
  return Math.max(tally.squares / tally.trials - meanOf(tally) ** 2, 0);
}

function byArm(table: Table): Table {
  const arms: Table = new Map();
  for (const [value, tallies] of table) {
    for (const [arm, tally] of tallies) entryOf(arms, arm, () => new Map()).set(value, tally);
  }
  return arms;
}

function severalTests(name: string, table: Table): string | undefined {
  // With one arm to each value, the column is only another name for the arms.
  if (!TEST.test(name) || table.values().every(({ size }) => size < 2)) return undefined;
  return `${rowsOf(name, table)} seem to be different tests; ${keepOne(name, table)}, or play ` +
    `each with groupBy: ${asYaml(name)}; or to pool them`;
}

function rowsOf(name: string, table: Table): string {
  return `rows with different values of ${plain(name)} (${someQuoted(table.keys())})`;
}

function keepOne(name: string, table: Table): string {
  const values = [...table.keys()];
  const value = values.find((one) => meanOf(totalOf(table.get(one)!.values())) !== 0) ?? values[0];
  return `keep one, as with where: { ${asYaml(name)}: ${asYaml(value)} }`;
}

/**
 * Whether a column is a second outcome, as "conversion" is beside an amount: it holds numbers or
 * flags, or all its values but one give the reward away.
 */
function isOutcome(name: string, table: Table): boolean {
  const isAmount = (value: string): boolean =>
    isMissing(value) || flagOf(value) !== undefined ||
    Object.values(readingsOf(value)).some(Number.isFinite);
  if (table.keys().every(isAmount)) return !/id$/i.test(name);
  // A log of events has a row for each, so there a view and its purchase count as two decisions.
  if (/^event|metric|measure|kpi/i.test(name)) return false;
  const open = table.values().map((arms) => totalOf(arms.values()))
    .filter((all) => varianceOf(all) > 1e-12 || (all.trials === 1 && all.sum !== 0));
  return open.toArray().length < 2;
}

/** Values that measure different things: by the column's name, their scales, or equal trials. */
function unlikeMeasures(name: string, table: Table): string | undefined {
  const arms = [...byArm(table).values()];
  if (TIME.test(name) || SEGMENT.test(name) || arms.every(({ size }) => size < 2)) return undefined;
  if (isOutcome(name, table)) return undefined;
  const totals = Array.from(table.values(), (tallies) => totalOf(tallies.values()))
    .sort((a, b) => meanOf(a) - meanOf(b));
  const [low, high] = [totals[0], totals.at(-1)!];
  const error = Math.sqrt(varianceOf(low) / low.trials + varianceOf(high) / high.trials);
  const differ = meanOf(high) - meanOf(low) > 5 * error &&
    arms.every(({ size }) => size === table.size) && table.keys().every((v) => /\p{L}/u.test(v));
  const recounted = arms.every((arm) => new Set(arm.values().map((t) => t.trials)).size === 1);
  const outOfScale = meanOf(low) > 0 && meanOf(high) > 10 * meanOf(low);
  if (!MEASURE.test(name) && !(differ && (recounted || outOfScale))) return undefined;
  return `${rowsOf(name, table)} seem to measure different things; ${keepOne(name, table)}; or ` +
    `to pool them`;
}

/** Simpson's paradox, in a column that may as well be an effect of the arm. */
function unevenSplit(name: string, table: Table): string | undefined {
  const totals = Array.from(table.values(), (arms) => totalOf(arms.values()));
  const { trials } = totalOf(totals);
  // A column that gives the reward away, as "converted" does for revenue, is an effect of the arm.
  if (totalOf(totals.filter((tally) => varianceOf(tally) < 1e-12)).trials > trials / 3) return;
  const arms = byArm(table);
  const indexes = new Map(arms.keys().map((arm, index) => [arm, index]));
  const pooled = arms.values().map((tallies) => totalOf(tallies.values())).map((all) => (
    { trials: all.trials, mean: meanOf(all), deviation: Math.sqrt(varianceOf(all)) }
  ));
  const strata = table.values().map((tallies) =>
    Array.from(tallies, ([arm, tally]) => ({ ...tally, arm: indexes.get(arm)! }))
  );
  if (!confounds([...strata], [...pooled], true)) return;
  return `the arms' shares of the trials change with ${plain(name)}, and so do the rewards; if ` +
    `that was known before the arm was chosen, write within: [${asYaml(name)}], and if it is an ` +
    `effect of the arm`;
}
