import { InputError } from "../../streams/model/errors.ts";
import type { Context } from "../files/context.ts";
import { Sheet, type Source } from "./sheet/sheet.ts";
import { filterKey } from "./sheet/where.ts";

/** The options that make a file a portfolio: many problems, one for each value of a column. */
export interface Grouped extends Source {
  readonly groupBy?: string;
  /** The one value to play. Each run of a portfolio has its own. */
  readonly group?: string;
}

/** The values of the `groupBy` column in the rows that `where` keeps, in the file's order. */
export function groupsIn({ file, where, columns, groupBy }: Grouped, context: Context): string[] {
  const column = { holds: "label", namedBy: "groupBy" } as const;
  const source = { file, where, columns: { ...columns, group: groupBy } };
  const sheet = new Sheet(source, { group: column }, context);
  const groups = new Map<string, string>();
  sheet.each(() => {
    const group = sheet.label("group");
    if (!groups.has(filterKey(group))) groups.set(filterKey(group), group);
  });
  return [...groups.values()];
}

/** The same options, with `where` keeping the rows of the one group. */
export function withinGroup<Options extends Grouped>(options: Options): Options {
  const { groupBy, group, where } = options;
  if (groupBy === undefined && group === undefined) return options;
  if (groupBy !== undefined && group !== undefined) {
    return { ...options, where: { ...where, [groupBy]: group } };
  }
  throw new InputError("group names one value of the groupBy column; give both");
}
