// What the guard knew of a reward beside the value that it counted.

import type { Columns } from "../../define/data/sheet/columns.ts";
import { flagOf } from "../../define/data/sheet/cells.ts";
import {
  defaultedColumn,
  type StatedTerms,
  uncountedColumn,
} from "../../define/data/sheet/stated_terms.ts";
import type { LoggedRow } from "./rows.ts";

/** The further columns of the guard's rows. Any other log has no terms, and neither of these. */
export function uncountedColumns(terms: StatedTerms | undefined): Columns {
  if (!terms) return {};
  return {
    "uncounted amount": { holds: "number", optional: true, also: [uncountedColumn(terms)] },
    "is default": { holds: "flag", optional: true, also: [defaultedColumn(terms)] },
  };
}

/** The unit's latest total less its reward, where that came late or was clipped. */
export function uncountedIn(row: LoggedRow): number {
  return row.cell("uncounted amount") === "" ? 0 : row.number("uncounted amount");
}

/** Whether the reward is only the default, since no report came. */
export function isSilent(row: LoggedRow): boolean {
  const cell = row.cell("is default");
  return (flagOf(cell) ?? +cell) === 1;
}
