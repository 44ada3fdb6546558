import { InputError } from "../../../streams/model/errors.ts";
import { entryOf } from "../../support/collections.ts";
import { type Context, quiet } from "../../support/files/context.ts";
import { quote } from "../../support/text/words.ts";
import { questionSum } from "./arms/sum_rows.ts";
import { type Feature, MISSING } from "./encoding.ts";
import {
  type FeatureChoice,
  featureColumns,
  featureOf,
  missingTest,
  numericAmong,
  type Value,
  valueIn,
} from "./labelled_features.ts";
import { questionLabels, reportUnlabelled } from "./labelled_labels.ts";
import { rewardOf } from "./sheet/better.ts";
import { REWARD } from "./sheet/columns.ts";
import { isAmong } from "./sheet/header.ts";
import { rolesFor, SegmentRows } from "./sheet/segment_rows.ts";
import { type Column, Sheet } from "./sheet/sheet.ts";

/** A file of labelled rows, as a scenario names it. */
export interface LabelledSource extends FeatureChoice {
  readonly columns?: {
    /** The right action. */
    readonly label?: string;
    /** In its place: each action's column of rewards, under the action's name or its own. */
    readonly rewards?: readonly string[] | Readonly<Record<string, string>>;
    /** The action that the present system chose. */
    readonly baseline?: string;
    /** The columns whose combinations are segments. They are features too. */
    readonly segment?: string | readonly string[];
  };
}

/** One row, as it was typed. */
export interface LabelledRow {
  readonly line: number;
  readonly visitor: Readonly<Record<string, Value>>;
  /** The right action's name, or each action's reward. */
  readonly truth: string | readonly number[];
  readonly baseline: string | undefined;
}

export interface LabelledRows {
  readonly sheet: Sheet;
  readonly rows: readonly LabelledRow[];
  readonly features: Readonly<Record<string, Feature>>;
  /** With a column of rewards for each action, their names. */
  readonly actions: readonly string[] | undefined;
  readonly segments: SegmentRows | undefined;
}

/** Reads the file twice: first to tell its numbers from its text. */
export function readLabelled(source: LabelledSource, context: Context): LabelledRows {
  const { label, rewards, baseline, segment = [] } = source.columns ?? {};
  if (label !== undefined && rewards) {
    throw new InputError("columns has both label and rewards; keep the one that the file has");
  }
  const paid = rolesFor("rewards", Object.values(rewards ?? []), () => REWARD);
  const parts = rolesFor("segment", [segment].flat());
  const names = { label, baseline, ...paid.names };
  const answers: Record<string, Column> = {
    ...rewards ? paid.columns : { label: { holds: "label" } },
    ...baseline !== undefined && { baseline: { holds: "label" } },
  };
  const draft = new Sheet({ ...source, columns: names }, answers, quiet(context.files));
  const chosen = featureColumns(draft);
  const numeric = numericAmong(draft, chosen);
  const columnOf = (name: string): Column => ({ holds: numeric.has(name) ? "number" : "label" });
  const known = rolesFor("feature", chosen, columnOf);
  const sheet = new Sheet(
    { ...source, columns: { ...names, ...parts.names, ...known.names } },
    { ...answers, ...parts.columns, ...known.columns },
    context,
  );
  const segments = parts.roles.length > 0 ? new SegmentRows() : undefined;
  const rows: LabelledRow[] = [];
  const headed: { name: string; line: number; row: number }[] = [];
  const isListed = missingTest(source);
  const unlabelled = new Map<string, number[]>();
  sheet.each(() => {
    for (const role in answers) sheet.demandCell(role);
    if (!rewards && isListed(sheet.cell("label"))) {
      const cell = sheet.cell("label");
      return void entryOf(unlabelled, cell, () => []).push(sheet.line);
    }
    const name = sheet.heading();
    if (name) headed.push({ name, line: sheet.line, row: rows.length });
    const cells = known.roles.map((role, at) =>
      valueIn(sheet, role, numeric.has(chosen[at]), isListed)
    );
    segments?.add(parts.roles.map((role) => sheet.cell(role)), sheet);
    rows.push({
      line: sheet.line,
      visitor: Object.fromEntries(chosen.map((name, at) => [name, cells[at]])),
      truth: rewards
        ? paid.roles.map((role) => rewardOf(sheet.number(role), source))
        : sheet.label("label"),
      baseline: baseline === undefined ? undefined : sheet.label("baseline"),
    });
  });
  if (!rewards) {
    const labels = rows.map(({ truth }) => truth as string);
    reportUnlabelled(unlabelled, labels, sheet);
    if (!isAmong(sheet.titleOf("label"), source.categorical)) questionLabels(labels, sheet);
    if (chosen.length > 0) questionNotes(rows, sheet);
  }
  // A word that heads many rows is a value like any other.
  if (headed.length === 1) {
    const firsts = rows.map(({ truth }) => typeof truth === "string" ? NaN : truth[0]);
    const [{ row }] = headed;
    questionSum(sheet, headed[0], firsts[row], firsts.toSpliced(row, 1));
  }
  segments?.settle(sheet);
  const features = Object.fromEntries(chosen.map((name) => {
    return [name, featureOf(name, rows.map(({ visitor }) => visitor[name]), sheet)];
  }));
  const actions = Array.isArray(rewards) ? rewards : rewards && Object.keys(rewards);
  return { sheet, rows, features, actions, segments };
}

/** Refuses a row with a label of its own and nothing else, as a note under the table is. */
function questionNotes(rows: readonly LabelledRow[], sheet: Sheet): void {
  const isBare = ({ visitor }: LabelledRow): boolean =>
    Object.values(visitor).every((value) => value === null || value === MISSING);
  const [note] = Map.groupBy(rows, ({ truth }) => truth).values()
    .find((alike) => alike.length === 1 && isBare(alike[0])) ?? [];
  if (!note) return;
  sheet.doubt(
    `${quote(note.truth as string)} is no other row's label, and ` +
      `has no features; delete the line if it is not data`,
    note.line,
  );
}
