import { styleText } from "node:util";
import { printableLines } from "../../support/text/printable.ts";

/** Tables and paragraphs keep within this many columns. Commands, to be pasted, are never broken. */
export const WIDTH = 100;

type Style = "bold" | "dim" | "red" | "green" | "yellow";

/** Colours for standard output: none unless it is a terminal, and none under NO_COLOR. */
export function paint(style: Style, text: string): string {
  const coloured = Deno.stdout.isTerminal() && !Deno.noColor;
  return coloured ? styleText(style, text, { validateStream: false }) : text;
}

/** Says something on standard error. It may have several lines, and users' text in them. */
export function tell(text: string): void {
  console.error("%s", printableLines(text));
}

/** Some lines of text, or nothing. */
export type Block = string | false | null;

/** Prints blocks of text with a blank line between them, leaving out the empty ones. */
export function say(...blocks: readonly Block[]): void {
  console.log("%s", blocks.filter(Boolean).join("\n\n"));
}

export function sayJson(data: unknown): void {
  say(printableLines(JSON.stringify(data, null, 2)));
}
