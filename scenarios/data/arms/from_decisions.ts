import type { Context } from "../../files/context.ts";
import { counted } from "../../text/numbers.ts";
import { quote } from "../../text/words.ts";
import { Groups } from "../sheet/groups.ts";
import { questionRewards } from "../sheet/growing.ts";
import { Labels } from "../sheet/labels.ts";
import type { Sheet } from "../sheet/sheet.ts";
import { HEADING, SUM } from "../sheet/sum_words.ts";
import { type Arm, type ArmData, demandRoom, summarise } from "./arm.ts";
import { byPeriod } from "./periods.ts";
import { amountOf, type ArmSource } from "./rows.ts";
import { Strata } from "./strata.ts";
import { questionSum } from "./sum_rows.ts";

/** The name of a column that says how many decisions a row stands for. */
const WEIGHT = /^(n|counts?|freq(uency)?|trials|impressions|visitors|sessions|users)$/i;

/** The arms of a file with one row a decision. */
export function fromDecisions(
  sheet: Sheet,
  source: ArmSource,
  clip: number | undefined,
  context: Context,
): ArmData {
  const [labels, strata] = [new Labels("arm"), new Strata(sheet.others, source.segmentedBy)];
  const [arm, line, reward]: number[][] = [[], [], []];
  const period: string[] = [];
  let [lastLine, clipped] = [0, 0];
  sheet.each(() => {
    lastLine = sheet.line;
    const index = labels.add(sheet, "arm");
    demandRoom(labels, sheet, sheet.line);
    if (line.length < labels.names.length) line.push(sheet.line);
    const logged = amountOf(sheet, "reward", source);
    const value = Math.min(logged, clip ?? Infinity);
    if (value < logged) clipped++;
    arm.push(index);
    reward.push(value);
    if (sheet.has("period")) period.push(sheet.label("period"));
    strata.add(labels.names[index], sheet.otherCells(), 1, value, value ** 2);
  });
  if (clip !== undefined) {
    context.note(`${sheet.name}: clip lowered ${counted(clipped, "reward")} to ${clip}`);
  }
  const lineOf = new Map(labels.names.map((name, index) => [name, line[index]]));
  labels.settle([arm], sheet.name, context);
  const groups = new Groups(labels.names.length, arm.length, (row) => arm[row]);
  const rewardsOf = (index: number): Iterable<number> =>
    groups.of(index).values().map((r) => reward[r]);
  const armOf = (name: string, rewards: Iterable<number>): Arm => {
    const counts = new Map<number, number>();
    for (const value of rewards) counts.set(value, (counts.get(value) ?? 0) + 1);
    return { name, line: lineOf.get(name)!, ...summarise(counts) };
  };
  const arms = labels.names.map((name, index) => armOf(name, rewardsOf(index)));
  const sum = arms.find(({ name, line }) => line === lastLine && SUM.test(name));
  if (sum) sheet.fail(`${quote(sum.name)} looks like a sum of the rows; delete it`, sum.line);
  const headed = arms.map(({ name, trials }) => trials === 1 && HEADING.test(name));
  const suspect = arms[headed.indexOf(true)];
  if (suspect) {
    const others = reward.filter((_, row) => !headed[arm[row]]);
    questionSum(sheet, suspect, suspect.mean, others, context);
  }
  if (source.rows !== "sum") questionRewards(arms.keys().map(rewardsOf), sheet.name, context);
  strata.question(sheet.name, context);
  const weight = sheet.others.find((name) => WEIGHT.test(name));
  if (weight) {
    context.warn(
      `${sheet.name}: each row was read as one decision, and ${quote(weight)} was ignored; if a ` +
        `row stands for that many, give totals: trials, with successes or a mean and a deviation`,
    );
  }
  const binary = reward.every((r) => r === 0 || r === 1);
  const data = { file: sheet.name, arms, binary, decisions: { arm, reward } };
  if (!sheet.has("period")) return data;
  const played = arms.map(({ name }, index) => ({ name, rows: [...groups.of(index)] }));
  const periods = byPeriod(sheet.name, played, (row) => period[row], (row) => row, context)
    .map(({ name, rows }) => ({
      name,
      arms: rows.map((own, index) => armOf(arms[index].name, own.map((row) => reward[row]))),
    }));
  return { ...data, periods };
}
