import type { RunHeader } from "../../../streams/events/header.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import { alphaOf } from "../../inspect/explain/floors.ts";
import type { LogAccess } from "../../inspect/history/reopen.ts";
import { commandLine } from "../../support/text/command_line.ts";
import { totalAmount, uncertified } from "../../support/text/figures.ts";
import { figure, number, range } from "../../support/text/numbers.ts";
import { printable } from "../../support/text/printable.ts";
import { plainTable, prose, textColumn } from "../terminal/layout.ts";

/** The flags that every command on logs takes. */
export interface LogFlags extends LogAccess {
  readonly json?: boolean;
  readonly allowCommands?: boolean;
}

/** The flags that judge a logged run by other monitors or another floor. */
export interface JudgingFlags extends LogFlags {
  readonly monitor?: readonly string[];
  readonly alpha?: number;
  readonly floor?: number;
}

/** A command to paste, on a line of its own, that finds the log's files as this one did. */
export function nextStep(flags: LogFlags, ...words: readonly (string | number)[]): string {
  const data = flags.data === undefined ? [] : ["--data", flags.data];
  const leave = flags.allowCommands ? "--allow-commands" : flags.allowModules && "--allow-modules";
  return `  ${printable(commandLine(...words, ...data, ...leave ? [leave] : []))}`;
}

/** A row is shown if any run has a cell in it. */
type Row = readonly [name: string, cell: (summary: Summary) => string | undefined];

const METRIC_ROWS = {
  mean: "mean",
  baselineValue: "the baseline's",
  floor: "floor",
  minSlack: "worst slack",
  heldBack: "episodes that it held back",
} as const;

function metricRows(name: string): Row[] {
  return Object.entries(METRIC_ROWS).map(([key, words]) => [
    `${name}: ${words}`,
    ({ metrics }) => {
      const value = metrics?.[name][key as keyof typeof METRIC_ROWS];
      return value === undefined ? undefined : number(value, 4);
    },
  ]);
}

/** Runs' summaries side by side, each under its heading. One run's header adds to its rows. */
export function summaryTable(
  runs: readonly (readonly [heading: string, Summary])[],
  header?: RunHeader,
): string {
  const monitors = new Set(runs.flatMap(([, { violations }]) => Object.keys(violations)));
  const total = (value: number, { episodes, baselineValue, optimalValue }: Summary): string =>
    totalAmount(value, episodes * (Math.abs(baselineValue) + Math.abs(optimalValue)));
  const [alpha, late] = [header && alphaOf(header), header?.feedback];
  const mean = header?.varies ? ", on average" : "";
  const metrics = new Set(runs.flatMap(([, { metrics = {} }]) => Object.keys(metrics)));
  /** Named metrics have rows of their own in place of the reward's level. */
  const ofReward = (...rows: Row[]): Row[] => metrics.size > 0 ? [] : rows;
  const rows: Row[] = [
    ["episodes", (s) => number(s.episodes) + (s.status === "complete" ? "" : ` (${s.status})`)],
    ["guarantee", (s) => s.guarantee + (s.guards.length > 0 ? `: ${s.guards.join(", ")}` : "")],
    ["feedback", () => late && `batch ${number(late.batch)}, delay ${number(late.delay)}`],
    ["values estimated by", (s) => s.estimated?.by],
    ["their greatest error", (s) => s.estimated && number(s.estimated.greatestError)],
    ["goal", (s) => s.goal && printable(s.goal)],
    ...[...metrics].flatMap(metricRows),
    ...ofReward(
      [`baseline's value${mean}`, (s) => figure(s.baselineValue)],
      ["α", () => alpha === undefined ? undefined : figure(alpha)],
      [`floor${mean}`, (s) => figure(s.floor)],
      ["allowance", (s) => s.allowance === undefined ? undefined : figure(s.allowance)],
    ),
    ...[...monitors].map((name): Row => [
      `violations of ${name}`,
      (s) => Object.hasOwn(s.violations, name) ? number(s.violations[name]) : "-",
    ]),
    ["episodes not judged", (s) => s.estimated && number(s.estimated.unjudgedEpisodes)],
    ["first violation", (s) => s.firstViolation === null ? "-" : `episode ${s.firstViolation}`],
    ...ofReward(["worst slack", (s) => total(s.minSlack, s)]),
    ["gain", (s) => total(s.gain, s)],
    ["winner", (s) => s.winner ? printable(s.winner) : undefined],
    ["finished at episode", (s) => s.finishedAt === undefined ? undefined : number(s.finishedAt)],
    [
      runs.some(([, s]) => s.finishedAt !== undefined)
        ? "measured gain, to the finish"
        : "measured gain",
      (s) => s.measuredGain && gainText(s.measuredGain),
    ],
    [
      runs[0][1].estimated?.optimumKnown === false ? "regret, from the greatest return" : "regret",
      (s) => total(s.regret, s),
    ],
    ["episodes on the baseline", (s) => number(s.baselinePlays ?? s.baselineEpisodes)],
    ["of those, by a veto", (s) => number(s.baselineEpisodes)],
    ...ofReward(["final value", (s) => s.finalValue === null ? "-" : figure(s.finalValue)]),
    ["champion", ({ champion: one }) => one && championText(one.proposedAt)],
    ["its proven value", ({ champion }) => champion && figure(champion.provenValue)],
  ];
  const columns = runs.map(([heading, summary]) => ({
    heading: printable(heading),
    cell: ([, cell]: Row) => cell(summary) ?? "-",
  }));
  const shown = rows.filter(([, cell]) => runs.some(([, summary]) => cell(summary) !== undefined));
  return plainTable(shown, [textColumn("", ([name]) => name), ...columns]);
}

/** An estimate with its interval. */
export function gainText({ estimate, low, high }: Required<Summary>["measuredGain"]): string {
  return `${number(estimate)} (${range(low, high)})`;
}

/** A wrapper's champion, named by the episode in which the learner proposed it. */
export function championText(proposedAt: number | null): string {
  return proposedAt ? `episode ${proposedAt}'s proposal` : "the baseline";
}

/** Why a run is not certified; nothing if it is. */
export function whyUncertified(
  subject: string,
  { guarantee, reasons }: Pick<Summary, "guarantee" | "reasons">,
): string | false {
  const state = uncertified(guarantee);
  return guarantee !== "certified" && prose(`${subject} ${state}: ${reasons.join("; ")}.`);
}

/** One run's table and notes. */
export function summaryText(summary: Summary, header?: RunHeader): string {
  const figures = summaryTable([[`${summary.agent}, seed ${summary.seed}`, summary]], header);
  return [figures, whyUncertified("The run", summary)].filter(Boolean).join("\n\n");
}

export function explainHint(log: string, summary: Summary, flags: JudgingFlags): string | false {
  const judging = (["monitor", "alpha", "floor"] as const)
    .flatMap((name) => [flags[name] ?? []].flat().flatMap((value) => [`--${name}`, value]));
  return summary.firstViolation !== null &&
    `To see why a violation happened:\n${nextStep(flags, "explain", log, ...judging)}`;
}
