import type { LogEvent } from "../../../streams/events/events.ts";
import type { RunHeader } from "../../../streams/events/header.ts";

/** The first place at which two values part. */
export interface Mismatch {
  /** The way to it, such as `compared.have` or `rewards[3]`. */
  readonly field: string;
  readonly recorded: unknown;
  readonly recomputed: unknown;
}

/** A recorded event that did not come out again. */
export interface EventMismatch {
  readonly event: LogEvent;
  readonly mismatch: Mismatch;
  /** Says which version wrote it. */
  readonly header: Pick<RunHeader, "versions">;
  /** A sentence to add to the verdict. */
  readonly note?: string;
}

/** Whether two numbers that differ count as the same. */
export type Near = (recorded: number, recomputed: number) => boolean;

/** Compares JSON data but for what jq or an editor may change (key order, and −0), and `near`. */
export function firstMismatch(
  recorded: unknown,
  recomputed: unknown,
  near?: Near,
): Mismatch | undefined {
  const found = within(recorded, recomputed, near);
  return found && { ...found, field: found.field.replace(/^\./, "") };
}

function within(recorded: unknown, recomputed: unknown, near?: Near): Mismatch | undefined {
  if (recorded === recomputed) return undefined;
  if (typeof recorded === "number" && typeof recomputed === "number") {
    if (near?.(recorded, recomputed)) return undefined;
  }
  if (isList(recorded) && isList(recomputed)) {
    for (let i = 0; i < Math.max(recorded.length, recomputed.length); i++) {
      const found = within(recorded[i], recomputed[i], near);
      if (found) return { ...found, field: `[${i}]${found.field}` };
    }
    return undefined;
  }
  if (!isRecord(recorded) || !isRecord(recomputed)) return { field: "", recorded, recomputed };
  // A log holds a table with a rule as the sampled policy that it is.
  if (recorded.kind === "sampled" && recorded.rule && recomputed.rule) {
    const found = within(recorded.rule, recomputed.rule, near);
    return found && { ...found, field: `.rule${found.field}` };
  }
  for (const key in recomputed) {
    const found = within(recorded[key], recomputed[key], near);
    if (found) return { ...found, field: `.${key}${found.field}` };
  }
  for (const key in recorded) {
    if (Object.hasOwn(recomputed, key) || recorded[key] === undefined) continue;
    return { field: `.${key}`, recorded: recorded[key], recomputed: undefined };
  }
  return undefined;
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !isList(value);
}

/** A mismatch in words, with long values cut short. */
export function describeMismatch({ field, recorded, recomputed }: Mismatch): string {
  return `${field} is recorded as ${shown(recorded)}, and recomputed as ${shown(recomputed)}`;
}

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "absent";
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}
