import { MAX_SEGMENTS } from "../../../../streams/model/context.ts";
import { counted } from "../../../support/text/numbers.ts";
import { labelKey, quote } from "../../../support/text/words.ts";
import type { DataFile } from "./data_file.ts";
import { Labels } from "./labels.ts";
import type { Column, Sheet } from "./sheet.ts";

/** Gives a list of columns roles of their own, for a `Sheet`: their names, and what each holds. */
export function rolesFor(
  noun: string,
  names: readonly string[],
  columnOf: (name: string) => Column = () => ({ holds: "label" }),
): { roles: string[]; names: Record<string, string>; columns: Record<string, Column> } {
  const roles = names.map((_, index) => index > 0 ? `${noun} ${index + 1}` : noun);
  return {
    roles,
    names: Object.fromEntries(roles.map((role, index) => [role, names[index]])),
    columns: Object.fromEntries(roles.map((role, index) => [role, columnOf(names[index])])),
  };
}

/** The name of the segment with these values. */
export function segmentName(values: readonly string[]): string {
  return values.join(" / ");
}

/** Sorts a file's rows into segments: one for each combination of values that it has. */
export class SegmentRows {
  /** Each row's segment. */
  readonly of: number[] = [];
  readonly #labels = new Labels("segment");
  readonly #keys = new Map<number, string>();

  get names(): string[] {
    return this.#labels.names;
  }

  add(values: readonly string[], sheet: Sheet, line: number = sheet.line): void {
    const name = segmentName(values.map((value) => value || "(empty)"));
    const index = this.#labels.include(name, sheet);
    const key = JSON.stringify(values.map(labelKey));
    if ((this.#keys.get(index) ?? key) !== key) {
      sheet.fail(`two different segments would be named ${quote(name)}; rename a value`, line);
    }
    if (index >= MAX_SEGMENTS) {
      sheet.fail(
        `${quote(name)} is past the limit of ${counted(MAX_SEGMENTS, "segment")}; name fewer ` +
          `columns, or group their values`,
        line,
      );
    }
    this.#keys.set(index, key);
    this.of.push(index);
  }

  /** Ends the reading. */
  settle(file: DataFile): void {
    this.#labels.settle([this.of], file);
  }
}
