// Each arm beside the baseline: on the goal, on each metric, and in each segment.
import type { ArmStatus, ExperimentStatus } from "../../../streams/events/live_status.ts";
import type { ArmJudged, Judged } from "../../../streams/events/verdicts.ts";
import type { Metric } from "../../../streams/model/aims.ts";
import { type Content, type Markup, markup } from "../../inspect/report/html/markup.ts";
import { counted } from "../../support/text/numbers.ts";
import { restoreButton } from "./controls.ts";
import { historyChart, intervalChart, type Scale, scaleOf } from "./lead_charts.ts";
import { confidence, figuresOf, goalOf, ranked, verdictWords } from "./leads.ts";

const MOST_ARMS = 20;
const SIDE = "The learner's choice";

export function comparisonsOf(status: ExperimentStatus, hasControls: boolean): Content {
  const { learnersSide: side, metrics, state } = status;
  const all = ranked(status);
  // A dropped arm is always shown, or it could not be restored.
  const arms = all.filter(({ whyDropped }, index) => index < MOST_ARMS || whyDropped !== null);
  const judged = [...side ? [side] : [], ...arms];
  if (!judged.some(({ difference, verdict }) => difference || verdict === "dropped")) return false;
  const [goal, scale] = [goalOf(status), scaleOf(judged, status.settled)];
  const [left, right] = goal.better === "higher" ? ["worse", "better"] : ["better", "worse"];
  const rows = arms.map((one) => {
    const role = one.arm === status.winner
      ? "winner"
      : one.retired
      ? "retired"
      : side && "where it is used";
    const why = one.whyDropped !== null &&
      markup`<p class="why"><span>Dropped because ${one.whyDropped}.
${state !== "finished" && "Its visitors get the baseline."}</span>${
        hasControls && state !== "finished" && !one.retired && restoreButton(one.arm)
      }</p>`;
    return row(markup`${one.arm}${role && markup` <small>${role}</small>`}`, one, goal, scale, why);
  });
  return markup`<h3>Each arm against the baseline${metrics.length > 1 && `, on ${goal.name}`}</h3>
<ul class="leads card"><li class="axis" aria-hidden="true">
<span class="interval"><span>${scale.format(-scale.reach)} ${left}</span><span>baseline</span>
<span>${right} ${
    scale.format(scale.reach)
  }</span></span><span class="history">How it narrowed</span></li>
${side && row(SIDE, side, goal, scale, false)}${rows}</ul>
<p class="note">The dot is the best guess, and the bar is where the truth lies, with ${
    confidence(status)
  }. A bar that is clear of the dashed line is proof. Percentages are approximate.
${
    arms.some(({ whyDropped }) => whyDropped !== null) &&
    "Harm has a quicker test of its own, so an arm may be dropped before its bar is clear."
  }
${side && "Each arm is compared only on the visitors for whom the learner uses it."}
${arms.length < all.length && `These are ${arms.length} of ${counted(all.length, "arm")}.`}</p>
${metrics.length > 1 && byMetric(status, arms)}${bySegment(status, arms)}`;
}

function row(name: Content, judged: ArmJudged, goal: Metric, scale: Scale, why: Content): Markup {
  const figures = figuresOf(judged, goal);
  return markup`<li data-verdict="${judged.verdict}"><div class="name"><b>${name}</b>
<span class="badge">${verdictWords(judged, goal)}</span></div>
<div class="lift">${
    figures && markup`<b>${figures.estimate}</b><small>${figures.range}</small>`
  }</div>
${intervalChart(judged, scale)}${historyChart(judged, scale)}${why}</li>\n`;
}

function cell(judged: Judged | undefined, metric: Metric): Markup {
  const figures = judged && figuresOf(judged, metric);
  if (!figures) return markup`<td>–`;
  return markup`<td data-verdict="${judged.verdict}"><b>${figures.estimate}</b>
<small>${figures.range}</small><span class="badge">${verdictWords(judged, metric)}</span>`;
}

function table(title: string, headings: Content[], rows: [name: string, cells: Content][]): Markup {
  return markup`<h3>${title}</h3><div class="scroll" tabindex="0" role="region" aria-label="${title}">
<table><thead><tr>${headings.map((heading) => markup`<th scope="col">${heading}`)}</tr></thead>
<tbody>${rows.map(([name, cells]) => markup`<tr><th scope="row">${name}${cells}</tr>\n`)}</tbody>
</table></div><p class="note hint">Scroll the table sideways for more →</p>`;
}

function columnsOf({ learnersSide }: ExperimentStatus, arms: ArmStatus[]): [string, ArmJudged][] {
  const named = arms.map((one): [string, ArmJudged] => [one.arm, one]);
  return learnersSide ? [[SIDE, learnersSide], ...named] : named;
}

function byMetric(status: ExperimentStatus, arms: ArmStatus[]): Markup {
  const { metrics, goal } = status;
  const headings = metrics.map(({ name, better }) =>
    markup`${name}<small>${name === goal && "the goal; "}${better} is better</small>`
  );
  return table(
    "On each metric",
    ["Arm", ...headings],
    columnsOf(status, arms).map(([name, one]) => [
      name,
      metrics.map((metric) => cell(one.metrics[metric.name], metric)),
    ]),
  );
}

function bySegment(status: ExperimentStatus, arms: ArmStatus[]): Content {
  const columns = columnsOf(status, arms).map(([name, { segments }]) =>
    [name, new Map(Object.entries(segments ?? {}))] as const
  );
  const segments = [...new Set(columns.flatMap(([, found]) => [...found.keys()]))];
  return segments.length > 0 && table(
    "In each segment",
    ["Segment", ...columns.map(([name]) => name)],
    segments.map((segment) => [
      segment,
      columns.map(([, found]) => cell(found.get(segment), goalOf(status))),
    ]),
  );
}
