/** Users' text with each character that could steer a terminal written as JSON would escape it. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The same for text whose line breaks are its own. */
export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
