import type { Explanation } from "../../inspect/explain/explain.ts";
import type { MetricExplained } from "../../inspect/explain/metrics.ts";
import { figure, percent } from "../../support/text/numbers.ts";
import { quote } from "../../support/text/words.ts";
import { type Column, plainTable, prose, textColumn } from "../terminal/layout.ts";
import { contextText, proposalText } from "./explain_decision.ts";

/** The decision of an episode with named metrics, and what it was worth on each. */
export function metricsText(found: Explanation): string[] {
  const { metrics = [], decisions, trajectory: [{ action }] } = found;
  const holding = metrics.find(({ holdsBack }) => holdsBack);
  const kept = decisions.flatMap(({ wrapper, report: { baselineShare: share } = {} }) =>
    share === undefined ? [] : `${wrapper} kept ${percent(share)} for the baseline, ` +
      (holding ? `as the floor on ${holding.name} asked.` : "its holdout: no floor asked for more.")
  );
  const story = [
    ...contextText({ ...found, context: { ...found.context, baselineValue: undefined } }),
    `${proposalText(found)}.`,
    ...kept,
    `The arm played was ${quote(action)}.`,
  ];
  const figures = (heading: string, key: Key): Column<MetricExplained> => ({
    heading,
    cell: (row) => row[key] === undefined ? "-" : figure(row[key]),
  });
  return [
    story.map(prose).join("\n"),
    plainTable(metrics, [
      textColumn("metric", ({ name }) => name),
      textColumn("better", ({ better }) => better),
      figures("expected", "value"),
      figures("came out", "realised"),
      figures("baseline", "baselineValue"),
      figures("floor", "floor"),
      figures("proven slack", "slackAtLeast"),
    ]),
  ];
}

type Key = "value" | "realised" | "baselineValue" | "floor" | "slackAtLeast";
