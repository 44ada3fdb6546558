import { styleText } from "node:util";

/** Tables and paragraphs keep within this many columns. Commands, to be pasted, are never broken. */
export const WIDTH = 100;

export type Style = "bold" | "dim" | "red" | "green" | "yellow";

export type Paint = (style: Style, text: string) => string;

/** Colours for standard output: none unless it is a terminal, and none under NO_COLOR. */
export function paint(style: Style, text: string): string {
  const coloured = Deno.stdout.isTerminal() && !Deno.noColor;
  return coloured ? styleText(style, text, { validateStream: false }) : text;
}

/** Users' text with each character that could steer a terminal written as JSON would escape it. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Says something on standard error. It may have several lines, and users' text in them. */
export function tell(text: string): void {
  console.error("%s", text.split("\n").map(printable).join("\n"));
}
