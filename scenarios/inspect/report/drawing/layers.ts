import { leastBy } from "../../../../actors/math/estimates.ts";
import type { Guarantee } from "../../../../streams/events/header.ts";
import { number } from "../../../support/text/numbers.ts";
import { printable } from "../../../support/text/printable.ts";
import { type Encoding, INK, labelsByIndex, type Layer, MUTED, RED } from "./chart.ts";
import { type Looks, textWidth } from "./looks.ts";
import type { Point } from "./series.ts";
import { describe, type Violation } from "./violations.ts";

/** One agent's points in a chart. */
export interface Line {
  readonly agent: string;
  readonly points: readonly Point[];
}

/** The scale and axis that a chart's layers share for their heights. */
export type HeightAxis = Pick<
  Extract<Encoding["y"], { field?: unknown; axis?: unknown }>,
  "scale" | "axis"
>;

export function quantity(field: string): { field: string; type: "quantitative" } {
  return { field, type: "quantitative" };
}

/** Looks by the field `agent`, an index into `agents`, with a legend that fits this width. */
export function colourBy(
  agents: readonly string[],
  looks: Looks,
  width: number,
  labels: readonly string[] = agents.map((agent) => looks.get(agent)!.label),
): Encoding["color"] {
  // A legend's stroke must be long enough to show a whole pattern.
  const long = agents.some((agent) => looks.get(agent)!.pattern);
  const widths = labels.map((label) => textWidth(label, 12) + (long ? 72 : 52));
  const room = width - 70;
  const oneRow = widths.reduce((sum, one) => sum + one, 0) <= room;
  return {
    field: "agent",
    type: "nominal",
    scale: { domain: [...agents.keys()], range: agents.map((agent) => looks.get(agent)!.colour) },
    legend: {
      labelExpr: labelsByIndex(labels),
      columns: oneRow ? 0 : Math.max(1, Math.floor(room / leastBy(widths, (one) => -one))),
      labelLimit: width - (long ? 84 : 64),
      symbolType: "stroke",
      symbolStrokeWidth: long ? 2 : 3,
      symbolSize: 220,
      ...long && { symbolSize: 1300, clipHeight: 12 },
      symbolOpacity: 1,
    },
  };
}

/** With patterns, each agent's dashes or shape. They join the legend of its colours. */
export function patternBy(
  channel: "strokeDash" | "shape",
  agents: readonly string[],
  looks: Looks,
): Encoding {
  const patterns = agents.flatMap((agent) => looks.get(agent)!.pattern ?? []);
  if (patterns.length === 0) return {};
  const range = patterns.map(({ dash, shape }) => channel === "shape" ? shape : dash);
  return {
    [channel]: { field: "agent", type: "nominal", scale: { domain: [...agents.keys()], range } },
  };
}

/** For a legend of shapes in place of strokes. */
export function dotted(color: Encoding["color"]): Encoding["color"] {
  const { symbolType: _, clipHeight: __, ...legend } = Object(color).legend;
  return { ...color, legend: { ...legend, symbolSize: 70, symbolStrokeWidth: 0 } };
}

export function pointsOf(lines: readonly Line[]): { values: object[] } {
  return { values: lines.flatMap(({ points }, agent) => points.map((p) => ({ ...p, agent }))) };
}

/** A line through each agent's means, or a dot where it has only one. */
export function means(
  lines: readonly Line[],
  looks: Looks,
  color: Encoding["color"],
  y: HeightAxis,
  strokeWidth: number = 2,
): Layer[] {
  const encoding = { y: { ...quantity("mean"), ...y }, color };
  const lone = lines.map((line) => line.points.length === 1 ? line : { ...line, points: [] });
  const dots: Layer = { data: pointsOf(lone), mark: { type: "circle", aria: false }, encoding };
  const dashes = patternBy("strokeDash", lines.map(({ agent }) => agent), looks);
  return [
    {
      data: pointsOf(lines),
      mark: { type: "line", strokeWidth },
      encoding: { ...encoding, ...dashes },
    },
    ...lines.some(({ points }) => points.length === 1) ? [dots] : [],
  ];
}

export function band(
  lines: readonly Line[],
  color: Encoding["color"],
  from: keyof Point,
  to: keyof Point,
): Layer {
  return {
    data: pointsOf(lines),
    mark: "area",
    encoding: { y: quantity(from), y2: { field: to }, color },
  };
}

/** Unseen strips, one a span, that give every agent's number there to whoever points at them. */
export function readouts(lines: readonly Line[], say: (point: Point) => string): Layer {
  const all = lines.flatMap(({ agent, points }) => points.map((p) => ({ ...p, agent })));
  const values = [...Map.groupBy(all, ({ first }) => first)].map(([first, points]) => {
    const { episode } = leastBy(points, (point) => -point.episode);
    const heading = first === episode
      ? `Episode ${number(episode)}`
      : `Episodes ${number(first)}–${number(episode)}`;
    const tip = [heading, ...points.map((point) => `${printable(point.agent)}: ${say(point)}`)];
    return { episode, start: Math.max(1, first - 1), tip: tip.join("\n") };
  });
  return {
    name: "readout",
    data: { values },
    mark: { type: "rect", color: INK, opacity: 0 },
    encoding: { x2: { field: "start" }, description: { field: "tip" } },
  };
}

/** A level to read the lines against, such as the floor. */
export interface Reference {
  readonly name: string;
  /** What stands beside it, if more than its name. */
  readonly label?: string;
  /** The level from each of these episodes on; the last entry is where it ends. */
  readonly levels: readonly { readonly episode: number; readonly level: number }[];
  readonly isFloor?: boolean;
  /** Whether it passes from each level to the next by degrees. */
  readonly moves?: boolean;
}

function interpolationOf({ moves }: Reference): "linear" | "step-after" {
  return moves ? "linear" : "step-after";
}

/**
 * Draws the levels, and names them in the right margin, at least `apart` from each other. They are
 * dashed, unless the agents have `patterns`.
 */
export function references(
  all: readonly Reference[],
  apart: number,
  patterns: boolean = false,
): Layer[] {
  const style = ({ isFloor }: Reference): object => ({ colour: isFloor ? RED : MUTED });
  let below = -Infinity;
  const labels = all.map((reference) => ({ ...reference.levels.at(-1)!, reference }))
    .sort((a, b) => a.level - b.level)
    .map(({ episode, level, reference }) => {
      below = Math.max(level, below + apart);
      const { name, label = name } = reference;
      return { episode, level: below, label, ...style(reference) };
    });
  const levels = all.flatMap((reference, line) =>
    reference.levels.map((level) => ({ ...level, line, ...style(reference) }))
  );
  // Not by `color`, or the agents' legend of colours would not take in their dashes.
  const [y, colour] = [quantity("level"), { field: "colour", scale: null }];
  const stroke = patterns ? { strokeWidth: 0.7 } : { strokeWidth: 1.2, strokeDash: [5, 4] };
  const interpolate = interpolationOf(all[0]);
  return [{
    data: { values: levels },
    mark: { type: "line", ...stroke, interpolate },
    encoding: { y, stroke: colour, detail: { field: "line" } },
  }, {
    data: { values: labels },
    mark: { type: "text", align: "left", dx: 7 },
    encoding: { y, fill: colour, text: { field: "label" } },
  }];
}

/** A faint tint over all that lies under the floor. */
export function underFloor(floor: Reference, height: number): Layer {
  return {
    data: { values: [...floor.levels] },
    mark: { type: "area", color: RED, opacity: 0.045, interpolate: interpolationOf(floor) },
    encoding: { y: { ...quantity("level"), stack: null }, y2: { value: height } },
  };
}

const MARKS: Readonly<Record<Guarantee, { label: string; shape: string }>> = {
  none: { label: "Violation, where nothing was promised", shape: "circle" },
  tuned: { label: "Violation, despite a tuned guard", shape: "triangle-down" },
  certified: {
    label: "Violation of a certified guarantee",
    shape: "M-1-.6L-.6-1 0-.4.6-1 1-.6.4 0 1 .6.6 1 0 .4-.6 1-1 .6-.4 0Z",
  },
};

/** A mark for each violation: in its agent's colour, or a red cross if it broke a guarantee. */
export function violationMarks(
  violations: readonly Violation[],
  looks: Looks,
  place: (violation: Violation) => number,
  ownRows?: Encoding["y"],
): Layer[] {
  const kinds = (["none", "tuned", "certified"] as const)
    .filter((kind) => violations.some(({ promise }) => promise === kind));
  // Nothing covers a broken guarantee, and no later mark covers an agent's first.
  const latestFirst = violations.toSorted((a, b) => b.breach.episode - a.breach.episode);
  const ordered = kinds.flatMap((kind) => latestFirst.filter(({ promise }) => promise === kind));
  // Where neither a row nor a colour would say whose a mark is, its shape must.
  const markOf = ({ run, promise }: Violation): { label: string; shape: string } => {
    const { label, pattern } = looks.get(run.summary.agent)!;
    return pattern && !ownRows && promise !== "certified"
      ? {
        label: `Violation by ${label}${promise === "tuned" ? " (tuned)" : ""}`,
        shape: pattern.shape,
      }
      : MARKS[promise];
  };
  const shapes = new Map(ordered.map(markOf).map(({ label, shape }) => [label, shape]));
  const values = ordered.map((violation) => ({
    episode: violation.breach.episode,
    place: place(violation),
    kind: markOf(violation).label,
    colour: violation.promise === "certified"
      ? RED
      : looks.get(violation.run.summary.agent)!.colour,
    size: (markOf(violation) === MARKS.none ? 40 : 100) +
      14 * Math.log2(violation.count / violation.runs),
    tip: describe(violation).join("\n"),
  }));
  return kinds.length === 0 ? [] : [{
    name: "violation",
    data: { values },
    mark: { type: "point", filled: true, opacity: 0.9, stroke: "white", strokeWidth: 0.6 },
    encoding: {
      y: ownRows ?? quantity("place"),
      fill: { field: "colour", scale: null },
      size: { ...quantity("size"), scale: null },
      shape: {
        field: "kind",
        type: "nominal",
        scale: {
          domain: [...shapes.keys()],
          range: [...shapes.values()],
        },
        legend: { columns: 1, symbolFillColor: MUTED, symbolSize: 70 },
      },
      description: { field: "tip" },
    },
  }];
}
