import {
  asyncBufferFromFile,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaElement,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { Files, Table } from "../../../support/files/files.ts";
import { demandFewLines, GZIP, readBytes } from "./lines.ts";
import { rounded, TypedRows } from "./typed_rows.ts";

/** A streamed group of rows is decoded again for each batch of this many, which bounds the memory. */
const BATCH = 2 ** 18;

/** The table in a Parquet file, decoded one group of rows at a time. */
export async function* tablesIn(files: Files, path: string, whole: boolean): AsyncGenerator<Table> {
  // Parquet is read from its end, which a gzipped file allows only once it is all unpacked.
  const file = whole || GZIP.test(path)
    ? new Uint8Array(readBytes(files, path)).buffer
    : await asyncBufferFromFile(files.locate(path));
  const metadata = await parquetMetadataAsync(file);
  if (whole) demandFewLines(files.nameOf(path), Number(metadata.num_rows));
  const rows = new TypedRows(files.nameOf(path));
  const inexact = parquetSchema(metadata).children.flatMap(({ element }) => {
    const mend = exactReaderOf(element);
    return mend ? [{ column: element.name, mend }] : [];
  });
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    for (const end = rowStart + Number(group.num_rows); rowStart < end;) {
      const rowEnd = whole ? end : Math.min(end, rowStart + BATCH);
      for (
        const row of await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd })
      ) {
        for (const { column, mend } of inexact) {
          if (typeof row[column] === "number") row[column] = mend(row[column]);
        }
        rows.addObject(row);
      }
      if (!whole) yield { text: rows.take(), names: rows.names };
      rowStart = rowEnd;
    }
  }
  if (whole) yield { text: rows.take(), names: rows.names };
}

/** For a type that the library gives as a nearby double, the way back to the number as written. */
function exactReaderOf(
  { type, converted_type }: SchemaElement,
): ((value: number) => number) | undefined {
  if (converted_type === "DECIMAL") return rounded;
  return type === "FLOAT" ? shortestSingle : undefined;
}

function shortestSingle(value: number): number {
  for (let digits = 6; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}
