// The two small charts of an arm's lead. They are plain SVG, since a page has many.
import type { ArmJudged, Lead } from "../../../streams/events/verdicts.ts";
import type { Interval } from "../../../streams/events/wrapper_report.ts";
import { type Markup, markup } from "../../inspect/report/html/markup.ts";
import { round } from "../../support/text/numbers.ts";
import { signed, signedLift } from "./leads.ts";

/** What the charts of all arms share, so that they can be compared by eye. */
export interface Scale {
  readonly intervalOf: (lead: Lead) => Interval | null;
  readonly format: (value: number) => string;
  /** The axis runs this far each way from the baseline. */
  readonly reach: number;
  /** The settled decisions at the start and the end of the histories. */
  readonly from: number;
  readonly to: number;
}

/** One very wide interval runs off the axis, so that it does not squash the others. */
export function scaleOf(all: readonly ArmJudged[], settled: number): Scale {
  const inPercent = all.every(({ lift, difference }) => lift || !difference);
  const intervalOf = (lead: Lead): Interval | null => inPercent ? lead.lift : lead.difference;
  const intervals = all.flatMap((lead) => intervalOf(lead) ?? []);
  const ends = intervals.map(({ low, high }) => Math.max(-low, high));
  const estimates = intervals.map(({ estimate }) => Math.abs(estimate));
  const reach = Math.max(0, Math.min(Math.max(...ends), 4 * Math.min(...ends)), ...estimates);
  return {
    intervalOf,
    format: inPercent ? signedLift : signed,
    reach: round(1.15 * reach, 2) || 1,
    from: Math.min(settled, ...all.flatMap(({ history }) => history[0]?.settled ?? [])),
    to: settled,
  };
}

/** From 0 at −reach to 100 at +reach. */
function place(value: number, reach: number): number {
  return round(50 + 50 * Math.max(-1, Math.min(1, value / reach)));
}

export function intervalChart(lead: Lead, { intervalOf, reach }: Scale): Markup {
  const interval = intervalOf(lead);
  const at = (value: number): string => `${place(value, reach)}%`;
  return markup`<svg class="interval" aria-hidden="true">
<line class="zero" x1="50%" x2="50%" y2="100%"/>${
    interval &&
    markup`<line class="span" x1="${at(interval.low)}" x2="${at(interval.high)}" y1="50%" y2="50%"/>
<circle cx="${at(interval.estimate)}" cy="50%" r="6"/>`
  }</svg>`;
}

export function historyChart(judged: ArmJudged, { intervalOf, reach, from, to }: Scale): Markup {
  const points = [...judged.history, { ...judged, settled: to }].flatMap((lead) => {
    const interval = intervalOf(lead);
    const x = round(
      100 * Math.log((lead.settled + 1) / (from + 1)) / Math.log((to + 1) / (from + 1)),
    );
    return interval && to > from ? [{ x, ...interval }] : [];
  });
  const line = (key: keyof Interval): string[] =>
    points.map((point) => `${point.x},${round(100 - place(point[key], 2 * reach))}`);
  return markup`<svg class="history" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
<polygon points="${[...line("high"), ...line("low").reverse()].join(" ")}"/>
<line class="zero" x2="100" y1="50" y2="50"/>
<polyline points="${line("estimate").join(" ")}"/></svg>`;
}
