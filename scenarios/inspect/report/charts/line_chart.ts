import type { RunResult } from "../../results/result.ts";
import { number, range } from "../../../support/text/numbers.ts";
import { episodeAxis } from "../drawing/axes.ts";
import type { Chart, Layer, Layout, Row } from "../drawing/chart.ts";
import {
  band,
  colourBy,
  type HeightAxis,
  type Line,
  means,
  readouts,
  type Reference,
  references,
  underFloor,
} from "../drawing/layers.ts";
import type { Looks } from "../drawing/looks.ts";
import { type Measure, type Point, pooled } from "../drawing/series.ts";
import type { Style } from "../drawing/style.ts";

/** What the charts by episode are drawn from: one setting's runs. */
export interface Scene {
  readonly runs: readonly RunResult[];
  /** The same runs, by agent. */
  readonly agents: readonly (readonly RunResult[])[];
  readonly looks: Looks;
  readonly layout: Layout;
  readonly style: Style;
  /** The last episode that any of them played. */
  readonly last: number;
}

/** A chart of a line for each agent. Its rows are those of its lines, unless it gives others. */
export interface LineChart extends Omit<Chart, "spec"> {
  readonly lines: readonly Line[];
  readonly y: HeightAxis;
  /** What is shaded about each line. */
  readonly shade?: readonly [from: keyof Point, to: keyof Point];
  /** What pointing at a span shows; by default the mean, and any interval that is shaded. */
  readonly say?: (point: Point) => string;
  /** Levels to read the lines against, with the floor first, and how far `apart` their names stand. */
  readonly levels?: readonly Reference[];
  readonly apart?: number;
  readonly legend?: readonly string[];
  readonly strokeWidth?: number;
  /** What is drawn over the lines. */
  readonly over?: readonly Layer[];
}

export const INTERVAL = ["low", "high"] as const;

export function lineChart(
  { looks, layout, last, style }: Omit<Scene, "runs" | "agents">,
  given: LineChart,
): Chart {
  const { lines, y, shade, say, levels, apart = 0, legend, strokeWidth, over = [], ...chart } =
    given;
  const { width, height } = layout[chart.wide ? "wide" : "half"];
  const color = colourBy(lines.map(({ agent }) => agent), looks, width, legend);
  const usual = ({ mean, low, high }: Point): string =>
    number(mean) + (shade && low < high ? ` (${range(low, high)})` : "");
  const layer = [
    ...levels ? [underFloor(levels[0], height)] : [],
    readouts(lines, say ?? usual),
    ...shade ? [band(lines, color, ...shade)] : [],
    ...levels ? references(levels, apart, style.patterns) : [],
    ...means(lines, looks, color, y, strokeWidth),
    ...over,
  ];
  const encoding = { x: episodeAxis(last, width, style.xScale) };
  return { rows: lineRows(chart.name, lines), ...chart, spec: { width, height, encoding, layer } };
}

export function linesOf(agents: Scene["agents"], measure: Measure): Line[] {
  return agents.map((runs) => ({ agent: runs[0].summary.agent, points: pooled(runs, measure) }));
}

/** The ends of an interval, left blank where the runs give it no width. */
export function endsRow(low: number, high: number): Row {
  return low < high ? { low, high } : { low: null, high: null };
}

export function lineRows(series: string, lines: readonly Line[]): Row[] {
  return lines.flatMap(({ agent, points }) =>
    points.map(({ first, episode, mean, low, high }) => (
      { series, agent, firstEpisode: first, episode, mean, ...endsRow(low, high) }
    ))
  );
}
