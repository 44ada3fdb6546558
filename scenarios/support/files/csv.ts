import papaparse from "papaparse";
import { printable } from "../text/printable.ts";

interface Parsed<Data> {
  readonly data: Data;
  readonly errors: readonly unknown[];
}

/** What is used of the package. Its published types load Node's, on which `deno doc` warns 82 times. */
const Papa: {
  unparse(table: { fields: string[]; data: unknown[][] } | string[][], options: object): string;
  parse(
    text: string,
    options: { step?(record: Parsed<string[]>): void; [option: string]: unknown },
  ): Parsed<string[][]>;
} = papaparse;

/** Text that a spreadsheet would run as a formula. A signed number is only a number to it. */
const FORMULA = /^(?![+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$)[=+\-@\t\r]/i;

/** Rows as CSV, each line ended. The columns are all the rows' keys, in order of appearance. */
export function toCsv(
  rows: readonly Readonly<Record<string, unknown>>[],
  { header = true }: { header?: boolean } = {},
): string {
  if (rows.length === 0) return "";
  const keys = new Set<string>();
  for (const row of rows) for (const key in row) keys.add(key);
  const names = [...keys];
  const fields = names.map(withoutControlCharacters);
  const data = rows.map((row) => names.map((key) => cellOf(row[key])));
  return Papa.unparse({ fields, data }, { header, newline: "\n", escapeFormulae: FORMULA }) + "\n";
}

/** A cell without the apostrophe that `toCsv` puts before what looks like a formula. */
export function unescaped(cell: string): string {
  return cell.replace(/^'(?=[=+\-@])/, "");
}

function cellOf(value: unknown): unknown {
  const cell = typeof value === "object" && value !== null ? JSON.stringify(value) : value;
  return typeof cell === "string" ? withoutControlCharacters(cell) : cell;
}

/** Spells out the control characters that would steer a terminal that shows the file. */
function withoutControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]/gu, printable);
}

/** Rows of cells as they are, each line ended: for Belay to read back, not for a spreadsheet. */
export function toRecords(rows: string[][], delimiter: string): string {
  return rows.length === 0 ? "" : Papa.unparse(rows, { delimiter, newline: "\n" }) + "\n";
}

/** The cells of the first records of a text. */
export function firstRecords(text: string, delimiter: string, count: number): string[][] {
  return Papa.parse(text, { delimiter, newline: "\n", preview: count, fastMode: false }).data;
}

/**
 * Visits the records of a text whose lines end in "\n", one at a time, so that none is kept.
 * `line` is where the record starts, from 0; `broken` says that its quotation marks don't pair up.
 */
export function eachRecord(
  text: string,
  delimiter: string,
  visit: (cells: string[], line: number, broken: boolean) => void,
): void {
  const quoted = text.includes('"');
  let line = 0;
  Papa.parse(text, {
    delimiter,
    newline: "\n",
    // Fast mode splits the whole text into lines first.
    fastMode: false,
    step({ data, errors }): void {
      visit(data, line++, errors.length > 0);
      if (quoted) line += data.reduce((breaks, cell) => breaks + countBreaks(cell), 0);
    },
  });
}

/** How many line breaks a text holds, counting no further than `most`. */
export function countBreaks(text: string, most: number = Infinity): number {
  let [count, at] = [0, -1];
  while (count < most && (at = text.indexOf("\n", at + 1)) >= 0) count++;
  return count;
}
