import { InputError } from "../../../streams/model/errors.ts";
import { Files } from "../../support/files/files.ts";

/** What a web page, a chat or a word processor puts into text, and what was meant by it. */
const ARTEFACTS: readonly (readonly [found: RegExp, meant: string, advice: string])[] = [
  [/^ *(```|~~~).*/g, "", "is a Markdown code fence; delete the lines that open and close it"],
  [/(?! )\p{Zs}/gu, " ", "holds a no-break or other special space; type a plain space there"],
  [/\p{Cf}/gu, "", "holds an invisible character; delete it"],
  [/[“”]/g, '"', 'holds a curly quote; type " there'],
  [/[‘’]/g, "'", "holds a curly quote; type ' there"],
  [/[−–—]/g, "-", "holds a long dash; type - there"],
  [/：/g, ": ", "holds a full-width colon; type : and a space there"],
  [/，/g, ", ", "holds a full-width comma; type , there"],
];

/** How many lines are tried as the cause, since each try reads the whole text again. */
const MAX_TRIES = 20;

/** The text of a scenario or a guard's file. `sort` ends the message for one that is too large. */
export function readSettings(path: string, sort: string): string {
  const bytes = Files.under(".").bytes(path);
  if (bytes.length > 2 ** 20) throw new InputError(`${path} is over the 1 MB limit of ${sort}`);
  // A lone CR ends a line in YAML, and not for its parser.
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}

function retyped(line: string): string {
  return ARTEFACTS.reduce((text, [found, meant]) => text.replace(found, meant), line);
}

/**
 * Reads a text, and if that fails, blames the line whose retyping mends the fault. Names and
 * comments may hold any character, so one that does no harm is left alone.
 */
export function readPasted<Result>(
  text: string,
  source: string,
  read: (text: string) => Result,
): Result {
  try {
    return read(text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const lines = text.split("\n");
    const suspects = [...lines.keys()].filter((index) => retyped(lines[index]) !== lines[index]);
    for (const index of suspects.slice(0, MAX_TRIES)) {
      const line = lines[index];
      lines[index] = retyped(line);
      const fault = faultOf(() => read(lines.join("\n")));
      if (retyped(fault) === retyped(error.message)) continue;
      const here = `${source}:${index + 1}:`;
      if (fault.startsWith(here) && !error.message.startsWith(here)) {
        // The line was sound, and retyping broke it.
        lines[index] = line;
        continue;
      }
      const [found, , advice] = ARTEFACTS.find(([found]) => line.search(found) >= 0)!;
      throw new InputError(`${here}${line.search(found) + 1}: this line ${advice}`);
    }
    throw error;
  }
}

function faultOf(read: () => unknown): string {
  try {
    read();
    return "";
  } catch (error) {
    return (error as Error).message;
  }
}
