import { InputError } from "../../../../streams/model/errors.ts";
import type { Files, Table } from "../../../support/files/files.ts";
import { quote } from "../../../support/text/words.ts";
import { readText, streamText } from "./lines.ts";
import { isObject, TypedRows } from "./typed_rows.ts";

/** The table in a file with one JSON object on each line. */
export async function* tablesIn(files: Files, path: string, whole: boolean): AsyncGenerator<Table> {
  const name = files.nameOf(path);
  const rows = new TypedRows(name);
  let number = 0;
  for await (const text of whole ? [readText(files, path)] : streamText(files, path)) {
    for (const line of text.replace(/\n$/, "").split("\n")) {
      number++;
      const row = line.trim() === "" ? {} : parse(line);
      if (!isObject(row)) {
        throw new InputError(
          `${name}:${number}: ${quote(line)} is not a JSON object; each line must hold one whole ` +
            `row, such as {"arm": "a", "reward": 1}`,
        );
      }
      rows.addObject(row);
    }
    yield { text: rows.take(), names: rows.names };
  }
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line, /\d{16}/.test(line) ? keepDigits : undefined);
  } catch {
    return undefined;
  }
}

/** Rounding would make two long ids the same. */
function keepDigits(_: string, value: unknown, { source = "" }: { source?: string } = {}): unknown {
  return /^-?\d{16,}$/.test(source) ? source : value;
}
