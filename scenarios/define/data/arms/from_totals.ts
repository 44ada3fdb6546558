import { entryOf } from "../../../support/collections.ts";
import { quote, some } from "../../../support/text/words.ts";
import { Labels } from "../sheet/labels.ts";
import { SegmentRows } from "../sheet/segment_rows.ts";
import type { Sheet } from "../sheet/sheet.ts";
import { type ArmData, demandRoom, pool, pooledMean } from "./arm.ts";
import { periodsOf } from "./periods.ts";
import { PooledColumns } from "./pooled_columns.ts";
import { type Form, readTotals, type Total } from "./rows.ts";
import { latest, questionRunning } from "./running.ts";
import { scaleOf } from "./scale.ts";
import type { ArmSheet } from "./source.ts";
import { SplitColumns } from "./split.ts";
import { withoutSums } from "./sum_rows.ts";

/** The arms of a file of totals, each with its rows pooled. `parts` make its segments. */
export function fromTotals(sheet: ArmSheet, form: Form, parts: readonly string[]): ArmData {
  const all = readTotals(sheet, form, parts);
  const kept = new Set(withoutSums(all, sheet));
  const labels = new Labels("arm");
  const named = all.filter((row) => row.name !== "" || kept.has(row));
  const arm = named.map(({ name, line }) => {
    if (name === "") {
      sheet.fail(`${sheet.titleOf("arm")} is empty; fill it in, or delete a row of totals`, line);
    }
    const index = labels.include(name, sheet);
    demandRoom(labels, sheet, line);
    return index;
  });
  labels.settle([arm], sheet);
  const rowsOf = Map.groupBy(named, (row, i) => kept.has(row) ? arm[i] : -1);
  const found = labels.names.map((name, i) => ({ name, rows: rowsOf.get(i) ?? [] }))
    .filter(({ rows }) => rows.length > 0);
  const { idle = [], tried = [] } = Object.groupBy(
    found,
    ({ rows }) => rows.every(({ trials }) => trials === 0) ? "idle" : "tried",
  );
  if (idle.length > 0) {
    const names = some(idle.map(({ name }) => quote(name)));
    const { line } = idle[0].rows[0];
    const problem = `${idle.length > 1 ? `arms ${names} have` : `arm ${names} has`} 0 trials`;
    if (tried.length === 0) sheet.fail(`${problem}, and so no rate; add some data`, line);
    sheet.warn(`${problem}, and so no rate; skipped`, line);
  }
  const isLast = sheet.source.rows === "last";
  const played = tried.map(({ rows }) => rows.filter(({ trials }) => trials !== 0));
  if (sheet.has("period")) demandPeriods(played.flat(), sheet);
  const binary = form === "counts";
  const arms = tried.map(({ name, rows }, index) => {
    const [{ line, trials }] = rows;
    if (!isLast && rows.length > 1 && Number.isNaN(trials)) {
      const remedy = "keep one row, or add a trials column so that they can be pooled";
      sheet.fail(`arm ${quote(name)} is on line ${line} too; ${remedy}`, rows[1].line);
    }
    return { name, line, ...pool(isLast ? [latest(rows)] : played[index], binary) };
  });
  const rows = played.flatMap((rows, arm) => rows.map((row) => ({ ...row, arm })))
    .sort((a, b) => a.line - b.line);
  const scale = scaleOf(rows.map(({ value }) => value), pooledMean(arms), binary);
  const segments = parts.length > 0 ? new SegmentRows() : undefined;
  for (const { segment, line } of rows) segments?.add(segment, sheet, line);
  segments?.settle(sheet);
  const totals = segments || sheet.has("period") ? rows : undefined;
  const pooled = { file: sheet.name, arms, binary, scale, segments, totals };
  if (!sheet.has("period") && tried.every(({ rows }) => rows.length === 1)) return pooled;
  if (!totals) {
    sheet.note(isLast ? "took each arm's latest row" : "rows that name the same arm were pooled");
  }
  questionRunning(played, binary, sheet);
  if (isLast) return pooled;
  const splits = new SplitColumns(sheet);
  const [pooling, seen] = [new PooledColumns(sheet), new Map<string, number>()];
  for (const { arm, line, trials, value, deviation, others } of rows) {
    splits.add(others);
    const squares = binary ? value : (trials - 1) * deviation ** 2 + trials * value ** 2;
    pooling.add(arms[arm].name, others, trials, binary ? value : trials * value, squares);
    // Small counts repeat by chance.
    if (trials < 100 || sheet.source.rows === "sum") continue;
    const twin = entryOf(seen, JSON.stringify([arm, trials, value, others]), () => line);
    const remedy = "if it is a copy, delete it, and if both count, write rows: sum";
    if (twin !== line) sheet.doubt(`this row is the same as line ${twin}; ${remedy}`, line);
  }
  pooling.question(splits);
  const columns = {
    arm: rows.map(({ arm }) => arm),
    trials: rows.map(({ trials }) => trials),
    sum: rows.map(({ trials, value }) => binary ? value : trials * value),
  };
  const split = splits.splitOf(columns, arms, scale);
  const data = { ...pooled, split, peaks: splits.peaksOf(columns, arms) };
  if (!sheet.has("period")) return data;
  return { ...data, periods: periodsOf(data, rows.map(({ period }) => period), sheet) };
}

function demandPeriods(rows: readonly Total[], sheet: Sheet): void {
  for (const { period, trials, line } of rows) {
    if (period === "") sheet.fail(`${sheet.titleOf("period")} is empty; fill it in`, line);
    if (!Number.isNaN(trials)) continue;
    sheet.fail("a period is played for its share of the trials; add a trials column", line);
  }
}
