import type { Estimate } from "../../../../actors/math/estimates.ts";
import type { AgentStatistics } from "../../results/statistics.ts";
import { estimate } from "../../../support/text/figures.ts";
import { listed, settingsLabel, settingValue } from "../../../support/text/phrases.ts";
import { printable } from "../../../support/text/printable.ts";
import { amountAxis } from "../drawing/axes.ts";
import { type Chart, type Encoding, labelsByIndex, type Layer } from "../drawing/chart.ts";
import { colourBy, dotted, type HeightAxis, patternBy, quantity } from "../drawing/layers.ts";
import { MOST_PANELS, panels, panelSize, panelTitle } from "../drawing/panels.ts";
import type { Scale } from "../drawing/style.ts";
import { endsRow, type Scene } from "./line_chart.ts";
import { theUnguarded } from "../verdict/wording.ts";

interface Outcome {
  readonly name: string;
  readonly title: string;
  readonly caption: string;
  /** Null for an agent that it does not apply to. */
  readonly of: (agent: AgentStatistics) => Estimate | null;
}

type Canvas = Pick<Scene, "looks" | "layout" | "style">;

/** Past this many points in a chart, they are drawn as bare lines. */
const MOST_POINTS = 300;

/** What runs came to, against each setting that was swept; the most wanted first. */
export function sweepCharts(all: readonly AgentStatistics[], canvas: Canvas): Chart[] {
  const controls = [...new Set(all.flatMap(({ priceOfSafety }) => priceOfSafety?.versus ?? []))];
  const fallingBack = new Set(all.filter((a) => a.baselineEpisodes.mean > 0).map((a) => a.agent));
  const outcomes: Outcome[] = [{
    name: "price",
    title: "Price of safety",
    caption: `How much less an agent gains than ${
      listed(controls.map(theUnguarded))
    }. Under zero, it gains more.`,
    of: ({ priceOfSafety }) => priceOfSafety?.regret ?? null,
  }, {
    name: "regret",
    title: "Regret",
    caption: "Total value lost to the best policy, by the end of a run.",
    of: ({ regret }) => regret,
  }, {
    name: "baseline-episodes",
    title: "Vetoes",
    caption: "How often a wrapper played the baseline in place of the learner's proposal.",
    of: ({ agent, baselineEpisodes }) => fallingBack.has(agent) ? baselineEpisodes : null,
  }, {
    name: "baseline-plays",
    title: "Baseline plays",
    caption: "How often the baseline was played, whether a wrapper or the learner chose it.",
    of: ({ agent, baselinePlays }) => fallingBack.has(agent) ? baselinePlays : null,
  }];
  const paths = Object.keys(all[0].settings).filter((path) => valuesOf(all, path).length > 1);
  const [main] = paths.toSorted((a, b) => valuesOf(all, b).length - valuesOf(all, a).length);
  return [...outcomes, ...violationOutcomes(all)].flatMap((outcome) => {
    const agents = all.filter(outcome.of);
    // Any one path's panels hold every number, so only the price and the regret get more views.
    const views = paths.filter((path) =>
      path === main || ["price", "regret"].includes(outcome.name)
    );
    return agents.length === 0 ? [] : views.map((path) => ({
      name: `${outcome.name}-by-setting${paths.length > 1 ? `-${paths.indexOf(path) + 1}` : ""}`,
      ...chartAgainstSetting(path, paths, outcome, agents, canvas),
    }));
  });
}

/** One for each monitor that found a violation. */
function violationOutcomes(all: readonly AgentStatistics[]): Outcome[] {
  const found = all.flatMap(({ monitors }) =>
    monitors.filter(({ violated }) => violated.count > 0)
  );
  return [...new Set(found.map(({ monitor }) => monitor))].map((name, index) => ({
    name: `violations-${index + 1}`,
    title: `Violations of ${printable(name)}`,
    caption: "Violating episodes in a run, whether or not the agent promised to avoid them.",
    of: ({ monitors }) => monitors.find(({ monitor }) => monitor === name)?.episodes ?? null,
  }));
}

/** The distinct values of a swept path, as JSON. */
function valuesOf(all: readonly AgentStatistics[], path: string): string[] {
  return [...new Set(all.map(({ settings }) => JSON.stringify(settings[path])))];
}

function chartAgainstSetting(
  path: string,
  paths: readonly string[],
  outcome: Outcome,
  all: readonly AgentStatistics[],
  { looks, layout, style }: Canvas,
): Omit<Chart, "name"> {
  const others = ({ settings }: AgentStatistics): Record<string, unknown> =>
    Object.fromEntries(paths.filter((p) => p !== path).map((p) => [p, settings[p]]));
  const groups = [...Map.groupBy(all, (agent) => JSON.stringify(others(agent))).values()];
  const shown = groups.slice(0, MOST_PANELS);
  const size = panelSize(groups.length, layout);
  const agents = [...new Set(all.map(({ agent }) => agent))];
  const color = colourBy(agents, looks, layout[groups.length > 1 ? "wide" : "half"].width);
  const values = valuesOf(all, path);
  const x = settingAxis(path, values.map((value) => JSON.parse(value)), size.width, style.xScale);
  const detailed = shown.flat().length <= MOST_POINTS;
  const pointOf = (one: AgentStatistics): Record<"mean" | "low" | "high", number> => {
    const { mean, interval } = outcome.of(one)!;
    const [low, high] = interval ?? [mean, mean];
    // Only a price can be negative.
    return { mean, low: outcome.name === "price" ? low : Math.max(0, low), high };
  };
  const y = amountAxis(outcome.title, shown.flat().map(pointOf), style.yScale);
  const patterns = patternBy(detailed ? "shape" : "strokeDash", agents, looks);
  const drawn = shown.map((group) => ({
    ...size,
    title: paths.length > 1
      ? panelTitle(settingsLabel(others(group[0])), size.width + 40)
      : undefined,
    data: {
      values: group.map((one) => {
        const tip = [
          one.agent,
          settingsLabel(one.settings),
          `${outcome.title}: ${estimate(outcome.of(one)!)}`,
        ];
        return {
          agent: agents.indexOf(one.agent),
          value: one.settings[path],
          index: values.indexOf(JSON.stringify(one.settings[path])),
          ...pointOf(one),
          tip: tip.map(printable).join("\n"),
        };
      }),
    },
    encoding: { x, color: patterns.shape ? dotted(color) : color },
    layer: layersOf(y, detailed, agents.length, patterns),
  }));
  return {
    title: `${outcome.title} against ${path}`,
    caption: outcome.caption +
      (detailed && all.some(({ runs }) => runs > 1) ? " Bars are 95% intervals of the mean." : "") +
      (groups.length > shown.length
        ? ` These are ${shown.length} of ${groups.length} panels.`
        : ""),
    wide: groups.length > 1,
    rows: all.map((one) => {
      const { mean, low, high } = pointOf(one);
      const settings = Object.fromEntries(paths.map((p) => [`settings.${p}`, one.settings[p]]));
      return { agent: one.agent, ...settings, runs: one.runs, mean, ...endsRow(low, high) };
    }),
    spec: panels(drawn, layout),
  };
}

function layersOf(
  upright: HeightAxis,
  detailed: boolean,
  agents: number,
  patterns: Encoding,
): Layer[] {
  // Agents stand a few pixels apart, so that their bars do not hide each other.
  const xOffset = { expr: `(datum.agent - ${(agents - 1) / 2}) * ${Math.min(4, 20 / agents)}` };
  const y = { ...quantity("mean"), ...upright };
  const line: Layer = {
    mark: { type: "line", xOffset },
    encoding: { y, ...!detailed && patterns },
  };
  return !detailed ? [line] : [line, {
    mark: { type: "rule", strokeWidth: 1.5, xOffset },
    encoding: { y: quantity("low"), y2: { field: "high" } },
  }, {
    mark: { type: "point", filled: true, size: patterns.shape ? 90 : 60, opacity: 1, xOffset },
    encoding: { y, ...patterns, description: { field: "tip" } },
  }];
}

/** Numbers go on a scale, logarithmic if they span much; anything else is set out in its order. */
function settingAxis(
  path: string,
  values: readonly unknown[],
  width: number,
  scale?: Scale,
): Encoding["x"] {
  const axis = { title: printable(path), titleLimit: width };
  if (values.every((value) => typeof value === "number")) {
    const sorted = values.toSorted((a, b) => a - b);
    const log = sorted[0] > 0 && (scale ? scale === "log" : sorted.at(-1)! >= 10 * sorted[0]);
    return {
      ...quantity("value"),
      scale: { ...log ? { type: "log" } : { zero: false }, nice: false, padding: 18 },
      axis: {
        ...axis,
        title: axis.title + (log ? " (log scale)" : ""),
        ...sorted.length <= 12 && { values: sorted, tickCount: 12 },
        labelExpr: "format(datum.value, ',')",
        labelOverlap: "greedy",
        labelFlush: false,
      },
    };
  }
  const labels = values.map(settingValue);
  const crowded = labels.some((label) => 7 * label.length > width / labels.length);
  return {
    field: "index",
    type: "ordinal",
    scale: { type: "point", padding: 0.4 },
    axis: {
      ...axis,
      labelExpr: labelsByIndex(labels),
      labelAngle: crowded ? -25 : 0,
      labelLimit: Math.min(220, width / 2),
      labelOverlap: labels.length > 12,
    },
  };
}
