import { entryOf } from "../../../support/collections.ts";
import { nearest, plain, quote } from "../../../support/text/words.ts";
import { isAmong } from "../sheet/header.ts";
import type { Arm, Scale, UnevenSplit } from "./arm.ts";
import { confounds } from "./confounding.ts";
import { type ArmSheet, titlesBeside } from "./source.ts";
import { SplitColumn } from "./split_column.ts";
import { type Cell, evened, largestOf, type Table } from "./within.ts";

/** A file's rows, column by column: each one's arm, its trials, and the sum of their rewards. */
export interface SplitRows {
  readonly arm: readonly number[];
  readonly trials: readonly number[];
  readonly sum: readonly number[];
}

/** With less of an arm's trials comparable than this share, it ran apart from the others. */
const APART = 0.02;

/** Gathers the columns that tell when, or for whom, each row's arm was chosen. */
export class SplitColumns {
  #columns: (SplitColumn | undefined)[] | undefined;
  readonly #names: readonly string[];

  constructor(readonly sheet: ArmSheet) {
    const { within } = sheet.source;
    this.#names = titlesBeside(sheet);
    for (const name of Array.isArray(within) ? within : []) {
      if (isAmong(name, this.#names)) continue;
      const problem = `there is no column ${quote(name)} to compare within`;
      sheet.fail(`${problem}; ${nearest(name, sheet.others)}`, sheet.header.line);
    }
  }

  /** `cells` are a row's in the columns that have no role, and then any period. */
  add(cells: readonly string[]): void {
    this.#columns ??= this.#choose(cells);
    this.#columns.forEach((column, at) => column?.add(cells[at]));
  }

  /** Whether this takes care of the column with that index. */
  covers(column: number): boolean {
    return this.#columns?.[column] !== undefined;
  }

  /** Undefined if the rows can be pooled. */
  splitOf(rows: SplitRows, arms: readonly Arm[], scale: Scale): UnevenSplit | undefined {
    const every = [...rows.arm.keys()];
    const changing = (this.#columns ?? []).flatMap((column) => {
      const strata = column?.strata(rows.trials, arms.length);
      if (!column || !strata) return [];
      const table = tableOf(rows, strata, every);
      // With one value to each arm, a column such as its channel only describes the arms.
      const describes = !column.isTime && !column.isNamed && table.flat().length === arms.length;
      return !describes && confounds(table, arms) ? [{ name: column.name, strata }] : [];
    });
    if (changing.length === 0) return undefined;
    const strata = changing.map(({ strata }) => strata).reduce(crossed);
    const evenedAmong = (some: readonly number[], arms: readonly Arm[]): Arm[] =>
      evened(tableOf(rows, strata, some), arms, scale);
    const even = evenedAmong(every, arms);
    const columns = changing.map(({ name }) => plain(name));
    const isApart = even.map(({ trials }, at) => trials < APART * arms[at].trials);
    if (!isApart.includes(true)) return { columns, arms: even, evenedAmong };
    const largest = largestOf(arms);
    const other = arms.find((_, at) => isApart[at] && at !== largest) ??
      arms[largest === 0 ? 1 : 0];
    this.sheet.doubt(
      `${quote(other.name)} and ${quote(arms[largest].name)} have next to no ` +
        `${columns.join(" and ")} in common, so what looks like a difference between them may be ` +
        `one of ${columns[0]}; keep arms that ran side by side, with where, or to pool the rows ` +
        `all the same, write within: none`,
    );
    return undefined;
  }

  /** For rewards from 0 up: each arm's best mean in a stretch of time, less three standard errors. */
  peaksOf(rows: SplitRows, arms: readonly Arm[]): number[] | undefined {
    if (!this.sheet.source.findsPeaks) return undefined;
    const peaks = arms.map(({ mean }) => mean);
    for (const column of this.#columns ?? []) {
      const strata = (column?.isTime || column?.isNamed) && column.strata(rows.trials, arms.length);
      if (!strata) continue;
      for (const { arm, trials, sum } of tableOf(rows, strata, [...rows.arm.keys()]).flat()) {
        const error = arms[arm].deviation * Math.sqrt(sum / arms[arm].mean) / trials;
        if (sum > 0) peaks[arm] = Math.max(peaks[arm], sum / trials - 3 * error);
      }
    }
    return peaks;
  }

  #choose(first: readonly string[]): (SplitColumn | undefined)[] {
    const { within = "none", segmentedBy = [], ignore } = this.sheet.source;
    if (within === "none") return [];
    const named = [...within === "auto" ? [] : within, ...segmentedBy];
    return this.#names.map((name, at) => {
      const isNamed = isAmong(name, named) || at === this.sheet.others.length;
      if (!isNamed && isAmong(name, ignore)) return undefined;
      return SplitColumn.of(name, first[at], isNamed);
    });
  }
}

function tableOf(rows: SplitRows, strata: ArrayLike<number>, some: readonly number[]): Table {
  const table = new Map<number, Map<number, Cell>>();
  for (const row of some) {
    const [arm, stratum] = [rows.arm[row], strata[row]];
    const cells = table.get(stratum) ?? table.set(stratum, new Map()).get(stratum)!;
    const cell = cells.get(arm) ?? cells.set(arm, { arm, trials: 0, sum: 0 }).get(arm)!;
    cell.trials += rows.trials[row], cell.sum += rows.sum[row];
  }
  return Array.from(table.values(), (cells) => [...cells.values()]);
}

/** A stratum for each combination of two columns' strata. */
function crossed(one: ArrayLike<number>, other: ArrayLike<number>): ArrayLike<number> {
  const numbers = new Map<number, number>();
  return Int32Array.from(one, (stratum, row) => {
    const key = stratum * (one.length + 2) + other[row];
    return entryOf(numbers, key, () => numbers.size);
  });
}
