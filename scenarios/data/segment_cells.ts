import { type Context, quiet } from "../files/context.ts";
import type { ArmData } from "./arms/arm.ts";
import { type ArmSource, formOf, readTotals } from "./arms/rows.ts";
import { withoutSums } from "./arms/sum_rows.ts";
import { rolesFor, SegmentRows } from "./segment_rows.ts";
import { ARM_COLUMNS } from "./sheet/columns.ts";
import { Labels } from "./sheet/labels.ts";
import { Sheet } from "./sheet/sheet.ts";

/** What a file says of one arm in one segment. */
export interface Cell {
  trials: number;
  sum: number;
  /** How often each reward came; empty if the file gives a mean and a deviation. */
  readonly rewards: Map<number, number>;
}

/** A file of arms, by segment and then by arm. An arm that a segment never had has no cell. */
export interface Cells {
  readonly names: readonly string[];
  readonly cells: readonly (readonly (Cell | undefined)[])[];
}

/** Splits the rows of `pooled` by their values in the columns `by`. */
export function readCells(
  source: ArmSource,
  by: readonly string[],
  pooled: ArmData,
  context: Context,
): Cells {
  const extra = rolesFor("context", by);
  const named = { ...source, columns: { ...source.columns, ...extra.names } };
  // Reading the pool has questioned these rows already.
  const silent = quiet(context.files);
  const told = { ...silent, note: context.note };
  const sheet = new Sheet(named, { ...ARM_COLUMNS, ...extra.columns }, told);
  const form = formOf(sheet, source);
  const segments = new SegmentRows();
  const values = (): string[] => extra.roles.map((role) => sheet.cell(role));
  const cells: (Cell | undefined)[][] = [];
  const cellOf = (row: number, arm: number): Cell =>
    (cells[segments.of[row]] ??= [])[arm] ??= { trials: 0, sum: 0, rewards: new Map() };

  if (pooled.decisions) {
    const { arm, reward } = pooled.decisions;
    sheet.each(() => segments.add(values(), sheet));
    segments.settle(sheet, context);
    arm.forEach((index, row) => count(cellOf(row, index), reward[row], 1));
    return { names: segments.names, cells };
  }

  const valuesAt = new Map<number, string[]>();
  sheet.each(() => valuesAt.set(sheet.line, values()));
  // The same rows as the pool's, without the sums that exports put among them.
  const whole = new Sheet(source, ARM_COLUMNS, silent);
  const totals = readTotals(whole, formOf(whole, source), source, silent);
  const rows = withoutSums(totals, whole, silent).filter(({ trials }) => trials > 0);
  const arms = new Labels("arm", pooled.arms.map(({ name }) => name));
  for (const { line } of rows) segments.add(valuesAt.get(line)!, sheet, line);
  segments.settle(sheet, context);
  rows.forEach(({ name, trials, value }, row) => {
    const cell = cellOf(row, arms.indexOf(name)!);
    if (form === "counts") count(cell, 1, value), count(cell, 0, trials - value);
    else cell.trials += trials, cell.sum += trials * value;
  });
  return { names: segments.names, cells };
}

function count(cell: Cell, reward: number, times: number): void {
  cell.trials += times;
  cell.sum += times * reward;
  cell.rewards.set(reward, (cell.rewards.get(reward) ?? 0) + times);
}
