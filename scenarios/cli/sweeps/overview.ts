import type { BestArm } from "../../inspect/report/verdict/best_arm.ts";
import { findingsOf } from "../../inspect/report/verdict/findings.ts";
import { haltOf, harmOf } from "../../inspect/report/verdict/harm.ts";
import { NOISE_NOTE } from "../../inspect/report/verdict/noise.ts";
import { brokenTests, testNames } from "../../inspect/report/verdict/portfolio.ts";
import { verdictOf } from "../../inspect/report/verdict/verdict.ts";
import { winnerRows } from "../../inspect/report/verdict/winner.ts";
import {
  gainOf,
  isFromNoise,
  type Wording,
  wordingOf,
} from "../../inspect/report/verdict/wording.ts";
import { byAgent, bySetting, rowsBySetting } from "../../inspect/results/groups.ts";
import { isPortfolio, testsIn } from "../../inspect/results/portfolio.ts";
import type { RunResult } from "../../inspect/results/result.ts";
import type { AgentStatistics, Statistics } from "../../inspect/results/statistics.ts";
import type { SweepPlan } from "../../sweep/plan.ts";
import { margin, uncertified } from "../../support/text/figures.ts";
import { counted, number } from "../../support/text/numbers.ts";
import { settingsLabel } from "../../support/text/phrases.ts";
import { printable } from "../../support/text/printable.ts";
import { some } from "../../support/text/words.ts";
import { chart } from "./chart.ts";
import { hanging, paragraph, prose, type Section } from "../terminal/layout.ts";
import {
  baselineTable,
  mainTable,
  metricTable,
  noiseMark,
  pairTable,
  portfolioTable,
  riskTable,
  shareTable,
  totalFormatOf,
  valueFormatOf,
} from "./tables.ts";
import { paint } from "../terminal/terminal.ts";

/** Past this many lines the chart is no longer small, and the report does better. */
const MAX_CHART_ROWS = 24;

const BROKEN = "! broken: the agent's guarantee covers this monitor";
const UNPROMISED = "* never promised: the agent has no guarantee that covers this monitor";

/** What finished runs came to: the verdict, one table and the chart, and with `details` the rest. */
export function overview(
  { name, description, warnings, runs: planned }:
    & Pick<SweepPlan, "name" | "description" | "warnings">
    & Partial<Pick<SweepPlan, "runs">>,
  results: readonly RunResult[],
  { agents, differences }: Statistics,
  details: boolean = false,
): string {
  const sections = rowsBySetting(agents)
    .map((rows) => ({ heading: settingsLabel(rows[0].settings), rows }));
  const pooled = agents.some(({ gain }) => gain.interval);
  const priced = agents.filter(({ priceOfSafety }) => priceOfSafety).length;
  const settings = bySetting(results);
  const facts = sections.map(({ rows }, index) => factsOf(rows[0], settings[index][0], details));
  const alike = new Set(facts).size === 1;
  const detailed = sections.map(({ heading, rows }, index) => ({
    heading: alike ? heading : `${heading}: ${facts[index]}`,
    rows,
  }));
  const curves = settings.map((runs, index) => ({
    heading: sections[index].heading,
    rows: byAgent(runs),
  }));
  const about = description ? `: ${printable(description.trim().replace(/\s*\n\s*/g, " "))}` : "";
  const verdict = verdictOf(results, agents, warnings, planned?.length);
  const { headline, meaning, conditions, broken, bestArm, warnsFirst } = verdict;
  const leads = [
    bestArm && bestArmText(bestArm),
    paint(broken ? "red" : "bold", prose(headline.text)),
  ];
  const notes = notesOf(results, sections, pooled, details).map((note) => paragraph(note, "  "));
  const byMetric = agents.some(({ metrics }) => metrics) && metricTable(sections);
  const isOneTest = !isPortfolio(results);
  return [
    ...warnsFirst ? leads.toReversed() : leads,
    prose([meaning, ...conditions].join(" ")),
    paragraph(paint("bold", printable(name)) + about) + "\n" +
    paragraph(`${sizeOf(results)}${alike ? `\n${facts[0]}` : ""}`),
    byMetric,
    isOneTest ? mainTable(detailed) : portfolioTable(detailed),
    notes.join("\n"),
    details && findings(settings, wordingOf(results)),
    isOneTest && !byMetric && agents.length <= MAX_CHART_ROWS && chart(curves),
    ...isOneTest && details
      ? [
        riskTable(sections, pooled),
        results.some(({ header }) => header.wrappers.length > 0) && baselineTable(sections),
        pooled && shareTable(sections),
        pooled && differences.length > priced && pairTable(sections, differences),
      ]
      : [],
  ].filter(Boolean).join("\n\n");
}

function bestArmText({ answer, points }: BestArm): string {
  const rest = hanging(points.map(([label, text]) => `${label}: ${text}`));
  return `${paint("bold", prose(answer))}\n${rest}`.trimEnd();
}

/** What the wrappers measured and proved, by agent and setting. */
function findings(settings: readonly RunResult[][], words: Wording): string {
  const lines = settings.flatMap(byAgent).flatMap((runs) => {
    const { agent, settings } = runs[0].summary;
    const who = [agent, settingsLabel(settings)].filter(Boolean).join(", with ");
    return findingsOf(runs, words).map((text) => `${who}: ${text}`);
  });
  return lines.length <= MAX_CHART_ROWS ? hanging(lines) : "";
}

function sizeOf(results: readonly RunResult[]): string {
  const lengths = new Set(results.map(({ summary }) => summary.episodes));
  const longest = [...lengths].reduce((a, b) => Math.max(a, b));
  const seeds = [...new Set(results.map(({ summary }) => summary.seed))];
  const { group } = results[0].summary;
  const tests = isPortfolio(results)
    ? `${counted(testsIn(results), "test")} of `
    : group === undefined
    ? ""
    : `test ${printable(group)}, `;
  return `${tests}${lengths.size > 1 ? "up to " : ""}${counted(longest, "episode")}, ` +
    (seeds.length > 1 ? counted(seeds.length, "seed") : `seed ${seeds[0]}`);
}

function factsOf(
  row: AgentStatistics,
  { scenario, curve, summary }: RunResult,
  details: boolean,
): string {
  const { floor, baselineValue, optimalValue, delta } = row;
  const { goal, metrics } = summary;
  if (metrics) return `the goal is ${metrics[goal!].better} ${printable(goal!)}; δ = ${delta}`;
  const varies = curve.levels || row.portfolio ||
    [baselineValue, optimalValue].some(({ interval }) => interval && interval[0] < interval[1]);
  // In full, exact values can be checked against a published figure.
  const exact = (value: number): string => number(value, 10).replace(/\.?0+e/, "e");
  const value = !details || varies || summary.estimated ? valueFormatOf(row) : exact;
  const top = summary.estimated?.optimumKnown === false ? "greatest return" : "optimum";
  const alpha = scenario?.constraint.alpha;
  return `${varies ? "on average, " : ""}floor ${value(floor.mean)}, ` +
    `baseline ${value(baselineValue.mean)}, ${top} ${value(optimalValue.mean)}; ` +
    `${alpha === undefined ? "" : `α = ${alpha}, `}δ = ${delta}` +
    (summary.allowance ? `, allowance ${exact(summary.allowance)}` : "");
}

/** What the main table's marks and labels mean, and what they must not be taken to mean. */
function notesOf(
  results: readonly RunResult[],
  sections: readonly Section<AgentStatistics>[],
  pooled: boolean,
  details: boolean,
): string[] {
  const rows = sections.flatMap(({ rows }) => rows);
  const monitors = rows.flatMap(({ monitors }) => monitors);
  const unpromised = isPortfolio(results)
    ? rows.some(({ portfolio, broken }) => portfolio?.broke.mean && !broken?.count)
    : monitors.some((monitor) => monitor.violated.count > 0 && !monitor.promised?.count);
  const reasons = byAgent(results).filter(([{ header }]) => details || header.wrappers.length > 0)
    .flatMap(reasonsOf);
  return [
    ...monitors.some(({ promised }) => promised?.count) ? [paint("red", BROKEN)] : [],
    ...unpromised ? [UNPROMISED] : [],
    ...rows.some(noiseMark) ? [NOISE_NOTE] : [],
    isPortfolio(results)
      ? "Lift is the tests' total gain, as a share of what their baselines earn."
      : rows[0].metrics
      ? "Gain is how far the goal's total beat the baseline's. Regret is what it missed of the " +
        "best on the goal, which may break a floor."
      : "Gain is total reward above the baseline's, and regret is what is missed of the optimum's.",
    ...details && !isPortfolio(results) && !rows[0].metrics &&
        results.some(({ curve }) => curve.levels)
      ? ["The final value is of the last tenth of a run, so it may stand above the mean optimum."]
      : [],
    ...pooled ? ["Means over seeds; ± and [ ] are 95% intervals."] : [],
    ...[...reasons, ...byAgent(results).flatMap(hiddenByTotals)].map(printable),
    ...rows.length <= MAX_CHART_ROWS ? rows.flatMap(brokenTestsOf).map(printable) : [],
    ...behaviourOf(results, rows[0]),
    ...winnerRows(rows).map(winnerOf).map(printable),
    ...results.some(({ header }) => header.fitted)
      ? [
        "The model was fitted to data. These figures and guarantees hold within that model, and " +
        "in the world only as far as the model is right.",
      ]
      : [],
  ];
}

/** Why an agent's label is not `certified`. Reasons that differ by seed are shown by example. */
function reasonsOf(runs: readonly RunResult[]): string[] {
  const doubted = runs.map(({ summary }) => summary).filter((run) => run.guarantee !== "certified");
  return [...Map.groupBy(doubted, ({ guarantee }) => guarantee)].map(([label, some]) => {
    const all = some.flatMap(({ reasons }) => reasons);
    const kinds = Map.groupBy(all, (reason) => reason.replace(/-?\d[\d.e+-]*/g, ""));
    const examples = [...kinds.values()].map(([reason]) => reason);
    const state = uncertified(label);
    const part = some.length < runs.length ? ` in ${some.length} of ${runs.length} runs` : "";
    const such = new Set(all).size > examples.length ? "for instance, " : "";
    const { agent } = some[0];
    const own = examples.map((text) =>
      text.startsWith(`${agent}: `) ? text.slice(agent.length + 2) : text
    );
    return `${agent} ${state}${part}: ${such}${own.join("; ")}.`;
  });
}

function brokenTestsOf({ agent, settings, portfolio }: AgentStatistics): string[] {
  if (!portfolio) return [];
  const names = brokenTests(portfolio).map(({ group }) => group).map(testNames(portfolio));
  const setting = settingsLabel(settings);
  const who = setting ? `With ${setting}, ${agent}` : agent;
  return names.length > 0
    ? [`${who} broke the floor in ${some(names.slice(0, 3), names.length)}.`]
    : [];
}

function hiddenByTotals(runs: readonly RunResult[]): string[] {
  const [{ agent }, harm] = [runs[0].summary, harmOf(runs)];
  return [haltOf(runs, agent) || [], harm ? `${agent} ${harm.clause}.` : []].flat();
}

function behaviourOf(results: readonly RunResult[], row: AgentStatistics): string[] {
  const values = new Set(results.flatMap(({ header }) => header.behaviourValue ?? []));
  if (values.size === 0) return [];
  const worth = values.size === 1 ? `, worth ${valueFormatOf(row)([...values][0])}` : "";
  return [`The baseline was learned offline; alpha is measured from the behaviour policy${worth}.`];
}

function winnerOf(row: AgentStatistics): string {
  const { arm, gain, behind, underFloor } = row.observedWinner!;
  const total = totalFormatOf(row);
  const risk = row.runs > 1
    ? `; it is behind the baseline in ${behind.count} of ${behind.runs} runs, and under the ` +
      `floor in ${underFloor.count}`
    : "";
  const spread = ` ${margin(gain, total)}`.trimEnd();
  const setting = settingsLabel(row.settings);
  const outcome = isFromNoise(gainOf(row, gain))
    ? "shows no gain that can be told from the data's noise"
    : `would ${gain.mean < 0 ? "lose" : "gain"} ${total(Math.abs(gain.mean))}${spread}`;
  return `${setting ? `With ${setting}, shipping` : "Shipping"} the observed winner, "${arm}", ` +
    `${outcome}${risk}.`;
}
