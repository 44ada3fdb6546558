import type { TopLevelSpec } from "vega-lite";
import { SIZES } from "./chart.ts";
import { printable } from "./format.ts";

type Panel = Extract<TopLevelSpec, { concat: unknown }>["concat"][number];

/** Beyond this, small multiples are too many to take in. */
export const MOST_PANELS = 12;

function columnsFor(count: number): number {
  return count === 4 ? 2 : Math.min(count, 3);
}

/** The size of each of so many panels. One alone takes half the page, and more take all of it. */
export function panelSize(count: number): { width: number; height: number } {
  return columnsFor(count) < 3
    ? { width: SIZES.half.width, height: 210 }
    : { width: 280, height: 190 };
}

export function panelTitle(text: string, limit: number, subtitle?: string[]): Panel["title"] {
  const style = { fontSize: 13, subtitleFontSize: 11, offset: 8, frame: "group" } as const;
  return { ...style, limit, text: printable(text), subtitle };
}

/** Small multiples, on one scale so that they can be compared. */
export function panels(concat: Panel[]): TopLevelSpec {
  return { concat, columns: columnsFor(concat.length), resolve: { scale: { y: "shared" } } };
}
