// The guard's CSV states each outcome's terms in a column's name, which outlives sorting and filtering.

import type { Range } from "../../../../streams/model/problem.ts";
import { isAmong } from "./header.ts";

/** What the guard knew of one outcome. */
export interface StatedTerms {
  readonly column: string;
  /** Whether the column `reward` holds it. */
  readonly isGoal: boolean;
  readonly better: "higher" | "lower";
  readonly range: Range;
  /** The share by which it may be worse, if it is guarded. */
  readonly alpha?: number;
}

const NUMBER = String.raw`(-?\d+(?:\.\d+)?(?:e[+-]\d+)?)`;
const STATEMENT = new RegExp(
  `^(.+): (goal / )?(higher|lower) is better / ${NUMBER} to ${NUMBER}(?: / alpha ${NUMBER})?$`,
  "is",
);

/** Such as "errors: goal / lower is better / 0 to 1 / alpha 0.1". */
export function statementOf({ column, isGoal, better, range, alpha }: StatedTerms): string {
  return `${column}: ${isGoal ? "goal / " : ""}${better} is better / ${range.join(" to ")}` +
    (alpha === undefined ? "" : ` / alpha ${alpha}`);
}

/** The terms that a header states. */
export function termsIn(names: readonly string[]): StatedTerms[] {
  return names.flatMap((name) => {
    const [, column, goal, better, least, most, alpha] = STATEMENT.exec(name) ?? [];
    return column === undefined ? [] : {
      column,
      isGoal: goal !== undefined,
      better: better.toLowerCase() as StatedTerms["better"],
      range: [Number(least), Number(most)] as const,
      alpha: alpha === undefined ? undefined : Number(alpha),
    };
  });
}

/** Those of the column that is read as the reward. */
export function termsOf(names: readonly string[], read = "reward"): StatedTerms | undefined {
  return termsIn(names).find(({ column, isGoal }) =>
    isAmong(read, isGoal ? [column, "reward"] : [column])
  );
}

/** The column of an outcome's latest total less what was counted, if any came late or was clipped. */
export function uncountedColumn({ column }: StatedTerms): string {
  return `uncounted.${column}`;
}

/** The column that says whether an outcome is only its default. One whose default is 0 needs none. */
export function defaultedColumn({ column, isGoal }: StatedTerms): string {
  return isGoal ? "defaulted" : `defaulted.${column}`;
}
