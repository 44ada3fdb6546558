import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { toCsv } from "../../support/files/csv.ts";
import { attempting, demandNew } from "../../support/files/system.ts";

const ROWS_AT_A_TIME = 2000;

/** Takes a table's rows, each with the keys that were given as its columns, in their order. */
export interface RowSink {
  begin(columns: readonly string[]): void;
  add(row: Readonly<Record<string, unknown>>): void;
}

/** Streams the rows that `fill` gives to a new file. If it fails, no half of a table is left. */
export async function writeCsv<Result>(
  path: string,
  fill: (sink: RowSink) => Promise<Result>,
): Promise<Result> {
  demandNew(path);
  const file = attempting(`create ${path}`, () => openSync(path, "wx"));
  const write = (text: string): void =>
    attempting(`write ${path}`, () => writeFileSync(file, text));
  const rows: Readonly<Record<string, unknown>>[] = [];
  const flush = (): void => write(toCsv(rows.splice(0), { header: false }));
  try {
    const result = await fill({
      begin: (columns) => write(toCsv([Object.fromEntries(columns.entries())], { header: false })),
      add: (row) => void (rows.push(row) === ROWS_AT_A_TIME && flush()),
    });
    flush();
    return result;
  } catch (error) {
    rmSync(path);
    throw error;
  } finally {
    closeSync(file);
  }
}
