/** The first place at which two values part. */
export interface Mismatch {
  /** The way to it, such as `compared.have` or `rewards[3]`. */
  readonly field: string;
  readonly recorded: unknown;
  readonly recomputed: unknown;
}

/** Compares JSON data exactly, but for what jq or an editor may change: key order, and −0. */
export function firstMismatch(recorded: unknown, recomputed: unknown): Mismatch | undefined {
  const found = within(recorded, recomputed);
  return found && { ...found, field: found.field.replace(/^\./, "") };
}

function within(recorded: unknown, recomputed: unknown): Mismatch | undefined {
  if (recorded === recomputed) return undefined;
  if (Array.isArray(recorded) && Array.isArray(recomputed)) {
    for (let i = 0; i < Math.max(recorded.length, recomputed.length); i++) {
      const found = within(recorded[i], recomputed[i]);
      if (found) return { ...found, field: `[${i}]${found.field}` };
    }
    return undefined;
  }
  if (!isRecord(recorded) || !isRecord(recomputed)) return { field: "", recorded, recomputed };
  for (const key in recomputed) {
    const found = within(recorded[key], recomputed[key]);
    if (found) return { ...found, field: `.${key}${found.field}` };
  }
  for (const key in recorded) {
    if (Object.hasOwn(recomputed, key) || recorded[key] === undefined) continue;
    return { field: `.${key}`, recorded: recorded[key], recomputed: undefined };
  }
  return undefined;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A mismatch in words, with long values cut short. */
export function describeMismatch({ field, recorded, recomputed }: Mismatch): string {
  return `${field} is recorded as ${shown(recorded)}, and recomputed as ${shown(recomputed)}`;
}

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "absent";
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}
