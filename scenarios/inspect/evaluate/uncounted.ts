// What the guard knew of a reward beside the value that it counted.

import type { Columns } from "../../define/data/sheet/columns.ts";
import { flagOf } from "../../define/data/sheet/cells.ts";
import { termsIn, termsOf } from "../../define/data/sheet/stated_terms.ts";
import type { Files } from "../../support/files/files.ts";
import { isLive } from "../../support/files/log_file.ts";
import { foldLiveLog } from "../history/replay_live.ts";
import type { LoggedRow, LogSource } from "./rows.ts";

/** Reads the rows of the guard's export. Any other log has neither kind of reward. */
export interface Uncounted {
  /** The further columns that it reads. */
  readonly columns: Columns;
  /** The unit's latest total less its reward, where that came late or was clipped. */
  amountIn(row: LoggedRow): number;
  /** Whether the reward is only the default, since no report came. */
  isSilent(row: LoggedRow): boolean;
}

/** `columns` are the log's. The guard's CSV tells only which of the goal's rewards were silent. */
export async function uncountedOf(
  source: LogSource,
  columns: readonly string[],
  files: Files,
): Promise<Uncounted> {
  const [terms, log] = [termsOf(columns, source.columns?.reward), files.locate(source.file)];
  if (!terms || !await isLive(log)) {
    const isGoal = terms?.isGoal === true;
    return {
      columns: isGoal ? { defaulted: { holds: "flag", optional: true } } : {},
      amountIn: () => 0,
      isSilent: (row) => isGoal && (flagOf(row.cell("defaulted")) ?? +row.cell("defaulted")) === 1,
    };
  }
  const metric = termsIn(columns).findIndex(({ column }) => column === terms.column);
  const [amounts, silent] = [[] as number[], [] as boolean[]];
  await foldLiveLog(log, (event, { header }) => {
    if (event.type === "RewardUncounted" && (event.metric ?? 0) === metric) {
      amounts[event.episode] = event.after;
    } else if (event.type === "MetricSettled" && event.metric === metric) {
      if (event.silent && event.value) silent[event.episode] = true;
    } else if (event.type === "DecisionSettled" && !header.aims?.named) {
      if (event.defaulted && event.reward) silent[event.episode] = true;
    }
  });
  return {
    columns: { decision: { holds: "count" } },
    amountIn: (row) => amounts[row.number("decision")] ?? 0,
    isSilent: (row) => silent[row.number("decision")] ?? false,
  };
}
