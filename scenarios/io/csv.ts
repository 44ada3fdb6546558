// @ts-types="@types/papaparse"
import Papa from "papaparse";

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
  const fields = [...keys];
  const data = rows.map((row) => fields.map((key) => cellOf(row[key])));
  return Papa.unparse({ fields, data }, { header, newline: "\n", escapeFormulae: FORMULA }) + "\n";
}

function cellOf(value: unknown): unknown {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}
