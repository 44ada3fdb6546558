import { floorAt, roundingOf, unrounded } from "../model/floor.ts";
import { Sum } from "../model/sum.ts";
import type { EpisodeScored } from "./events.ts";
import type { RunHeader } from "./header.ts";
import type { Summary } from "./summary.ts";

class Totals {
  episodes = 0;
  readonly baseline = new Sum();
  /** Σ|V0|, from which the floors' total follows under any α, a fork's too. */
  readonly size = new Sum();
  readonly gain = new Sum();
  minSlack = Infinity;
}

/** Folds a run's scores into how each segment fared. */
export class SegmentTotals {
  readonly #totals: Totals[] = [];

  add(header: RunHeader, scored: EpisodeScored): void {
    const { alpha, allowance = 0, segments } = header;
    const { value, baselineValue = header.baselineValue, segment = 0 } = scored;
    const totals = this.#totals[segment] ??= new Totals();
    const episodes = ++totals.episodes;
    totals.baseline.add(baselineValue);
    totals.size.add(Math.abs(baselineValue));
    totals.gain.add(value - baselineValue);
    const margin = alpha === undefined
      ? totals.baseline.value - episodes * floorAt(header, scored)
      : alpha * totals.size.value;
    const slack = totals.gain.value + margin + allowance / segments!.length;
    const rounding = roundingOf(totals.size.value, totals.size.value);
    totals.minSlack = Math.min(totals.minSlack, unrounded(slack, rounding));
  }

  summary(names: readonly string[]): Required<Summary>["segments"] {
    return this.#totals.flatMap(({ episodes, baseline, gain, minSlack }, index) => ({
      segment: names[index],
      episodes,
      baselineValue: baseline.value / episodes,
      gain: gain.value,
      minSlack,
    }));
  }
}
