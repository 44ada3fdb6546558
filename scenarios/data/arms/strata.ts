import type { Context } from "../../files/context.ts";
import { number } from "../../text/numbers.ts";
import { plain, quote, some } from "../../text/words.ts";
import { SEGMENT, TIME } from "../sheet/columns.ts";
import { keyOf } from "../sheet/header.ts";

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

/** The name of a column that says what a row measures, or in which unit. */
const MEASURE =
  /metric|measure|kpi|goal|currency|^(variable|units?)$|^(event|conversion|result).?(name|type|action|indicator)?$/i;

/** The name of a column that says which test a row comes from. */
const TEST = /(experiment|(^|ab|[\W_])(test|exp|study))[\W_]?(name|id|key)?$/i;

/** The rewards of each arm, split by each column that pooling ignores, to see what it hides. */
export class Strata {
  readonly #tables: (Table | undefined)[];
  readonly #sizes: number[];

  constructor(readonly columns: readonly string[], unpooled: readonly string[] = []) {
    const skipped = new Set(unpooled.map(keyOf));
    this.#tables = columns.slice(0, MOST_COLUMNS).map((name) =>
      skipped.has(keyOf(name)) ? undefined : new Map()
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

  /** Warns of each column across which the rows should not have been pooled. */
  question(file: string, { warn }: Context): void {
    this.#tables.forEach((table, column) => {
      if (!table || table.size < 2) return;
      const name = plain(this.columns[column]);
      const doubt = severalTests(name, table) ?? unlikeMeasures(name, table) ??
        unevenSplit(name, table, this.#tables.length);
      if (doubt) warn(`${file}: ${doubt}`);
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
    for (const [arm, tally] of tallies) {
      arms.set(arm, (arms.get(arm) ?? new Map()).set(value, tally));
    }
  }
  return arms;
}

function severalTests(name: string, table: Table): string | undefined {
  // With one arm to each value, the column is only another name for the arms.
  if (!TEST.test(name) || table.values().every(({ size }) => size < 2)) return undefined;
  return `${werePooled(name, table)}, and seem to be different tests; if so, ` +
    `${keepOne(name, table)}, or play each with groupBy: ${name}`;
}

function werePooled(name: string, table: Table): string {
  return `rows with different values of ${name} (${
    some([...table.keys()].map(quote))
  }) were pooled`;
}

function keepOne(name: string, table: Table): string {
  return `keep one, as with where: { ${name}: ${plain(table.keys().next().value!)} }`;
}

/** Values that measure different things: by the column's name, their scales, or equal trials. */
function unlikeMeasures(name: string, table: Table): string | undefined {
  const arms = [...byArm(table).values()];
  if (TIME.test(name) || SEGMENT.test(name) || arms.every(({ size }) => size < 2)) return undefined;
  const totals = Array.from(table.values(), (tallies) => totalOf(tallies.values()))
    .sort((a, b) => meanOf(a) - meanOf(b));
  const [low, high] = [totals[0], totals.at(-1)!];
  const error = Math.sqrt(varianceOf(low) / low.trials + varianceOf(high) / high.trials);
  const differ = meanOf(high) - meanOf(low) > 5 * error &&
    arms.every(({ size }) => size === table.size) && table.keys().every((v) => /\p{L}/u.test(v));
  const recounted = arms.every((arm) => new Set(arm.values().map((t) => t.trials)).size === 1);
  const outOfScale = meanOf(low) > 0 && meanOf(high) > 10 * meanOf(low);
  if (!MEASURE.test(name) && !(differ && (recounted || outOfScale))) return undefined;
  return `${werePooled(name, table)}, and seem to measure different things; if so, ` +
    keepOne(name, table);
}

/**
 * Simpson's paradox: compares each arm with the largest, both pooled and within each value (with
 * Mantel and Haenszel's weights). Speaks if the two differ by more than a random split explains.
 */
function unevenSplit(name: string, table: Table, columns: number): string | undefined {
  const totals = new Map(table.entries().map(([value, arms]) => [value, totalOf(arms.values())]));
  const all = totalOf(totals.values());
  // A column that gives the reward away, as "converted" does for revenue, is an effect of the arm.
  const settled = totalOf(totals.values().filter((tally) => varianceOf(tally) < 1e-12));
  if (settled.trials > all.trials / 3) return undefined;
  const within = totals.values().reduce((s, t) => s + t.trials * varianceOf(t), 0) / all.trials;
  const between = Math.max(varianceOf(all) - within, 0);
  const arms = Array.from(byArm(table), ([arm, by]) => ({ arm, by, ...totalOf(by.values()) }));
  const base = arms.reduce((a, b) => b.trials > a.trials ? b : a);
  // Three standard errors, and more the more comparisons there are.
  let worst = Math.sqrt(9 + 2 * Math.log(arms.length * columns));
  let doubt: string | undefined;
  for (const one of arms.filter((arm) => arm !== base)) {
    const shared = [...one.by].filter(([value]) => base.by.has(value)).map(([value, ours]) => {
      const theirs = base.by.get(value)!;
      return { ours, theirs, weight: 1 / (1 / ours.trials + 1 / theirs.trials) };
    });
    const sum = (of: (pair: typeof shared[0]) => number): number =>
      shared.reduce((total, pair) => total + of(pair), 0);
    if (shared.length === 0 && TIME.test(name) && table.size > arms.length) {
      doubt ??= `${quote(one.arm)} and ${quote(base.arm)} have no ${name} in common, so what ` +
        `looks like a difference between them may be a change over time`;
    }
    const covered = Math.max(
      sum(({ ours }) => ours.trials) / one.trials,
      sum(({ theirs }) => theirs.trials) / base.trials,
    );
    if (covered < 0.5) continue;
    const weight = sum((pair) => pair.weight);
    const alike = sum((p) => p.weight * (meanOf(p.ours) - meanOf(p.theirs))) / weight;
    const pooled = meanOf(one) - meanOf(base);
    const pooledError = 1 / one.trials + 1 / base.trials;
    const chance = within * Math.max(1 / weight - pooledError, 0) + between * pooledError;
    const gap = Math.abs(pooled - alike);
    const matters = gap > Math.sqrt(varianceOf(all) * pooledError) &&
      (gap > 0.01 * Math.abs(meanOf(base)) || pooled * alike < 0);
    if (!matters || !(gap > worst * Math.sqrt(chance)) || chance === 0) continue;
    worst = gap / Math.sqrt(chance);
    const level = sum((pair) => pair.weight * meanOf(pair.theirs)) / weight;
    doubt = `the arms' shares of the trials change with ${name}, and so do the rewards, so ` +
      `pooling misleads: pooled, ${quote(one.arm)} is ${against(pooled, meanOf(base))} than ` +
      `${quote(base.arm)}, but within each ${name} it averages ${
        against(alike, level)
      }; keep rows ` +
      `that were split alike, with where: { ${name}: … }`;
  }
  return doubt;
}

function against(difference: number, level: number): string {
  const size = Math.abs(difference);
  return `${level > 0 ? `${number(100 * size / level, 2)}%` : number(size)} ` +
    (difference < 0 ? "worse" : "better");
}
