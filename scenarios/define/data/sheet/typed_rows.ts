import { InputError } from "../../../../streams/model/errors.ts";
import { toRecords } from "../../../support/files/csv.ts";
import { MAX_FILE_BYTES } from "../../../support/files/files.ts";
import { SHRINK } from "./lines.ts";

/** Parts the cells of typed rows, so that a decimal comma needs no quotation marks. */
export const TYPED_DELIMITER = "\t";

/** Stands for a typed number's point until the file's decimal mark is known. No cell holds it. */
export const TYPED_POINT = "\0";

/** How many rows are turned into text at a time. */
const BATCH = 10_000;

/**
 * Writes rows whose cells have types, as in Parquet, as the delimited text that `Sheet` reads. Each
 * row is one line, so that a message's line is the row's number.
 */
export class TypedRows {
  readonly #indexes = new Map<string, number>();
  readonly #parts: string[] = [];
  #batch: string[][] = [];
  #length = 0;

  /** `file` is the name to give in a refusal. */
  constructor(private readonly file: string) {}

  /** The columns of the objects, in order of appearance. */
  get names(): string[] {
    return [...this.#indexes.keys()];
  }

  addCells(cells: readonly unknown[]): void {
    if (this.#batch.push(Array.from(cells, textOf)) >= BATCH) this.#flush();
  }

  /** Adds a row by its columns' names. `{ user: { age: 3 } }` has the column `user.age`. */
  addObject(row: object): void {
    const cells: unknown[] = [];
    this.#place(row, "", cells);
    this.addCells(cells);
  }

  /** The text of the rows since the last call, which are then forgotten. */
  take(): string {
    this.#flush();
    const text = this.#parts.join("");
    this.#parts.length = this.#length = 0;
    return text;
  }

  #place(object: object, prefix: string, cells: unknown[]): void {
    for (const [key, value] of Object.entries(object)) {
      const name = prefix + key;
      if (isObject(value)) this.#place(value, `${name}.`, cells);
      else {
        if (!this.#indexes.has(name)) this.#indexes.set(name, this.#indexes.size);
        cells[this.#indexes.get(name)!] = value;
      }
    }
  }

  #flush(): void {
    const part = toRecords(this.#batch, TYPED_DELIMITER);
    this.#parts.push(part);
    this.#batch = [];
    this.#length += part.length;
    if (this.#length <= MAX_FILE_BYTES) return;
    const limit = MAX_FILE_BYTES / 2 ** 20;
    throw new InputError(`${this.file} is over the limit of ${limit} MB as text; ${SHRINK}`);
  }
}

/** Whether a value is an object of keys and values, and no list or date. */
export function isObject(value: unknown): value is object {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** A number as a spreadsheet shows it, to 15 digits, so that 0.1 + 0.2 is 0.3. */
export function rounded(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(15));
}

function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return String(value).replace(".", TYPED_POINT);
  if (typeof value === "string") return value.replaceAll(TYPED_POINT, "").replace(/[\r\n]+/g, " ");
  if (value instanceof Date) return value.toJSON()?.replace("T00:00:00.000Z", "") ?? "";
  if (typeof value !== "object") return String(value);
  return JSON.stringify(value, (_, part) => typeof part === "bigint" ? String(part) : part);
}
