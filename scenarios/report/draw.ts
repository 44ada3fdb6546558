import * as vega from "vega";
import { compile } from "vega-lite";
import { type Chart, literal, THEME } from "./chart.ts";

/** A chart as a standalone SVG, on white. */
export interface Figure extends Omit<Chart, "spec"> {
  readonly svg: string;
}

type Measurer = { width(item: { fontSize?: number; limit?: number }, text: unknown): number };

// With no canvas to measure text, Vega allows 0.8 em a character, which leaves legends full of
// holes. This suits the widest font that the theme may fall back on. Vega's types omit the hook.
(vega as unknown as { textMetrics: Measurer }).textMetrics.width = (
  { fontSize = 11, limit },
  text,
) => Math.min(0.6 * fontSize * String(text).length, limit || Infinity);

const STACKED_LEGENDS = {
  legend: { layout: { bottom: { direction: "vertical", margin: 6 } } },
} as const;

/** Draws a chart under its title. `subtitle` says which runs it shows, wherever the file goes. */
export async function draw({ spec, ...chart }: Chart, subtitle: string): Promise<Figure> {
  const title = {
    text: literal(chart.title),
    subtitle: literal(chart.key ? `${subtitle} · ${chart.key}` : subtitle),
    limit: chart.wide ? 1000 : 520,
  };
  const autosize = { type: "layer" in spec ? "fit-x" : "pad", contains: "padding" } as const;
  const compiled = compile({ ...spec, title, autosize, config: THEME }).spec;
  // Vega would print an error and go on to draw half a chart.
  const errors: unknown[] = [];
  const logger = vega.logger(
    vega.Error,
    undefined,
    (_method, _level, [error]) => errors.push(error),
  );
  const view = new vega.View(vega.parse(compiled, STACKED_LEGENDS), { renderer: "none", logger });
  const svg = await view.toSVG();
  view.finalize();
  if (errors.length > 0) throw new Error(`cannot draw "${chart.title}"`, { cause: errors[0] });
  return { ...chart, svg };
}
