import { statusOf } from "../../../actors/experiment/summary.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { Range } from "../../../streams/model/problem.ts";
import { isPlaceholder, isUnknown } from "../../define/data/sheet/cells.ts";
import { type Columns, REWARD } from "../../define/data/sheet/columns.ts";
import { streamTable } from "../../define/data/sheet/formats.ts";
import { isAmong } from "../../define/data/sheet/header.ts";
import {
  isUnrecorded,
  NO_TRUE_CHANCE,
  PROPENSITY,
  propensityIn,
} from "../../define/data/sheet/propensity.ts";
import { RepeatedUnits } from "../../define/data/sheet/repeated_units.ts";
import { Sheet } from "../../define/data/sheet/sheet.ts";
import type { Source } from "../../define/data/sheet/source.ts";
import { termsOf } from "../../define/data/sheet/stated_terms.ts";
import type { Context } from "../../support/files/context.ts";
import { isLive } from "../../support/files/log_file.ts";
import { counted } from "../../support/text/numbers.ts";
import { nearest, quote } from "../../support/text/words.ts";
import { decisionRows } from "../live/decision_csv.ts";

/** A table with one row a decision, or a log that the guard exported. */
export interface LogSource extends Source {
  /** Whether each row must have a propensity. If not, none is read; or with "known", those that it has. */
  readonly propensities?: boolean | "known";
  /** Leaves `reward` and `segment` unread, for a reader whose values are in further columns. */
  readonly skipsReward?: boolean;
  /** Refuses a table in which a unit keeps its arm over several rows. */
  readonly checksUnits?: boolean;
  /** Further columns for `label` and `number`, by role. `columns` gives their names. */
  readonly more?: Columns;
}

/** One decision. It is valid only while it is being visited. */
export interface LoggedRow {
  readonly arm: string;
  readonly reward: number;
  /** Undefined if the log has no segments. */
  readonly segment: string | undefined;
  /** The chance that the arm had of being served; NaN unless the source asks for it. */
  readonly propensity: number;
  /** The cell of one of the source's further columns. */
  label(role: string): string;
  number(role: string): number;
  /** The same as text, which is empty where the cell is, or an optional column is absent. */
  cell(role: string): string;
  /** Refuses the log, and names this row. */
  fail(problem: string): never;
}

/** What a log says of itself. Only the guard's, or its CSV, knows the last three. */
export interface LogFacts {
  readonly columns: readonly string[];
  readonly range?: Range;
  readonly better?: "higher" | "lower";
  readonly alpha?: number;
}

/** Visits a log's decisions in order, and holds only a few of them at a time. */
export async function eachLoggedRow(
  source: LogSource,
  context: Context,
  visit: (row: LoggedRow) => void,
): Promise<LogFacts> {
  const isExport = await isLive(context.files.locate(source.file));
  const columns = await (isExport ? eachExportedRow : eachTableRow)(source, context, visit);
  const { range, better, alpha } = termsOf(columns, source.columns?.reward) ?? {};
  return { columns, range, better, alpha };
}

async function eachTableRow(
  source: LogSource,
  context: Context,
  visit: (row: LoggedRow) => void,
): Promise<readonly string[]> {
  const pieces = streamTable(context.files, source);
  try {
    const { value: start = { text: "" } } = await pieces.next();
    const sheet = new Sheet(source, columnsOf(source), context, start);
    const hasSegments = sheet.has("segment");
    const row = {
      arm: "",
      reward: 0,
      segment: undefined as string | undefined,
      propensity: NaN,
      label: (role: string): string => sheet.label(role),
      number: (role: string): number => sheet.number(role),
      cell: (role: string): string => sheet.has(role) ? sheet.cell(role) : "",
      fail: (problem: string): never => sheet.fail(problem),
    };
    const known = new Map<string, string>();
    const { column = "reward" } = termsOf(sheet.header.names, source.columns?.reward) ?? {};
    const isMetric = column !== "reward" && !source.skipsReward;
    const units = source.checksUnits ? new RepeatedUnits(sheet) : undefined;
    let rows = 0;
    await sheet.eachStreamed(pieces, () => {
      // A named metric has no value where it was not graded, or has yet to settle.
      if (isMetric && sheet.cell("reward") === "") return;
      rows++;
      const arm = sheet.label("arm");
      if (!known.has(arm)) {
        if (isPlaceholder(arm)) {
          sheet.doubtOf(arm, `${quote(arm)} may stand for an arm that is not known`, sheet.line);
        }
        // A slice of a piece would keep the whole piece in memory.
        const copy = structuredClone(arm);
        known.set(copy, copy);
      }
      row.arm = known.get(arm)!;
      if (!source.skipsReward) row.reward = sheet.number("reward");
      if (hasSegments) row.segment = sheet.label("segment");
      const isKnown = source.propensities === "known"
        ? sheet.has("propensity") && !isUnrecorded(sheet)
        : source.propensities;
      row.propensity = isKnown ? propensityIn(sheet) : NaN;
      units?.add(row.arm, row.propensity);
      visit(row);
    });
    units?.question();
    if (rows === 0) throw sheet.error(`no row has a value for ${sheet.titleOf("reward")} yet`);
    return sheet.header.names;
  } finally {
    await pieces.return(undefined);
  }
}

function columnsOf({ propensities, skipsReward, more }: LogSource): Columns {
  const namedBy = "--propensity, or for an A/B test with equal shares give --split even";
  return {
    arm: { holds: "label", also: ["action"], namedBy: "--arm" },
    ...!skipsReward && {
      reward: { ...REWARD, namedBy: "--reward" },
      segment: { holds: "label", optional: true, namedBy: "--segment" },
    },
    ...propensities && { propensity: { ...PROPENSITY, optional: false, namedBy } },
    ...more,
  };
}

/** The rows that `replay --csv` would write. */
async function eachExportedRow(
  source: LogSource,
  { files, note }: Context,
  visit: (row: LoggedRow) => void,
): Promise<readonly string[]> {
  const name = files.nameOf(source.file);
  if (source.where) {
    throw new InputError(`${name} is the guard's log; to pick rows, use the CSV of replay --csv`);
  }
  const keys: Record<string, string> = { arm: "arm", reward: "reward", segment: "segment" };
  let [columns, rows]: [readonly string[], number] = [[], 0];
  const state = await decisionRows(files.locate(source.file), {
    begin(names): void {
      columns = names;
      for (const [role, given] of Object.entries(source.columns ?? {})) {
        if (given === undefined) continue;
        const key = names.find((key) => isAmong(key, [given]));
        if (key) keys[role] = key;
        else throw new InputError(`${name} has no ${quote(given)}; ${nearest(given, names)}`);
      }
      for (const [role, { also = [], optional }] of Object.entries(source.more ?? {})) {
        const wanted = [role, ...also];
        keys[role] ??= wanted.flatMap((one) => names.filter((key) => isAmong(key, [one])))[0];
        if (keys[role] !== undefined || optional) continue;
        throw new InputError(`${name} has no ${quote(role)}; ${nearest(role, names)}`);
      }
    },
    add(cells): void {
      const fail = (problem: string): never => {
        throw new InputError(`${name}, decision ${cells.decision}: ${problem}`);
      };
      const label = (role: string): string => String(cells[keys[role]] ?? "");
      const number = (role: string): number =>
        isUnknown(label(role)) || Number.isNaN(Number(cells[keys[role]]))
          ? fail(`${keys[role]} is not a number`)
          : Number(cells[keys[role]]);
      // A named metric has no value where it was not graded, or has yet to settle.
      if (!source.skipsReward && cells[keys.reward] === undefined) return;
      if (source.propensities === true && cells.probability === undefined) fail(NO_TRUE_CHANCE);
      rows++;
      visit({
        arm: label("arm"),
        reward: source.skipsReward ? NaN : number("reward"),
        segment: label("segment") || undefined,
        propensity: source.propensities ? cells.probability as number ?? NaN : NaN,
        label,
        cell: label,
        number,
        fail,
      });
    },
  });
  if (rows === 0) throw new InputError(`${name} has no settled decisions; export it again later`);
  const { arms } = statusOf(state);
  const spoiled = arms.reduce((sum, arm) => sum + arm.spoiled, 0);
  note(
    `${name}: read ${counted(rows, "settled decision")}` +
      (spoiled > 0 ? `; left out units that fell back or were paused, ${spoiled} on new arms` : ""),
  );
  return columns;
}
