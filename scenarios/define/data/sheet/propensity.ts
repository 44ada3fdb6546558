import { quote } from "../../../support/text/words.ts";
import { isAmong } from "./header.ts";
import type { Column, Sheet } from "./sheet.ts";
import { DEFAULT_WRAPPER } from "../../../../streams/agent/advice.ts";

/** The chance that a row's arm had of being served. The guard's export calls it `probability`. */
export const PROPENSITY: Column = {
  holds: "probability",
  optional: true,
  also: ["propensity_score", "pscore", "probability"],
};

/** No log is long enough to hold a decision with a smaller chance. */
const LEAST = 1e-12;

/** Why the guard may have recorded no propensity. */
export const NO_TRUE_CHANCE: string =
  "there is no propensity, since the learner or a wrapper drew lots and the arm's overall chance " +
  `is not known. Under ${DEFAULT_WRAPPER}, thompson and ucb record one for every decision`;

/** Whether the current row is one that the guard exported with no propensity. */
export function isUnrecorded(sheet: Sheet): boolean {
  return sheet.cell("propensity") === "" && isAmong("defaulted", sheet.header.names);
}

/** The current row's propensity. One that is missing, zero or impossible is refused. */
export function propensityIn(sheet: Sheet): number {
  const cell = sheet.cell("propensity");
  if (isUnrecorded(sheet)) {
    sheet.fail(`${sheet.titleOf("propensity")} is empty: ${NO_TRUE_CHANCE}`);
  }
  const propensity = sheet.number("propensity");
  if (propensity >= LEAST) return Math.min(propensity, 1);
  sheet.fail(
    `${sheet.titleOf("propensity")} is ${quote(cell)}, but the arm was served; a propensity is ` +
      `the chance that it had, above 0 and at most 1. If it was rounded, export more digits`,
  );
}
