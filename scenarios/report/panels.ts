import type { TopLevelSpec } from "vega-lite";
import { literal, type Plot, SIZES } from "./chart.ts";

/** Beyond this, small multiples are too many to take in. */
export const MOST_PANELS = 12;

function columnsFor(count: number): number {
  return count === 4 ? 2 : Math.min(count, 3);
}

/** The size of each of so many panels. One alone takes half the page, and more take all of it. */
export function panelSize(count: number): { width: number; height: number } {
  if (count === 1) return SIZES.half;
  return columnsFor(count) === 2 ? { width: 470, height: 230 } : { width: 290, height: 190 };
}

export function panelTitle(text: string, limit: number, subtitle?: string[]): Plot["title"] {
  const style = { fontSize: 13, subtitleFontSize: 11, offset: 8, frame: "group" } as const;
  return { ...style, limit, text: literal(text), subtitle };
}

/** Small multiples, on one scale so that they can be compared. */
export function panels(concat: Plot[]): TopLevelSpec {
  const [first] = concat;
  if (concat.length === 1 && !first.title) return first;
  return {
    // One that keeps its own title cannot be fitted into the width, so it leaves room for its axis.
    concat: concat.length === 1 ? [{ ...first, width: SIZES.half.width - 95 }] : concat,
    columns: columnsFor(concat.length),
    resolve: { scale: { y: "shared" } },
  };
}
