import { distance } from "fastest-levenshtein";
import { plain, quote } from "../../../support/text/words.ts";
import type { DataFile } from "./data_file.ts";
import { isAmong, keyOf } from "./header.ts";
import type { CellKind } from "./numbers.ts";

/** What a column holds, and what its name may and must not suggest. */
export interface Meaning {
  readonly holds: "label" | CellKind;
  /** Names that may mean it. Ignoring such a column changes the result, so it is questioned. */
  readonly resembles?: RegExp;
  /** Names that suggest something else, each with the doubt about reading such a column as this. */
  readonly unlike?: readonly (readonly [name: RegExp, doubt: string])[];
  /** Whether agents seek more of it, so that a name such as "cost" needs `better`. */
  readonly isOutcome?: boolean;
}

/** The name of a column that says what a row measures, or in which unit. */
export const MEASURE: RegExp =
  /metric|measure|kpi|goal|currency|^(variable|units?)$|^(event|conversion|result).?(name|type|action|indicator)?$/i;

/** The name of something to keep low. */
const HARM =
  /^(?!no(?!of|de|rm)|.*(neg|minus|net(?!work)|less|after|sav|profit|avoid|free)).*(cost(?!um)|expense|^cp[acm]$|latency|delay|downtime|churn|bounce|error|defect|fail|loss(es)?$|regret|penalt|death|died|mortality|unsub|complain|refund|cancel|crash|abandon|(load|response|wait|waiting)time)/;

/** Refuses a column whose name suggests that it means something else than its role. */
export function questionTitle(file: DataFile, title: string, meaning: Meaning): void {
  const { source } = file;
  for (const [name, doubt] of meaning.unlike ?? []) {
    if (name.test(keyOf(title))) file.doubtOf(title, `${quote(title)} ${doubt}`);
  }
  if (!meaning.isOutcome || source.better) return;
  // A long table has its outcome's name in a cell.
  const picked = Object.entries(source.where ?? {}).filter(([column]) => MEASURE.test(column));
  const harm = [title, ...picked.flatMap(([, values]) => values)].find((n) => HARM.test(keyOf(n)));
  if (harm === undefined) return;
  file.doubt(
    `${quote(harm)} sounds like something to keep low; beside the file's name, write ` +
      `better: lower if it is, and better: higher if not`,
  );
}

/** Questions an `ignored` column whose name resembles a role that the file lacks. */
export function questionAbsent(
  file: DataFile,
  role: string,
  { resembles, holds }: Meaning,
  ignored: readonly string[],
): void {
  const like = resembles &&
    ignored.find((name) =>
      !isAmong(name, file.source.ignore) &&
      (resembles.test(keyOf(name)) || distance(keyOf(name), role) <= 1)
    );
  if (!like) return;
  const doubt = `${file.name} has no ${role} column, and ${quote(like)} was ignored; if that ` +
    `is it, write columns: { ${role}: ${plain(like)} }, and if not, ignore: [${plain(like)}]`;
  // Without steps the rows are taken in order, and refused unless each follows from the last.
  if (holds === "count") file.context.warn(doubt);
  else file.context.refuse?.(doubt);
}
