import { counted } from "../../../support/text/numbers.ts";
import { quote } from "../../../support/text/words.ts";
import { asYaml } from "../sheet/data_file.ts";
import { Groups } from "../sheet/groups.ts";
import { onlyGrow } from "../sheet/growing.ts";
import { isAmong } from "../sheet/header.ts";
import { Labels } from "../sheet/labels.ts";
import { RepeatedUnits } from "../sheet/repeated_units.ts";
import { SegmentRows } from "../sheet/segment_rows.ts";
import { HEADING, SUM } from "../sheet/sum_words.ts";
import { type ArmData, countsOf, demandRoom, pooledMean, summarise } from "./arm.ts";
import { amountOf, Skipped } from "./blanks.ts";
import { periodsOf } from "./periods.ts";
import { PooledColumns } from "./pooled_columns.ts";
import { Propensities } from "./propensities.ts";
import { scaleOf } from "./scale.ts";
import type { ArmSheet } from "./source.ts";
import { SplitColumns } from "./split.ts";
import { questionSum } from "./sum_rows.ts";

/** The name of a column that says how many decisions a row stands for. */
const WEIGHT = /^(n|counts?|freq(uency)?|trials|impressions|visitors|sessions|users)$/i;

/** The arms of a file with one row a decision. `parts` are the roles that make its segments. */
export function fromDecisions(sheet: ArmSheet, parts: readonly string[]): ArmData {
  const { clip, rows: adding, ignore } = sheet.source;
  const [labels, skipped] = [new Labels("arm"), new Skipped(sheet)];
  const propensities = new Propensities(sheet);
  const [pooling, splits] = [new PooledColumns(sheet), new SplitColumns(sheet)];
  const units = new RepeatedUnits(sheet);
  const [arm, line, reward]: number[][] = [[], [], []];
  const period: string[] = [];
  const segments = parts.length > 0 ? new SegmentRows() : undefined;
  let [lastLine, clipped] = [0, 0];
  sheet.each(() => {
    if (skipped.skips(["reward"])) return;
    lastLine = sheet.line;
    const index = labels.add(sheet, "arm");
    demandRoom(labels, sheet, sheet.line);
    if (line.length < labels.names.length) line.push(sheet.line);
    // A rehearsal is of what the units earned, whether or not the guard could count it.
    const uncounted = sheet.has("uncounted") ? sheet.number("uncounted") : 0;
    const logged = amountOf(sheet, "reward") + uncounted;
    const value = Math.min(logged, clip ?? Infinity);
    if (value < logged) clipped++;
    arm.push(index);
    reward.push(value);
    units.add(labels.names[index], propensities.add());
    if (sheet.has("period")) period.push(sheet.label("period"));
    segments?.add(parts.map((role) => sheet.cell(role)), sheet);
    const cells = sheet.otherCells();
    pooling.add(labels.names[index], cells, 1, value, value ** 2);
    splits.add(sheet.has("period") ? [...cells, period.at(-1)!] : cells);
  });
  skipped.report();
  segments?.settle(sheet);
  if (clip !== undefined) sheet.note(`clip lowered ${counted(clipped, "reward")} to ${clip}`);
  const lineOf = new Map(labels.names.map((name, index) => [name, line[index]]));
  labels.settle([arm], sheet);
  const groups = new Groups(labels.names.length, arm.length, (row) => arm[row]);
  const rewardsOf = (index: number): Iterable<number> =>
    groups.of(index).values().map((r) => reward[r]);
  const arms = labels.names.map((name, index) => (
    { name, line: lineOf.get(name)!, ...summarise(countsOf(rewardsOf(index))) }
  ));
  const sum = arms.find(({ name, line }) => line === lastLine && SUM.test(name));
  if (sum) sheet.fail(`${quote(sum.name)} looks like a sum of the rows; delete it`, sum.line);
  const headed = arms.map(({ name, trials }) => trials === 1 && HEADING.test(name));
  const suspect = arms[headed.indexOf(true)];
  if (suspect) {
    const others = reward.filter((_, row) => !headed[arm[row]]);
    questionSum(sheet, suspect, suspect.mean, others);
  }
  if (adding !== "sum" && onlyGrow(arms.keys().map(rewardsOf))) {
    sheet.doubt(
      `the rewards only grow from row to row, so they look like running totals; if ` +
        `they are, give each row's own reward, and if the rows are only sorted, write rows: sum`,
    );
  }
  const weight = sheet.others.find((name) => WEIGHT.test(name) && !isAmong(name, ignore));
  if (weight) {
    sheet.doubt(
      `${quote(weight)} may say how many decisions a row stands for; if so, name it ` +
        `as trials in columns, with successes or a mean and a deviation, and if each row is one ` +
        `decision, write ignore: [${asYaml(weight)}]`,
    );
  }
  units.question();
  const binary = reward.every((r) => r === 0 || r === 1);
  const scale = scaleOf(reward, pooledMean(arms), binary);
  const rows = { arm, trials: arm.map(() => 1), sum: reward };
  const split = propensities.splitOf({ arm, reward }, arms, () => {
    pooling.question(splits);
    return splits.splitOf(rows, arms, scale);
  });
  // Weights see to an uneven split by any column, but not to several tests or measures in one file.
  if (split?.byPropensity) pooling.question({ covers: () => true });
  const data = {
    file: sheet.name,
    arms,
    binary,
    scale,
    split,
    peaks: splits.peaksOf(rows, arms),
    segments,
    decisions: { arm, reward },
  };
  if (!sheet.has("period")) return data;
  return { ...data, periods: periodsOf(data, period, sheet) };
}
