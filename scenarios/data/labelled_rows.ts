import { InputError } from "../../streams/model/errors.ts";
import { type Context, quiet } from "../files/context.ts";
import { nearest, quote } from "../text/words.ts";
import { questionSum } from "./arms/sum_rows.ts";
import type { Feature } from "./encoding.ts";
import { rolesFor, SegmentRows } from "./segment_rows.ts";
import { isMissing, moneyOf, plainNumber, readingsOf } from "./sheet/cells.ts";
import { REWARD } from "./sheet/columns.ts";
import { keyOf } from "./sheet/header.ts";
import { Labels } from "./sheet/labels.ts";
import { type Column, Sheet, type Source } from "./sheet/sheet.ts";

/** A file of labelled rows, as a scenario names it. */
export interface LabelledSource extends Omit<Source, "columns"> {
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
  /** The features; by default every other column that is not ignored. */
  readonly use?: readonly string[];
  readonly ignore?: readonly string[];
  /** Features that are categories although they look like numbers, such as postal codes. */
  readonly categorical?: readonly string[];
}

/** One row, as it was typed. */
export interface LabelledRow {
  readonly line: number;
  readonly visitor: Readonly<Record<string, string | number>>;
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
  const chosen = featureColumns(draft, source);
  const numeric = numericAmong(draft, chosen, source);
  const known = rolesFor(
    "feature",
    chosen,
    (name) => ({ holds: numeric.has(name) ? "number" : "label" }),
  );
  const sheet = new Sheet(
    { ...source, columns: { ...names, ...parts.names, ...known.names } },
    { ...answers, ...parts.columns, ...known.columns },
    context,
  );
  const segments = parts.roles.length > 0 ? new SegmentRows() : undefined;
  const rows: LabelledRow[] = [];
  const headed: { name: string; line: number; row: number }[] = [];
  sheet.each(() => {
    const name = sheet.heading();
    if (name) headed.push({ name, line: sheet.line, row: rows.length });
    const cells = known.roles.map((role, at) => featureIn(sheet, role, numeric.has(chosen[at])));
    segments?.add(parts.roles.map((role) => sheet.cell(role)), sheet);
    rows.push({
      line: sheet.line,
      visitor: Object.fromEntries(chosen.map((name, at) => [name, cells[at]])),
      truth: rewards ? paid.roles.map((role) => sheet.number(role)) : sheet.label("label"),
      baseline: baseline === undefined ? undefined : sheet.label("baseline"),
    });
  });
  // A word that heads many rows is a value like any other.
  if (headed.length === 1) {
    const firsts = rows.map(({ truth }) => typeof truth === "string" ? NaN : truth[0]);
    const [{ row }] = headed;
    questionSum(sheet, headed[0], firsts[row], firsts.toSpliced(row, 1), context);
  }
  segments?.settle(sheet, context);
  const features = Object.fromEntries(
    chosen.map((name) => [name, featureOf(name, numeric.has(name), rows, sheet, context)]),
  );
  const actions = Array.isArray(rewards) ? rewards : rewards && Object.keys(rewards);
  return { sheet, rows, features, actions, segments };
}

/** The features' columns, as the file names them. */
function featureColumns(draft: Sheet, { use, ignore, categorical }: LabelledSource): string[] {
  const { others } = draft;
  if (others.length === 0) draft.fail("there is no column left to be a feature; add some");
  const [used, ignored] = [use, ignore, categorical].map((names) =>
    names?.map((name) =>
      others.find((other) => keyOf(other) === keyOf(name)) ??
        draft.fail(`there is no column ${quote(name)} to be a feature; ${nearest(name, others)}`)
    )
  );
  return others.filter((name) => (used?.includes(name) ?? true) && !ignored?.includes(name));
}

/** A column is of numbers if most of its cells are, so that a stray "n/a" is an error. */
function numericAmong(draft: Sheet, chosen: string[], source: LabelledSource): Set<string> {
  const text = (source.categorical ?? []).map(keyOf);
  const places = chosen.map((name) => draft.others.indexOf(name));
  const lead = chosen.map(() => 0);
  draft.each(() => {
    const cells = draft.otherCells();
    places.forEach((place, at) => {
      if (!isMissing(cells[place])) lead[at] += isNumber(cells[place]) ? 1 : -1;
    });
  });
  return new Set(chosen.filter((name, at) => lead[at] > 0 && !text.includes(keyOf(name))));
}

function isNumber(cell: string): boolean {
  if (!/\p{Nd}/u.test(cell)) return false;
  if (!Number.isNaN(plainNumber(cell))) return true;
  return Object.values(readingsOf(moneyOf(cell)?.amount ?? cell)).some(Number.isFinite);
}

function featureIn(sheet: Sheet, role: string, numeric: boolean): string | number {
  const cell = sheet.cell(role);
  if (cell !== "" && (!numeric || isNumber(cell))) return numeric ? sheet.number(role) : cell;
  const title = sheet.titleOf(role);
  sheet.fail(
    cell === ""
      ? `the feature ${title} is empty; fill it in, or leave it out with ignore: [${title}]`
      : `the feature ${title} is ${quote(cell)}, and in most rows a number; correct it, or ` +
        `write categorical: [${title}]`,
  );
}

function featureOf(
  name: string,
  numeric: boolean,
  rows: readonly LabelledRow[],
  sheet: Sheet,
  context: Context,
): Feature {
  if (numeric) {
    const values = Float64Array.from(rows, ({ visitor }) => visitor[name] as number).sort();
    return { range: [values[0], values[values.length - 1]] };
  }
  const categories = new Labels(`${quote(name)} value`);
  for (const { visitor } of rows) categories.include(visitor[name] as string, sheet);
  categories.settle([], sheet.name, context);
  if (rows.length >= 20 && categories.names.length > rows.length / 2) {
    context.warn(
      `${sheet.name}: most rows have a ${quote(name)} of their own, so a learner can know ` +
        `them by heart, as it could not new visitors; leave it out with ignore`,
    );
  }
  return categories.names;
}
