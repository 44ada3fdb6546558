import { closest, distance } from "fastest-levenshtein";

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

/** Names the nearest known word, and all of them. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return "there are none here";
  return `did you mean "${closest(word, [...known])}"? The choices are ${known.join(", ")}`;
}

/** Suggests the known name that is nearest to a word; or if none is near, lists some. */
export function nearest(word: string, known: readonly string[]): string {
  const loose = looseKey(word.slice(0, 200));
  const keys = known.map((name) => looseKey(name.slice(0, 200)));
  const near = closest(loose, keys);
  return distance(loose, near) <= loose.length / 3
    ? `did you mean ${quote(known[keys.indexOf(near)])}?`
    : `use one of ${some(known.slice(0, 6).map(quote), known.length)}`;
}

/** Equal for labels that look the same: an accent however it is encoded, and any kind of space. */
export function labelKey(label: string): string {
  return label.normalize().replace(/\p{Zs}/gu, " ");
}

/** Equal for labels that differ, but may well be meant as one: "Good" and "good.", or 2 and 2.0. */
export function looseKey(label: string): string {
  return label.normalize("NFKC").toLowerCase().replace(/^(\d+)[.,]0+$/, "$1").replace(
    /\.$|\s/g,
    "",
  );
}
