import { Sums } from "../../support/collections.ts";

const SPANS_A_DECADE = 20;

/** The last episode of the span that holds `episode`. No run's length plays a part in it. */
export function spanEnd(episode: number): number {
  for (let step = Math.floor(SPANS_A_DECADE * Math.log10(episode)) - 1;; step++) {
    const end = Math.round(10 ** (step / SPANS_A_DECADE));
    if (end >= episode) return end;
  }
}

/** Keeps more digits than a chart can show, in half the JSON. It never changes a sign. */
export function compact(value: number): number {
  return Number(value.toPrecision(8));
}

/** One entry for each span of a curve; null where the span has none. */
type Gapped = (number | null)[];

/** The mean in each span of a number that only some episodes have. */
export class SpanMeans {
  readonly #spans: (Sums | undefined)[] = [];

  get isEmpty(): boolean {
    return this.#spans.length === 0;
  }

  add(span: number, value: number): void {
    (this.#spans[span] ??= new Sums()).add(value);
  }

  means(length: number): Gapped {
    return gapped(this.#spans, length, ({ count, sum }) => sum / count);
  }
}

export function gapped<Entry>(
  spans: readonly (Entry | undefined)[],
  length: number,
  of: (entry: Entry) => number,
): Gapped {
  return Array.from({ length }, (_, span) => spans[span] ? compact(of(spans[span])) : null);
}
