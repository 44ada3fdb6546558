import { InputError } from "../../../../streams/model/errors.ts";
import type { Context } from "../../../support/files/context.ts";
import { quote } from "../../../support/text/words.ts";
import { isPlaceholder } from "../sheet/cells.ts";
import { ARM_COLUMNS, PERIOD } from "../sheet/columns.ts";
import { rolesFor } from "../sheet/segment_rows.ts";
import { Sheet } from "../sheet/sheet.ts";
import { sourceOf } from "../sheet/source.ts";
import { termsOf, uncountedColumn } from "../sheet/stated_terms.ts";
import type { ArmData } from "./arm.ts";
import { fromDecisions } from "./from_decisions.ts";
import { fromTotals } from "./from_totals.ts";
import { formOf } from "./rows.ts";
import type { ArmSource } from "./source.ts";

/** Reads a file of arms, once for all the seeds that use it. */
export function readArms(given: ArmSource, context: Context): ArmData {
  const { columns, blank, rows, within, segmentedBy, clip, findsPeaks } = given;
  const source = { ...sourceOf(given), blank, rows, within, segmentedBy, clip, findsPeaks };
  return context.files.memo(["arms", source], () => {
    const parts = rolesFor("context", segmentedBy ?? [], () => ({ holds: "label", isOther: true }));
    const named = { ...source, columns: { ...columns, ...parts.names } };
    const sheet = new Sheet(named, { ...ARM_COLUMNS, ...parts.columns }, context);
    const form = formOf(sheet);
    const stated = termsOf(sheet.header.names, columns?.reward);
    if (stated?.better === "lower" && source.better === undefined) {
      throw sheet.error(`in ${quote(stated.column)} lower is better; write better: lower`);
    }
    if (stated) {
      sheet.want("uncounted", { holds: "number", optional: true, also: [uncountedColumn(stated)] });
    }
    if (columns?.period !== undefined) sheet.want("period", PERIOD);
    if (rows === "last" && sheet.has("period")) {
      throw sheet.error(
        `a period needs its own counts, and rows: last is for running totals; ` +
          `give each period's, or drop columns.period`,
      );
    }
    const isLog = form === "decisions";
    if (isLog ? rows === "last" : clip !== undefined) {
      throw new InputError(
        isLog
          ? `${sheet.name} has one row a decision, and rows: last is for running totals; drop it`
          : `${sheet.name} holds totals, and clip needs each reward; give one row a decision`,
      );
    }
    const data = isLog ? fromDecisions(sheet, parts.roles) : fromTotals(sheet, form, parts.roles);
    for (const { name, line } of data.arms.filter(({ name }) => isPlaceholder(name))) {
      const doubt = `${quote(name)} may stand for trials whose arm is not ` +
        `known, which nobody can play; if so, list the real arms under where`;
      sheet.doubtOf(name, doubt, line);
    }
    return data;
  });
}
