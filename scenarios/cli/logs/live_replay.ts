import type { ArmStatus, ExperimentStatus } from "../../../streams/events/live_status.ts";
import { statusOf } from "../../../actors/experiment/summary.ts";
import type { RowSink } from "../../inspect/explain/csv_file.ts";
import { adviceOn } from "../../serve/page/advice.ts";
import {
  faultOf,
  floorSentences,
  goalOf,
  hasMetrics,
  ranked,
  standingWords,
} from "../../serve/page/leads.ts";
import { outcomeOf } from "../../serve/page/outcome.ts";
import { recentBaselineShare } from "../../serve/page/traffic.ts";
import type { ArmJudged } from "../../../streams/events/verdicts.ts";
import { decisionRows } from "../../inspect/live/decision_csv.ts";
import { foldLiveLog } from "../../inspect/history/replay_live.ts";
import { counted, figure, number, percent } from "../../support/text/numbers.ts";
import { sentences } from "../../support/text/phrases.ts";
import { printable } from "../../support/text/printable.ts";
import { moment } from "../../support/text/time.ts";
import { bullets, plainTable, prose, textColumn } from "../terminal/layout.ts";
import { gainText, whyUncertified } from "./log_output.ts";
import type { Reading } from "./reading.ts";
import { sumOver } from "../../support/collections.ts";

/** Where a live experiment stood at its log's last event. */
export async function replayLive(log: string, csv?: RowSink): Promise<Reading> {
  const state = await (csv ? decisionRows(log, csv) : foldLiveLog(log));
  const status = statusOf(state);
  const { verdict, details, next } = outcomeOf(status);
  const drops = status.arms.filter(({ whyDropped }) => whyDropped !== null)
    .map((arm) => faultOf(arm, status)!);
  const spoiled = sumOver(status.arms, (arm) => arm.spoiled);
  return {
    found: status,
    text: [
      [`${verdict}.`, sentences(...details), `What to do now: ${next}`].map(prose).join("\n"),
      comparisons(status),
      ...drops.filter((why) => !details.includes(why)).map(prose),
      overview(status, state.at),
      hasMetrics(status) && metricsTable(status),
      hasMetrics(status) && floorSentences(status).map(prose).join("\n"),
      armsTable(status),
      whyUncertified("The experiment", status),
      ...adviceOn(status).map(prose),
      bullets(
        "It assumes:",
        status.assumptions.map(({ statement, refuted }) =>
          (refuted ? "Refuted: " : "") + statement
        ),
      ),
      prose("Do not choose by the raw means: a trend can make an equal arm look better."),
    ],
    warning: csv && spoiled > 0 &&
      `The CSV leaves out ${counted(spoiled, "decision")} whose unit may have seen the baseline ` +
        `in its arm's place, and the baseline's own that fell back or were paused.`,
  };
}

/** A line for each arm on each metric, and in each segment. */
function comparisons(status: ExperimentStatus): string | false {
  const { learnersSide, metrics } = status;
  const linesOf = (name: string, one: ArmJudged): string[] => [
    ...metrics.filter(({ name }) => one.metrics[name].difference).map((metric) =>
      `${name}${metrics.length > 1 ? `, on ${metric.name}` : ""}. ` +
      standingWords(one.metrics[metric.name], metric)
    ),
    ...Object.entries(one.segments ?? {}).map(([segment, judged]) =>
      `${name}, in ${segment}. ${standingWords(judged, goalOf(status))}`
    ),
  ];
  return bullets("Against the baseline:", [
    ...learnersSide ? linesOf("The learner's choice", learnersSide) : [],
    ...ranked(status).flatMap((one) => linesOf(one.arm, one)),
  ]);
}

function overview(status: ExperimentStatus, at: number): string {
  type Row = readonly [name: string, cell: string | false];
  const { constraint: { alpha, floor, allowance }, guards, slackAtLeast, gain } = status;
  const ending = status.finishedWith === null ? "" : ` with ${status.finishedWith}`;
  const covered = guards.join(", ").replace("per-episode", "each decision");
  const rows: Row[] = [
    ["as of", moment(at)],
    ["state", status.state + ending],
    ["guarantee", status.guarantee + (guards.length > 0 ? `: ${covered}` : "")],
    ["floor", floor !== undefined && alpha === undefined && figure(floor)],
    ["α", alpha !== undefined && figure(alpha)],
    ["allowance", allowance > 0 && figure(allowance)],
    ["decisions", number(status.decisions)],
    ["settled", number(status.settled)],
    ["pending", number(status.pending)],
    ["never settled", status.dropped > 0 && number(status.dropped)],
    ["rewards that came late", number(status.late)],
    ["baseline's share", percent(recentBaselineShare(status))],
    ["held back by", status.heldBy ?? false],
    ["slack, at least", slackAtLeast !== null && number(slackAtLeast)],
    [
      goalOf(status).better === "lower" ? "measured saving" : "measured gain",
      gain !== null && gainText(gain),
    ],
  ];
  return plainTable(rows.filter(([, cell]) => cell !== false), [
    textColumn("", ([name]) => name),
    { heading: printable(status.experiment), cell: ([, cell]) => printable(cell as string) },
  ]);
}

function metricsTable({ metrics, goal }: ExperimentStatus): string {
  return plainTable(metrics, [
    textColumn("metric", ({ name }) => name + (name === goal ? " (goal)" : "")),
    textColumn("better", ({ better }) => better),
    { heading: "settled", cell: ({ settled }) => number(settled) },
    {
      heading: "slack, at least",
      cell: ({ slackAtLeast: slack }) => slack === null ? "-" : number(slack),
    },
  ]);
}

function armsTable({ arms, baseline }: ExperimentStatus): string {
  const name = ({ arm, retired }: ArmStatus): string =>
    arm + (arm === baseline ? " (baseline)" : retired ? " (retired)" : "");
  return plainTable(arms, [
    textColumn("arm", name),
    { heading: "decisions", cell: ({ decisions }) => number(decisions) },
    { heading: "settled", cell: ({ settled }) => number(settled) },
    { heading: "raw mean", cell: ({ mean }) => mean === null ? "-" : figure(mean) },
    { heading: "defaults", cell: ({ defaults }) => number(defaults) },
    { heading: "late", cell: ({ late }) => number(late) },
    { heading: "clipped", cell: ({ clipped }) => number(clipped) },
  ]);
}
