import { firstRecord } from "../../files/csv.ts";

/** The line that names a file's columns. */
export interface Header {
  readonly names: readonly string[];
  readonly delimiter: string;
  /** Its line, from 1. */
  readonly line: number;
  /** Where that line starts in the text. */
  readonly offset: number;
  /** How many lines above it hold anything. */
  readonly titles: number;
}

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may be, in lines that hold anything. */
const SEARCHED_LINES = 50;
const LONGEST_HEADER = 2 ** 20;

/** A column's name without its case, spaces and joiners: "Next State" is "next_state". */
export function keyOf(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/[\s_.\-\p{Cf}]+/gu, "");
}

/**
 * Finds the line and the separator that give most of the wanted names. Titles and decimal commas
 * mislead a guess from counts of separators, which here only break ties.
 */
export function findHeader(text: string, wanted: readonly string[]): Header | undefined {
  const keys = new Set(wanted.map(keyOf));
  let best: Header | undefined;
  let [mostFound, mostNamed, titles] = [0, 0, 0];
  for (let line = 1, offset = 0; offset < text.length && titles < SEARCHED_LINES; line++) {
    const end = text.indexOf("\n", offset) + 1 || text.length;
    if (/[^\s,;|"]/.test(text.slice(offset, end))) {
      for (const delimiter of DELIMITERS) {
        const names = firstRecord(text.slice(offset, offset + LONGEST_HEADER), delimiter)
          .map((name) => name.trim());
        const found = new Set(names.map(keyOf).filter((key) => keys.has(key))).size;
        const named = names.filter((name) => name !== "").length;
        if (found < mostFound || (found === mostFound && named <= mostNamed)) continue;
        [best, mostFound, mostNamed] = [{ names, delimiter, line, offset, titles }, found, named];
      }
      titles++;
    }
    offset = end;
  }
  return best;
}
