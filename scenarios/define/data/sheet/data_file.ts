import { InputError } from "../../../../streams/model/errors.ts";
import type { Context } from "../../../support/files/context.ts";
import { looseKey, plain, quote } from "../../../support/text/words.ts";
import type { Source } from "./source.ts";

/** A user's file with its options, and the ways to speak of it. Each names it, and any `line`. */
export class DataFile<Given extends Source = Source> {
  /** The file, as a message should name it. */
  readonly name: string;

  constructor(readonly source: Given, readonly context: Context) {
    this.name = context.files.nameOf(source.file);
  }

  note(text: string): void {
    this.context.note(this.#placed(text));
  }

  warn(text: string, line?: number): void {
    this.context.warn(this.#placed(text, line));
  }

  /** The error for a file that cannot be read in any way. */
  error(problem: string, line?: number): InputError {
    return new InputError(this.#placed(problem, line));
  }

  /** Refuses a file that can be read in two ways, unless a recorded run is being made again. */
  doubt(problem: string, line?: number): void {
    this.context.refuse?.(this.#placed(problem, line));
  }

  /** The same for a doubt that the user can answer by listing `name` under `accept`. */
  doubtOf(name: string, problem: string, line?: number): void {
    if (this.source.accept?.some((given) => looseKey(given) === looseKey(name))) return;
    this.doubt(`${problem}; or to go on as it stands, write accept: [${asYaml(name)}]`, line);
  }

  #placed(text: string, line?: number): string {
    return `${this.name}${line === undefined ? "" : `:${line}`}: ${text}`;
  }
}

/** A name as it can be pasted into a scenario's list or map. */
export function asYaml(name: string): string {
  const isBare = /^\p{L}[\p{L}\d_ .-]*$/u.test(name) && !/^(null|true|false)$/i.test(name);
  return isBare ? name : JSON.stringify(plain(name));
}

/** The refusal of two labels that may be one. `nouns` is what they would be two of. */
export function askIfSame(one: string, other: string, nouns: string): string {
  return `${quote(one)} and ${quote(other)} may be two ${nouns}, or one; beside the file's name, ` +
    `write lookalikes: distinct or lookalikes: same`;
}
