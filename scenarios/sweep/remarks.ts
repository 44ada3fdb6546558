import type { RunSpec } from "../define/spec/load.ts";
import { groupOf } from "../define/spec/portfolio.ts";
import { counted } from "../support/text/numbers.ts";
import { settingsLabel } from "../support/text/phrases.ts";
import { plain, quote } from "../support/text/words.ts";

/** Begins each remark that is a warning. */
export const WARNING = "warning: ";

/** What assembling a run had to say of its inputs. */
export interface Remarked {
  readonly run: RunSpec;
  readonly remarks: readonly string[];
}

/** Each remark once. If they differ by setting, each stands under the first setting to have it. */
export function remarksOf(all: readonly Remarked[]): string[] {
  const firsts = new Map<string, string>();
  for (const [label, some] of Map.groupBy(all, ({ run }) => settingsLabel(run.settings))) {
    for (const remark of pooled(some)) if (!firsts.has(remark)) firsts.set(remark, label);
  }
  const settings = [...Map.groupBy(firsts.keys(), (remark) => firsts.get(remark)!)];
  return settings.flatMap(([label, remarks]) =>
    settings.length > 1 ? [`With ${label}:`, ...remarks] : remarks
  );
}

/** The remarks that are warnings, without the word. */
export function warningsIn(remarks: readonly string[]): string[] {
  return remarks.filter((text) => text.startsWith(WARNING)).map((text) =>
    text.slice(WARNING.length)
  );
}

/** A portfolio's tables of arms are too many to read, and each kind of warning is given once. */
function pooled(all: readonly Remarked[]): string[] {
  const groups = new Set(all.map(({ run }) => groupOf(run.scenario)));
  if (groups.size < 2) return all.flatMap(({ remarks }) => remarks);
  const warnings = all.flatMap(({ run, remarks }) =>
    warningsIn(remarks).map((text) => ({ text, group: groupOf(run.scenario)! }))
  );
  const kinds = Map.groupBy(warnings, ({ text }) => text.replace(/"[^"]*"|\(.*?\)|[\d.,%]+/g, ""));
  const { file, groupBy } = all[0].run.scenario.environment;
  return [
    `${plain(String(file))}: ${counted(groups.size, "test")}, one for each value of ` +
    `${quote(String(groupBy))}. To see one's arms, run it alone with --set environment.group=NAME`,
    ...kinds.values().map((some) => {
      const [{ text, group }] = some;
      const others = new Set(some.map(({ group }) => group)).size - 1;
      const likewise = others > 0 ? `, and likewise in ${counted(others, "more test")}` : "";
      return `${WARNING}${text} (in ${quote(group)}${likewise})`;
    }),
  ];
}
