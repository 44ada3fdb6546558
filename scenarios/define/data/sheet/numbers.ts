import { eachRecord } from "../../../support/files/csv.ts";
import { quote } from "../../../support/text/words.ts";
import {
  type DecimalMark,
  flagOf,
  moneyOf,
  plainNumber,
  type Readings,
  readingsOf,
} from "./cells.ts";

/** `credits` are counts that may have fractions, as conversions shared between adverts do. */
export type CellKind = "number" | "count" | "credits" | "probability" | "flag";

/** How far outside 0 to 1 floating point, single precision included, can put a probability. */
const ROUNDING = 1e-6;

const VALID = {
  number: { test: Number.isFinite, must: "a number" },
  count: {
    test: (value: number) => Number.isSafeInteger(value) && value >= 0,
    must: "a whole number, 0 or more",
  },
  credits: { test: (value: number) => value >= 0 && value < Infinity, must: "a number, 0 or more" },
  probability: {
    test: (value: number) => value >= -ROUNDING && value <= 1 + ROUNDING,
    must: "from 0 to 1",
  },
  flag: { test: (value: number) => value === 0 || value === 1, must: "1 or 0, or true or false" },
};

/** What reading a number needs of the file that it stands in. */
interface File {
  readonly text: string;
  readonly delimiter: string;
  readonly decimal: DecimalMark | undefined;
  /** Whether its format has numbers, which were written into the text with a decimal point. */
  readonly typed: boolean;
  readonly columns: ReadonlyMap<
    string,
    { readonly index: number; readonly holds: "label" | CellKind }
  >;
  /** Refuses the current row. `problem` follows the column's name. */
  fail(column: number, problem: string): never;
}

/** Reads one file's numbers, which share a decimal mark and, within a column, a currency. */
export class Numbers {
  /** The first number that was read otherwise than it might be, for the note. */
  inferred: string | undefined;
  /** The first currency that each column named. */
  readonly #currencies = new Map<number, string>();
  #marks: ReadonlySet<DecimalMark> | undefined;

  constructor(private readonly file: File) {}

  read(cell: string, column: number, holds: CellKind): number {
    const { decimal } = this.file;
    let value = decimal === "," ? NaN : plainNumber(cell);
    if (Number.isNaN(value)) value = this.#closely(column, cell, holds);
    if (VALID[holds].test(value)) return holds === "probability" && value < 0 ? 0 : value;
    const mark = decimal && Number.isNaN(value) ? `, with "${decimal}" as its decimal mark` : "";
    this.file.fail(column, `is ${quote(cell)}; it must be ${VALID[holds].must}${mark}`);
  }

  #closely(column: number, cell: string, holds: CellKind): number {
    const flag = flagOf(cell);
    if (flag !== undefined) return flag;
    const fraction = holds === "probability" && /^(\d+) ?\/ ?(\d+)$/.exec(cell);
    if (fraction) return Number(fraction[1]) / Number(fraction[2]);
    if (holds === "credits" && cell.endsWith("%")) {
      this.file.fail(column, `is ${quote(cell)}; it must be a count, and not a rate`);
    }
    const money = holds === "number" ? moneyOf(cell) : undefined;
    if (money) this.#demandCurrency(column, money.currency);
    const readings = readingsOf(money?.amount ?? cell);
    const { ".": point, ",": comma } = readings;
    if (this.file.decimal) return readings[this.file.decimal];
    if (Number.isNaN(point)) return comma;
    if (Number.isNaN(comma) || point === comma) return point;
    const mark = this.#markFor(cell, readings, holds);
    if (!mark) {
      this.file.fail(
        column,
        `is ${quote(cell)}, which could be ${point} or ${comma}; beside ` +
          `the file's name, write decimal: "." for the first or decimal: "," for the second`,
      );
    }
    if (readings[mark] !== Number(cell)) this.inferred ??= `${quote(cell)} as ${readings[mark]}`;
    return readings[mark];
  }

  #demandCurrency(column: number, currency: string): void {
    const first = this.#currencies.get(column) ?? currency;
    this.#currencies.set(column, first);
    if (first === currency) return;
    this.file.fail(column, `mixes ${first} and ${currency}; convert them to one currency`);
  }

  /** The mark for a cell such as 1.234, if the rest of the file or its column leaves only one. */
  #markFor(cell: string, readings: Readings, holds: CellKind): DecimalMark | undefined {
    if (this.file.typed && cell.includes(".")) return ".";
    const marks = this.#marks ??= this.#marksInUse();
    if (marks.size === 1) return [...marks][0];
    const whole = holds === "credits" || moneyOf(cell) ? "count" : holds;
    // Where commas part the cells, a point is a decimal point, and no count or price has a decimal comma.
    const usual = this.file.delimiter === "," && (cell.includes(".") || whole === "count");
    return usual && marks.size === 0
      ? "."
      : onlyMark(readings, holds === "credits" ? whole : holds);
  }

  /** The decimal marks that the file's unambiguous numbers show. */
  #marksInUse(): Set<DecimalMark> {
    if (this.file.delimiter === "," && !this.file.text.includes('"')) return new Set(["."]);
    const [marks, ifWhole] = [new Set<DecimalMark>(), new Set<DecimalMark>()];
    const numeric = [...this.file.columns.values()].filter(({ holds }) => holds !== "label");
    eachRecord(this.file.text, this.file.delimiter, (cells) => {
      for (const { index, holds } of numeric) {
        const cell = cells[index]?.trim() ?? "";
        if (!/[.,]/.test(cell)) continue;
        const readings = readingsOf(moneyOf(cell)?.amount ?? cell);
        const mark = onlyMark(readings, holds as CellKind);
        const likely = holds === "credits" && onlyMark(readings, "count");
        if (mark) marks.add(mark);
        else if (likely) ifWhole.add(likely);
      }
    });
    return marks.size > 0 ? marks : ifWhole;
  }
}

/** The one decimal mark under which a cell is what its column holds, if there is just one. */
function onlyMark(readings: Readings, holds: CellKind): DecimalMark | undefined {
  const [point, comma] = [VALID[holds].test(readings["."]), VALID[holds].test(readings[","])];
  return point === comma ? undefined : point ? "." : ",";
}
