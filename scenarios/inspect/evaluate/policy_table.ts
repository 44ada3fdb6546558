import { POLICY_COLUMNS } from "../../define/data/sheet/columns.ts";
import { askIfSame, DataFile } from "../../define/data/sheet/data_file.ts";
import { openTables } from "../../define/data/sheet/formats.ts";
import { isAmong } from "../../define/data/sheet/header.ts";
import type { Labels } from "../../define/data/sheet/labels.ts";
import { checkSums } from "../../define/data/sheet/probability_sums.ts";
import { Sheet } from "../../define/data/sheet/sheet.ts";
import { addTo, entryOf, sumOver } from "../../support/collections.ts";
import type { Context } from "../../support/files/context.ts";
import { labelKey, looseKey, quote } from "../../support/text/words.ts";
import type { LogSource } from "./rows.ts";
import type { Survey } from "./survey.ts";

/** For each segment, the chance of each of the log's arms that has one. */
export type Chances = (segment: number) => ReadonlyMap<number, number>;

/** Finds the log's arm that a policy names. One that only looks like an arm is up to `lookalikes`. */
export function armFinder(arms: Labels, file: DataFile): (name: string) => number | undefined {
  const { lookalikes } = file.source;
  const alike = new Map(arms.names.map((name, arm) => [looseKey(name), arm]));
  return (name) => {
    const arm = arms.indexOf(name);
    if (arm !== undefined || lookalikes === "distinct") return arm;
    const twin = alike.get(looseKey(name));
    if (twin !== undefined && !lookalikes) file.doubt(askIfSame(arms.names[twin], name, "arms"));
    return twin;
  };
}

/** Reads a table of `arm`, and perhaps `segment` and `probability`. Adds to `unlogged`. */
export async function readPolicyTable(
  file: string,
  { arms, segments, columns: logged }: Survey,
  { columns = {}, lookalikes }: LogSource,
  context: Context,
  unlogged: Set<string>,
): Promise<Chances> {
  await openTables(context.files, [{ path: file }]);
  const sheet = new Sheet({ file }, {
    arm: { holds: "label", also: ["action", columns.arm ?? "arm"], namedBy: "its header" },
    segment: { holds: "label", optional: true, also: [columns.segment ?? "segment"] },
    probability: POLICY_COLUMNS.probability,
  }, context);
  const bySegment = sheet.has("segment");
  const shared = bySegment ? "segment" : sheet.others.find((name) => isAmong(name, logged));
  if (shared && (!bySegment || segments.names[0] === "")) {
    throw sheet.error(`the policy depends on ${quote(shared)}; name that column with --segment`);
  }
  const keyOf = lookalikes === "same" ? looseKey : labelKey;
  const table = new Map<string, { line: number; chances: Map<string, number> }>();
  sheet.each(() => {
    const segment = bySegment ? keyOf(sheet.label("segment")) : "";
    const { chances } = entryOf(table, segment, () => ({ line: sheet.line, chances: new Map() }));
    addTo(chances, sheet.label("arm"), sheet.has("probability") ? sheet.number("probability") : 1);
  });
  const armNamed = armFinder(arms, new DataFile({ file, lookalikes }, context));
  const sums: number[] = [];
  const places: [line: number, what: string][] = [];
  const rows = (bySegment ? segments.names : [""]).map((segment) => {
    const entry = table.get(keyOf(segment));
    if (!entry) throw sheet.error(`there is no row for the log's segment ${quote(segment)}`);
    const sum = sumOver([...entry.chances.values()], (chance) => chance);
    sums.push(sum);
    places.push([entry.line, bySegment ? `for ${quote(segment)}` : "of the arms"]);
    const row = new Map<number, number>();
    for (const [name, chance] of entry.chances) {
      const arm = armNamed(name);
      if (arm !== undefined) addTo(row, arm, chance / sum);
      else if (chance > 0) unlogged.add(name);
    }
    return row;
  });
  checkSums(sheet, sums, (set) => places[set]);
  return (segment) => rows[bySegment ? segment : 0];
}
