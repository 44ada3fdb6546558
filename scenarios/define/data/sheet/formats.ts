import { InputError } from "../../../../streams/model/errors.ts";
import type { Files, Table } from "../../../support/files/files.ts";
import { asInputError } from "../../../support/files/system.ts";
import { nearest, plain, quote, someQuoted } from "../../../support/text/words.ts";
import { GZIP, readText, streamText } from "./lines.ts";
import type { Source } from "./source.ts";
import { TYPED_DELIMITER, TYPED_POINT } from "./typed_rows.ts";

/** A kind of file whose cells have types. Any other file is delimited text. */
interface Format {
  readonly name: string;
  readonly extension: RegExp;
  /** Its reader gives each of a file's tables `whole`, or else its one table in pieces. */
  load(): Promise<{ tablesIn(files: Files, path: string, whole: boolean): AsyncIterable<Table> }>;
}

/** A table, or a piece of one. `delimiter` is known only if its cells had types. */
export type TableText = Table & { readonly delimiter?: string };

const WORKBOOK = /\.xls[xm]$/i;

const FORMATS: readonly Format[] = [
  { name: "Parquet", extension: /\.(parquet|parq|pq)$/i, load: () => import("./parquet.ts") },
  { name: "an Excel workbook", extension: WORKBOOK, load: () => import("./workbook.ts") },
  {
    name: "JSON lines",
    extension: /\.(jsonl|ndjson|json)$/i,
    load: () => import("./json_lines.ts"),
  },
];

function formatOf(path: string): Format | undefined {
  return FORMATS.find(({ extension }) => extension.test(path.replace(GZIP, "")));
}

/**
 * Decodes those of the files that are not delimited text, and forgets any others. It must come before
 * a `Sheet` of one is made, since the libraries are asynchronous and a `Sheet` is not.
 */
export async function openTables(files: Files, named: readonly { path: string }[]): Promise<void> {
  const paths = named.map(({ path }) => path);
  for (const path of files.tables.keys()) if (!paths.includes(path)) files.tables.delete(path);
  for (const path of paths) {
    if (!formatOf(path) || files.tables.has(path)) continue;
    files.tables.set(path, await Array.fromAsync(decoded(files, path, true)));
  }
}

async function* decoded(files: Files, path: string, whole: boolean): AsyncGenerator<Table> {
  const [format, name] = [formatOf(path)!, files.nameOf(path)];
  try {
    yield* (await format.load()).tablesIn(files, path, whole);
  } catch (cause) {
    // A whole file's bytes were read first, so there a library's code is not the system's.
    const error = whole ? cause : asInputError(cause, `read ${name}`);
    throw error instanceof InputError ? error : new InputError(
      `${name} cannot be read as ${format.name} ` +
        `(${plain((error as Error).message)}); export it again, or correct its extension`,
    );
  }
}

/** A source's table in pieces of whole lines. Each has the `names` that have been seen so far. */
export async function* streamTable(files: Files, source: Source): AsyncGenerator<TableText> {
  const { file } = source;
  const format = formatOf(file);
  if (source.sheet !== undefined || format?.extension === WORKBOOK) {
    await openTables(files, [{ path: file }]);
    yield readTable(files, source);
  } else if (format) {
    for await (const piece of decoded(files, file, false)) yield typedText(piece, source);
  } else for await (const text of streamText(files, file)) yield { text };
}

/** A source's table as text. */
export function readTable(files: Files, source: Source): TableText {
  const { file } = source;
  const tables = formatOf(file) ? files.tables.get(file) : [{ text: readText(files, file) }];
  if (!tables) throw new Error(`${file} was read before openTables() had decoded it`);
  const table = chosenAmong(tables, source.sheet, files.nameOf(file));
  return formatOf(file) ? typedText(table, source) : table;
}

function typedText(table: Table, { decimal = "." }: Source): TableText {
  // Numbers that were stored as text have the file's mark, so the typed ones must have it too.
  const text = table.text.replaceAll(TYPED_POINT, decimal);
  return { ...table, text, delimiter: TYPED_DELIMITER };
}

function chosenAmong(tables: readonly Table[], wanted: string | undefined, name: string): Table {
  if (tables.length === 0) return { text: "" };
  if (tables.length === 1 && wanted === undefined) return tables[0];
  const sheets = tables.flatMap(({ sheet }) => sheet ?? []);
  if (sheets.length === 0) throw new InputError(`${name} is not a workbook; drop sheet`);
  if (wanted === undefined) {
    throw new InputError(
      `${name} has the sheets ${someQuoted(sheets)}; beside the file's name, say which to ` +
        `read, as in sheet: ${quote(sheets[0])}`,
    );
  }
  const table = tables.find(({ sheet }) => sheet!.trim() === wanted.trim());
  if (table) return table;
  throw new InputError(
    `${name} has no rows in a sheet ${quote(wanted)}; ${nearest(wanted, sheets)}`,
  );
}
