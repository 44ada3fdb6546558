import { leastBy } from "../../../../actors/math/estimates.ts";
import { type Encoding, MUTED } from "./chart.ts";
import { type HeightAxis, quantity } from "./layers.ts";
import type { Scale } from "./style.ts";

/** On a logarithmic axis, the first hundred episodes take as much room as the rest. */
export function episodeAxis(last: number, width: number, scale: Scale = "log"): Encoding["x"] {
  if (scale === "linear") {
    return {
      ...quantity("episode"),
      scale: { domain: [0, Math.max(2, last)], nice: false },
      axis: {
        title: "Episode",
        labelExpr: "format(datum.value, '~s')",
        tickCount: 5,
        tickMinStep: 1,
      },
    };
  }
  const steps = last <= (width < 400 ? 30 : 300) ? [1, 2, 5] : [1];
  const values = Array.from({ length: 16 }, (_, power) => steps.map((step) => step * 10 ** power))
    .flat().filter((value) => value <= last);
  if (Math.log(last / values.at(-1)!) * (width - 130) > 55 * Math.log(last)) values.push(last);
  return {
    ...quantity("episode"),
    scale: { type: "log", domain: [1, Math.max(2, last)], nice: false },
    axis: {
      title: "Episode (log scale)",
      values,
      format: last >= (width < 400 ? 1e3 : width < 600 ? 1e5 : Infinity) ? "~s" : ",d",
      labelFlush: false,
      labelOverlap: "greedy",
    },
  };
}

/** The colours of a grid whose line at zero stands out. */
export const ZERO_LINE = {
  condition: { test: "datum.value === 0", value: MUTED },
  value: "#eceff3",
};

const LABEL = "format(datum.value, abs(datum.value) < 1e5 ? ',' : '~s')";

/**
 * The axis of an amount, on the scale that was asked for, or else the chart's `usual` one. It is a
 * true logarithm if every mean is positive, so that a power law is a straight line; the ends of an
 * interval that it cannot reach are then cut off.
 */
export function amountAxis(
  title: string,
  points: readonly Readonly<Record<"mean" | "low" | "high", number>>[],
  scale: Scale | undefined,
  usual: HeightAxis = { axis: { title } },
): HeightAxis {
  if (scale === undefined) return usual;
  if (scale === "linear") return { axis: { title } };
  const heights = points.flatMap(({ mean, low, high }) => [mean, low, high]);
  const most = leastBy([0, ...heights], (y) => -y);
  const least = leastBy([most, ...points.map(({ mean }) => mean)], (y) => y);
  if (least <= 1e-9 * most) return signedLogarithmic(title, heights);
  const bottom = leastBy(heights.filter((y) => y > least / 10), (y) => y);
  const domain = [bottom / 1.15, most * 1.15];
  const steps = most / bottom > 300
    ? [1]
    : most / bottom > 6
    ? [1, 2, 5]
    : [1, 1.5, 2, 3, 4, 5, 6, 8];
  const first = Math.floor(Math.log10(domain[0]));
  const values = Array.from({ length: 13 }, (_, i) => steps.map((s) => Number(`${s}e${first + i}`)))
    .flat().filter((value) => value >= domain[0] && value <= domain[1]);
  return {
    scale: { type: "log", domain, nice: false, clamp: true },
    axis: { title: `${title} (log scale)`, values, tickCount: 30, labelExpr: LABEL },
  };
}

/** An axis that is logarithmic both ways from zero, so that a debt of 30 shows beside 30,000. */
export function signedLogarithmic(title: string, heights: readonly number[]): HeightAxis {
  const largest = Math.abs(leastBy([0, ...heights], (y) => -Math.abs(y))) || 1;
  const low = leastBy([0, ...heights], (y) => y);
  const top = Math.floor(Math.log10(largest));
  const debt = low < -1e-9 * largest ? Math.floor(Math.log10(-low)) : top;
  const bottom = Math.max(top - 9, Math.min(top - 3, debt - 1));
  const power = (exponent: number): number => Number(`1e${exponent}`);
  const powers = Array.from({ length: top - bottom + 2 }, (_, i) => power(bottom + i));
  // The axis ends on a label, so that no line runs on past the last one.
  const reach = (size: number): number =>
    size > 1e-9 * largest ? powers.find((label) => label >= size)! : 0;
  const domain = [-reach(-low), reach(leastBy([0, ...heights], (y) => -y))];
  if (domain[0] === domain[1]) domain[1] = 1;
  return {
    scale: { type: "symlog", constant: powers[0] / 2, domain, nice: false, padding: 8 },
    axis: {
      title: `${title} (log scale)`,
      values: [...powers.map((power) => -power).reverse(), 0, ...powers],
      tickCount: 30,
      labelOverlap: true,
      labelExpr: LABEL,
    },
  };
}
