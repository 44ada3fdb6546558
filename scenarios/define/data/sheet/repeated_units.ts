import { crc32 } from "node:zlib";
import { sumOver } from "../../../support/collections.ts";
import { plain } from "../../../support/text/words.ts";
import { isPlaceholder } from "./cells.ts";
import { isAmong, keyOf } from "./header.ts";
import type { Sheet } from "./sheet.ts";

/** The name of a column that says who or what an arm may have been drawn for. */
const UNIT = new RegExp(
  "(user|visitor|customer|client|account|member|unit|session|visit|device|anonymous|distinct|cookie|" +
    "person|player|patient|subject|participant|decision|request|impression)" +
    "(pseudo)?(id|uuid|key|hash)$|^(user(name)?|visitor|customer|unit|session|decision|u?u?id|email)$",
);

/** Past this many units, a half of them is followed, picked by a hash of their names. */
const MOST_UNITS = 50_000;

/** Repeats that can add less than a tenth to an estimate's variance are let be. */
const HARMLESS = 1.1;

/** The chance of refusing a log whose arms were drawn afresh for each row. */
const FALSE_ALARM = 0.001;

interface Unit {
  /** Null once it has had two. */
  arm: string | null;
  rows: number;
  /** Of −ln(propensity) over its rows: the sum, and the greatest. */
  surprise: number;
  greatest: number;
}

/**
 * Finds units that kept their arm over several rows, as in a log of a test's page views. Those rows
 * are one draw, and counting each would prove what the log does not show.
 */
export class RepeatedUnits {
  readonly #columns: { name: string; at: number; mask: number; units: Map<string, Unit> }[];
  readonly #rowsByArm = new Map<string, { count: number }>();

  constructor(private readonly sheet: Sheet) {
    this.#columns = sheet.others.map((name, at) => ({ name, at, mask: 0, units: new Map() }))
      .filter(({ name }) => UNIT.test(keyOf(name)) && !isAmong(name, sheet.source.ignore));
  }

  /** Takes in the current row. Where `propensity` is NaN, the arm's share of the rows stands for it. */
  add(arm: string, propensity: number): void {
    if (this.#columns.length === 0) return;
    (this.#rowsByArm.get(arm) ?? this.#rowsByArm.set(arm, { count: 0 }).get(arm)!).count++;
    const [cells, surprise] = [this.sheet.otherCells(), -Math.log(propensity)];
    for (const column of this.#columns) {
      const [{ units }, name] = [column, cells[column.at]];
      if (column.mask && crc32(name) & column.mask) continue;
      const unit = units.get(name);
      if (unit) {
        if (unit.arm !== arm) unit.arm = null;
        unit.rows++;
        unit.surprise += surprise;
        unit.greatest = Math.max(unit.greatest, surprise);
      } else if (!isPlaceholder(name)) {
        // A slice of a piece of the file would keep the whole piece in memory.
        units.set(structuredClone(name), { arm, rows: 1, surprise, greatest: surprise });
        if (units.size <= MOST_UNITS) continue;
        column.mask = 2 * column.mask + 1;
        for (const key of units.keys()) if (crc32(key) & column.mask) units.delete(key);
      }
    }
  }

  /** Refuses the file if units kept their arms more than fresh draws would, and often enough to matter. */
  question(): void {
    const all = sumOver([...this.#rowsByArm.values()], ({ count }) => count);
    for (const column of this.#columns) {
      const units = [...column.units.values()];
      // Half is staked on each unit keeping its first arm, at the odds of fresh draws.
      const evidence = sumOver(units, ({ arm, rows, surprise, greatest }) => {
        if (arm === null) return -Math.LN2;
        const odds = Number.isNaN(surprise)
          ? (rows - 1) * Math.log(all / this.#rowsByArm.get(arm)!.count)
          : surprise - greatest;
        return odds + Math.log1p(Math.exp(-odds)) - Math.LN2;
      });
      const inflation = sumOver(units, ({ arm, rows }) => arm === null ? rows : rows ** 2) /
        sumOver(units, ({ rows }) => rows);
      if (evidence <= -Math.log(FALSE_ALARM) || inflation <= HARMLESS) continue;
      const name = plain(column.name);
      this.sheet.doubtOf(
        column.name,
        `rows with the same ${name} keep the same arm, so they are one decision, and counting ` +
          `each would overstate the evidence; give one row for each ${name}, with its total reward`,
      );
    }
  }
}
