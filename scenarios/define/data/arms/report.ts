import { counted, number, round } from "../../../support/text/numbers.ts";
import { listed } from "../../../support/text/phrases.ts";
import { plain, quote, some, someQuoted } from "../../../support/text/words.ts";
import { noteDirection, rewardOf } from "../sheet/better.ts";
import type { DataFile } from "../sheet/data_file.ts";
import type { Directed } from "../sheet/source.ts";
import type { Arm, ArmData } from "./arm.ts";
import type { ArmSource } from "./source.ts";

/** An arm with fewer trials, or fewer successes or failures, gets a warning. */
const [FEW_TRIALS, FEW_SUCCESSES] = [100, 20];
const LISTED = 40;
const Z = 1.959964;

/** A 95% interval for an arm's mean: Wilson's for a rate, and otherwise the normal one. */
export function intervalOf({ trials: n, mean, deviation }: Arm, binary: boolean): [number, number] {
  if (!binary) return [mean - Z * deviation / Math.sqrt(n), mean + Z * deviation / Math.sqrt(n)];
  const centre = (n * mean + Z * Z / 2) / (n + Z * Z);
  const radius = Z * Math.sqrt(n * mean * (1 - mean) + Z * Z / 4) / (n + Z * Z);
  return [mean === 0 ? 0 : centre - radius, mean === 1 ? 1 : centre + radius];
}

/** Shows the arms that were read, and says how far to trust a simulation of them. */
export function reportArms(data: ArmData, resample: boolean, file: DataFile): void {
  const { note, warn } = file.context;
  const { binary, periods, split } = data;
  const arms = split?.arms ?? data.arms;
  file.note(tableOf(counted(arms.length, "arm"), data.arms, binary, file.source));
  if (split) {
    const title = split.byPropensity
      ? `the rows were weighted by 1 over ${split.columns[0]}, so that each arm stands for all ` +
        `the traffic. That is worth these trials`
      : `the arms' shares of the traffic changed with ${listed(split.columns)}, so ` +
        `they were compared within each. That is worth this even split`;
    const whole = arms.map((arm) => ({ ...arm, trials: Math.ceil(arm.trials) }));
    file.note(tableOf(title, whole, binary, file.source));
  }
  noteDirection(file);
  note(
    (resample
      ? "Each seed draws the arms from their posterior and takes them as the truth"
      : "The simulation takes these estimates as the truth") +
      ", so a guarantee holds within this fitted model.",
  );
  if (Number.isNaN(arms[0].trials)) {
    return warn(`${file.name} has no trials column, so nothing shows how sure its means are`);
  }
  const isThin = ({ trials, mean }: Arm): boolean =>
    trials < FEW_TRIALS ||
    (binary && Math.round(trials * Math.min(mean, 1 - mean)) < FEW_SUCCESSES);
  if (periods) {
    const names = periods.map(({ name }) => quote(name));
    file.note(`${counted(names.length, "period")}, played in this order: ${some(names)}`);
    const starved = arms.flatMap(({ name }, i) => periods.some(({ arms }) => !arms[i]) ? name : []);
    if (starved.length > 0) {
      file.note(
        `where ${someQuoted(starved)} had little or no traffic, ` +
          `an arm stands to the others as it does over all the periods`,
      );
    }
  }
  const thin = arms.filter((arm, i) =>
    (periods?.map(({ arms }) => arms[i] ?? arm) ?? [arm]).some(isThin)
  );
  if (thin.length === 0) return;
  file.warn(
    `too little data for ${thin.length} of ${counted(arms.length, "arm")} ` +
      `(${some(thin.map(({ name }) => quote(name)))}): under ${FEW_TRIALS} trials` +
      (binary ? `, or under ${FEW_SUCCESSES} successes or failures` : "") +
      (periods ? ", in some period" : "") +
      (resample
        ? ". Expect results to differ from seed to seed"
        : ". A lucky arm will promise more than it can give" +
          ((file.source as ArmSource).findsPeaks ? "" : "; drop resample: false")),
  );
}

function tableOf(title: string, arms: readonly Arm[], binary: boolean, way: Directed): string {
  const isLong = arms.length > LISTED;
  const shown = isLong
    ? arms.toSorted((a, b) => rewardOf(b.mean - a.mean, way)).slice(0, LISTED / 2)
    : arms;
  const rounded = (value: number): string => String(round(value));
  // The arm comes last, where a name in a wide script cannot push the numbers out of line.
  const rows = [
    ["trials", ...binary ? ["successes", "rate"] : ["deviation", "mean"], "95% interval", "arm"],
    ...shown.map((arm) => [
      Number.isNaN(arm.trials) ? "" : number(arm.trials),
      binary ? (arm.trials * arm.mean).toLocaleString("en") : rounded(arm.deviation),
      rounded(arm.mean),
      binary || arm.trials > 1 ? intervalOf(arm, binary).map(rounded).join(" to ") : "",
      plain(arm.name),
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const padded = (cell: string, i: number): string =>
    i < 2 ? cell.padStart(widths[i]) : cell.padEnd(widths[i]);
  const lines = rows.map((row) => `  ${row.map(padded).join("  ").trimEnd()}`);
  return [title + (isLong ? `, of which the ${shown.length} best` : ""), ...lines].join("\n");
}
