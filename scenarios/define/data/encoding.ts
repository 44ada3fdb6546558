import { type Context, MAX_FEATURES, MAX_SEGMENTS } from "../../../streams/model/context.ts";
import { demand, InputError } from "../../../streams/model/errors.ts";
import type { AddedCategory } from "../../../streams/events/experiment_spec.ts";
import type { Contexts, Range } from "../../../streams/model/problem.ts";
import { counted } from "../../support/text/numbers.ts";
import { labelKey, nearest, plain, quote } from "../../support/text/words.ts";
import { segmentName } from "./sheet/segment_rows.ts";

/**
 * One thing that is known of a visitor: text, by its categories, or a number, by its range. It may be
 * missing if its categories include `MISSING`, or if it is `optional`.
 */
export type Feature = readonly string[] | { readonly range: Range; readonly optional?: boolean };

/** The category of visitors for whom a text feature is missing. */
export const MISSING = "(missing)";

/** Turns what is known of a visitor, by name, into a context. A rehearsal and the guard share it. */
export interface Encoding {
  /** For the problem. */
  readonly contexts: Contexts;
  /**
   * Throws an `InputError` for a feature that is missing or of the wrong type. Ignores other keys.
   * Unless it throws, it calls `onUnseen` for each value that is none of its feature's categories.
   */
  encode(
    visitor: Readonly<Record<string, unknown>> | undefined,
    onUnseen?: (feature: string, value: string) => void,
  ): Context;
  /** A visitor with this context. A missing number is undefined, and an unseen category `(other)`. */
  decode(context: Context): Record<string, string | number | undefined>;
}

/** How one feature is encoded, in `size` places. */
interface Slot {
  readonly size: number;
  /** The place of the indicator that a missing value sets, if it may be missing. */
  readonly missing?: number;
  /** The place that a value sets, or −1 if it is an unseen category; and what it is set to. */
  read(value: unknown): readonly [place: number, amount: number];
  /** The value that sets its places to these amounts. */
  write(amountAt: (place: number) => number): string | number | undefined;
}

/** The segment of visitors with a category that was not declared. */
const OTHER = "(other)";

/**
 * Text becomes one indicator for each category, whatever its case and spaces, and an unseen category
 * sets none. A number is scaled from its range to [−1, 1], and clipped; if it is optional, an
 * indicator follows it, for when it is missing. Each combination of the
 * categories of `segmentBy` is a segment, and one more takes all who have an unseen one. The places and
 * segments of `added` categories come after all the others, so earlier contexts keep their meaning.
 */
export function encodingOf(
  first: Readonly<Record<string, Feature>>,
  segmentBy: readonly string[] = [],
  added: readonly AddedCategory[] = [],
): Encoding {
  const features = withCategories(first, added);
  const names = Object.keys(features);
  const slots = Object.entries(features).map(([name, feature]) =>
    "range" in feature ? numberSlot(name, feature.range, feature.optional) : textSlot(name, feature)
  );
  let size = 0;
  // For each slot, the index in the vector of each of its places.
  const indexes = Object.values(first).map((feature, at) =>
    Array.from({ length: "range" in feature ? slots[at].size : feature.length }, () => size++)
  );
  for (const { feature } of added) indexes[names.indexOf(feature)].push(size++);
  demandFew(names, slots, size);
  // A text feature's indicators add up to a constant. With none, a linear model needs one.
  const constant = Object.values(features).some(Array.isArray) ? undefined : size++;
  const parts = segmentBy.map((name) => names.indexOf(name));
  const { names: segments, numbers } = parts.length > 0
    ? segmentsOf(features, segmentBy, added)
    : { names: undefined, numbers: [] };

  return {
    contexts: { features: size, ...segments && { segments } },
    decode(
      { features: { indices, values } = { indices: [], values: [] } },
    ): ReturnType<Encoding["decode"]> {
      const amounts = new Map(indices.map((index, i) => [index, values[i]]));
      return Object.fromEntries(
        slots.map(({ write }, at) => [names[at], write((i) => amounts.get(indexes[at][i]) ?? 0)]),
      );
    },
    encode(visitor = {}, onUnseen): Context {
      const entries = slots.map(({ read, missing }, at) => {
        const value = Object.hasOwn(visitor, names[at]) ? visitor[names[at]] : undefined;
        if (missing !== undefined && (value ?? "") === "") return [missing, 1];
        if (value !== undefined && value !== null) return read(value);
        throw new InputError(
          `the context has no ${quote(names[at])}, which is one of the features`,
        );
      });
      const [indices, values]: number[][] = [[], []];
      entries.forEach(([place, amount], at) => {
        if (place < 0) onUnseen?.(names[at], String(visitor[names[at]]));
        if (place < 0 || amount === 0) return;
        // Indices ascend, and an added category's is past those of later features.
        const after = indices.findLastIndex((index) => index < indexes[at][place]) + 1;
        indices.splice(after, 0, indexes[at][place]);
        values.splice(after, 0, amount);
      });
      if (constant !== undefined) indices.push(constant), values.push(1);
      if (!segments) return { features: { indices, values } };
      const combination = parts.some((at) => entries[at][0] < 0)
        ? segments.length - 1
        : parts.reduce((index, at) => index * slots[at].size + entries[at][0], 0);
      return { segment: numbers[combination], features: { indices, values } };
    },
  };
}

/** The features, with each added category at the end of its list. */
export function withCategories(
  features: Readonly<Record<string, Feature>>,
  added: readonly AddedCategory[],
): Record<string, Feature> {
  return Object.fromEntries(
    Object.entries(features).map(([name, feature]) => {
      const more = added.flatMap((one) => one.feature === name ? [one.category] : []);
      return [name, "range" in feature ? feature : [...feature, ...more]];
    }),
  );
}

function numberSlot(name: string, [low, high]: Range, optional: boolean = false): Slot {
  demand(low <= high, `the range of ${quote(name)}`, `[${low}, ${high}]`, "from low to high");
  const [middle, reach] = [low / 2 + high / 2, high / 2 - low / 2];
  return {
    size: optional ? 2 : 1,
    missing: optional ? 1 : undefined,
    read(value: unknown): [number, number] {
      if (typeof value !== "number" || !Number.isFinite(value)) {
        throw badContext(name, value, "a number");
      }
      return [0, reach > 0 ? Math.max(-1, Math.min(1, (value - middle) / reach)) : 0];
    },
    // The last digits are only the rounding of the scaling.
    write: (amountAt) =>
      optional && amountAt(1) ? undefined : Number((middle + reach * amountAt(0)).toPrecision(14)),
  };
}

function textSlot(name: string, categories: readonly string[]): Slot {
  const indexes = new Map(categories.map((category, index) => [labelKey(category), index]));
  if (indexes.size < categories.length) {
    throw new InputError(`the feature ${quote(name)} lists a category twice; keep one`);
  }
  // Where "m" and "M" are both declared, each matches only itself.
  const folded = new Map<string, number>();
  categories.map(withoutCaseOrSpaces).forEach((key, index) => {
    folded.set(key, folded.has(key) ? -1 : index);
  });
  // Codes and flags come in JSON as numbers and booleans, where a CSV file has only text.
  const types = new Set(["string", ...[...categories, ...folded.keys()].map(typeLike)]);
  return {
    size: categories.length,
    missing: indexes.get(MISSING),
    read(value: unknown): [number, number] {
      if (!types.has(typeof value)) {
        throw badContext(name, value, `text, such as ${quote(categories[0])}`);
      }
      const text = String(value);
      return [indexes.get(labelKey(text)) ?? folded.get(withoutCaseOrSpaces(text)) ?? -1, 1];
    },
    write: (amountAt) => categories.find((_, place) => amountAt(place) !== 0) ?? OTHER,
  };
}

/** Going through capitals makes "ß" equal to "SS". */
function withoutCaseOrSpaces(text: string): string {
  return text.replace(/\s/g, "").toUpperCase().toLowerCase().normalize();
}

function typeLike(category: string): string {
  if (category === "true" || category === "false") return "boolean";
  return String(Number(category)) === category ? "number" : "string";
}

function badContext(name: string, value: unknown, must: string): InputError {
  const shown = plain(typeof value === "number" ? `${value}` : JSON.stringify(value) ?? "no JSON");
  return new InputError(`the context's ${quote(name)} is ${shown}; it must be ${must}`);
}

function demandFew(names: readonly string[], slots: readonly Slot[], size: number): void {
  if (slots.length === 0) throw new InputError("there are no features; name one at least");
  if (size <= MAX_FEATURES) return;
  const widest = slots.reduce((most, slot) => slot.size > most.size ? slot : most);
  throw new InputError(
    `the categories and numbers make ${counted(size, "feature")}, past the limit of ` +
      `${counted(MAX_FEATURES, "feature")}, and ${
        quote(names[slots.indexOf(widest)])
      } alone makes ` +
      `${counted(widest.size, "feature")}; leave it out, or group its values`,
  );
}

/** The segments' names, and the segment of each combination of categories, with `OTHER` last. */
function segmentsOf(
  features: Record<string, Feature>,
  by: readonly string[],
  added: readonly AddedCategory[],
): { names: string[]; numbers: number[] } {
  const lists = by.map((name) => {
    if (Array.isArray(features[name])) return features[name] as string[];
    const names = Object.keys(features);
    throw new InputError(
      names.includes(name)
        ? `segments are made of categories, and ${quote(name)} is a number; send its band as text`
        : `segments are made of features, and ${quote(name)} is none; ${nearest(name, names)}`,
    );
  });
  const count = lists.reduce((product, list) => product * list.length, 1) + 1;
  demand(count <= MAX_SEGMENTS, "the number of segments", count, `at most ${MAX_SEGMENTS}`);
  const combined = lists.reduce<string[][]>(
    (all, list) => all.flatMap((head) => list.map((last) => [...head, last])),
    [[]],
  );
  // A combination came with the last of its categories to be added, and -1 is the start.
  const all = [...combined, [OTHER]].map((values, combination) => ({
    name: segmentName(values),
    combination,
    came: combination === combined.length
      ? -1
      : added.findLastIndex(({ feature, category }) => values[by.indexOf(feature)] === category),
  })).sort((a, b) => a.came - b.came);
  const numbers = new Array<number>(all.length);
  all.forEach(({ combination }, segment) => numbers[combination] = segment);
  return { names: all.map(({ name }) => name), numbers };
}
