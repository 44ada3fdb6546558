// Each arm's lead over the baseline, with its interval: at the end of a typical run, and on the way.

import type { Lead, Verdict } from "../../../../streams/events/verdicts.ts";
import type { Interval } from "../../../../streams/events/wrapper_report.ts";
import type { RunResult } from "../../results/result.ts";
import { typicalLead } from "../../results/winners.ts";
import { number, percent, range } from "../../../support/text/numbers.ts";
import { type Chart, INK, labelsByIndex, type Layout, MUTED } from "../drawing/chart.ts";
import { colourBy, type Line, quantity } from "../drawing/layers.ts";
import { looksOf } from "../drawing/looks.ts";
import type { Style } from "../drawing/style.ts";
import { armName } from "../verdict/best_arm.ts";
import { wordingOf } from "../verdict/wording.ts";
import { INTERVAL, lineChart } from "./line_chart.ts";

const VERDICTS: Readonly<Record<Verdict, string>> = {
  "better": "proven better",
  "no-worse": "about as good",
  "undecided": "too soon to say",
  "worse": "proven worse",
  "dropped": "dropped",
};

/** The two charts of one agent's runs, of which some must have compared arms. */
export function armCharts(runs: readonly RunResult[], layout: Layout, style: Style): Chart[] {
  const { run: { curve, summary, header } } = typicalLead(runs);
  const { arms: all, goal, delta, finishedAt } = curve.comparisons!;
  const arms = all.filter(({ history }) => history.length > 0);
  if (arms.length === 0) return [];
  const words = wordingOf(runs);
  const inPercent = arms.every(({ lift }) => lift);
  const shown = (lead: Lead): Interval | null => inPercent ? lead.lift : lead.difference;
  const names = arms.map((arm) => armName(arm).replace(/^“|”$/g, ""));
  const looks = looksOf(names, style.patterns);
  const { width, height } = layout.half;
  const color = { ...colourBy(names, looks, width), legend: null };
  const unit = inPercent ? "%" : "";
  const axis = {
    title: `Difference in ${goal.name === "reward" ? words.reward : goal.name}`,
    labelExpr: `(datum.value > 0 ? '+' : '') + format(datum.value, ',') + '${unit}'`,
    tickCount: 5,
  };
  const say = (estimate: number, low: number, high: number): string =>
    `${number(estimate)}${unit} (${range(low, high)})`;
  const ends = arms.map((arm, agent) => {
    const { estimate, low, high } = shown(arm)!;
    const tip = `${names[agent]}: ${say(estimate, low, high)}, ${VERDICTS[arm.verdict]}`;
    return { agent, estimate, low, high, tip };
  });
  const last = finishedAt ?? summary.episodes;
  const lines = arms.map((arm, index): Line => ({
    agent: names[index],
    points: [...arm.history, { ...arm, settled: last }].flatMap((lead) => {
      const { estimate: mean, low, high } = shown(lead) ?? {};
      const episode = lead.settled;
      return mean === undefined
        ? []
        : [{ first: episode, episode, mean, low: low!, high: high!, least: low! }];
    }),
  }));
  // The first intervals are so wide that they would flatten the rest.
  const [least, most] = [
    Math.min(0, ...ends.map(({ low }) => low)),
    Math.max(0, ...ends.map(({ high }) => high)),
  ];
  const lowest = Math.min(0, ...lines.flatMap(({ points }) => points.map(({ low }) => low)));
  const domain = [Math.max(lowest, least - (most - least) / 2), most + (most - least) / 2];
  const zero = { data: { values: [{ zero: 0 }] }, mark: { type: "rule", color: INK } } as const;
  const side = goal.better === "higher" ? "right" : "left";
  const labels = arms.map((arm, i) => [looks.get(names[i])!.label, VERDICTS[arm.verdict]]);
  const row = {
    field: "agent",
    type: "ordinal",
    axis: { title: null, labelExpr: labelsByIndex(labels), labelColor: INK, labelOffset: -6 },
  } as const;
  return [
    {
      name: "arms",
      rows: ends.map(({ agent, estimate, low, high }) => (
        { arm: names[agent], verdict: arms[agent].verdict, estimate, low, high }
      )),
      title: `Each arm against ${words.baseline}`,
      caption: `The dot is the best guess. With ${percent(1 - delta, 12)} confidence, every bar ` +
        `holds its arm's true difference. A bar wholly to the ${side} of the line is proven better.` +
        (inPercent ? " Percentages are approximate." : "") +
        (arms.some(({ verdict }) => verdict === "dropped")
          ? " A quicker test drops harmful arms, so their bars may still cross the line."
          : "") +
        (header.fitted
          ? " All this is of the model fitted to the data, and not of the world."
          : "") +
        (arms.length < all.length ? ` ${arms.length} of the ${all.length} arms are drawn.` : ""),
      spec: {
        width,
        height: Math.max(height, 36 * arms.length),
        layer: [{ ...zero, encoding: { x: quantity("zero") } }, {
          data: { values: ends },
          mark: { type: "rule", strokeWidth: 10, opacity: 0.45 },
          encoding: {
            y: row,
            x: { ...quantity("low"), axis, scale: { padding: 12 } },
            x2: { field: "high" },
            color,
          },
        }, {
          data: { values: ends },
          mark: { type: "circle", size: 130, opacity: 1, aria: false },
          encoding: { y: row, x: quantity("estimate"), color },
        }, {
          name: "readout",
          data: { values: ends },
          mark: { type: "rect", color: MUTED, opacity: 0 },
          encoding: { y: row, description: { field: "tip" } },
        }],
      },
    },
    lineChart({ looks, layout, last, style: { xScale: style.xScale ?? "linear" } }, {
      name: "narrowing",
      rows: lines.flatMap(({ agent: arm, points }) =>
        points.map(({ episode, mean, low, high }) => ({ arm, episode, estimate: mean, low, high }))
      ),
      title: "How the answer grew clearer",
      caption: "Each band is that arm's bar as it stood at the time. It narrows as outcomes come " +
        "in, and the arm is decided when it leaves the line at 0. Early bands run off the chart.",
      lines,
      y: { axis, scale: { domain, clamp: true, nice: false } },
      shade: INTERVAL,
      say: ({ mean, low, high }) => say(mean, low, high),
      over: [{
        ...zero,
        encoding: { x: { value: 0 }, x2: { value: "width" }, y: quantity("zero") },
      }],
    }),
  ];
}
