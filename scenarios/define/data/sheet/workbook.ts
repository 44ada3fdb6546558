import { Buffer } from "node:buffer";
import readWorkbook from "read-excel-file/node";
import type { Files, Table } from "../../../support/files/files.ts";
import { readBytes } from "./lines.ts";
import { rounded, TypedRows } from "./typed_rows.ts";

/** The sheets of an xlsx file that hold anything. */
export async function* tablesIn(files: Files, path: string): AsyncGenerator<Table> {
  for (const { sheet, data } of await readWorkbook(Buffer.from(readBytes(files, path)))) {
    const rows = new TypedRows(files.nameOf(path));
    for (const cells of data) {
      rows.addCells(cells.map((cell) => typeof cell === "number" ? rounded(cell) : cell));
    }
    if (data.length > 0) yield { sheet, text: rows.take() };
  }
}
