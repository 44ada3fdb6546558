import { closest } from "fastest-levenshtein";

/** A user's text with its control characters spelt out, so that a terminal shows it as text. */
export function plain(text: string): string {
  const short = text.length > 60 ? `${text.slice(0, 59).toWellFormed()}…` : text;
  return short.replace(/\p{Cc}/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** A user's text, for a message. */
export function quote(text: string): string {
  return `"${plain(text)}"`;
}

/** The first few items, and how many more there are. */
export function some(items: readonly string[], total: number = items.length): string {
  const shown = items.slice(0, 6);
  return shown.join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/** A count and its noun: "1 row", "2,000 rows". */
export function many(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A number, to as many figures as a message needs. */
export function round(value: number, figures: number = 4): number {
  return Number(value.toPrecision(figures));
}

/** Suggests the known name that is nearest to a word. */
export function nearest(word: string, known: readonly string[]): string {
  const near = closest(word.slice(0, 200), known.map((name) => name.slice(0, 200)));
  return `did you mean ${quote(near)}?`;
}
