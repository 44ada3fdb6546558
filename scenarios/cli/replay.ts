import { EpisodeCsv } from "../explain/episode_csv.ts";
import { foldLog } from "../history/replay.ts";
import { judgementOf } from "./log_judgement.ts";
import { explainHint, type JudgingFlags, nextStep, summaryText } from "./log_output.ts";
import { say, sayJson, tell } from "./terminal.ts";

export interface ReplayFlags extends JudgingFlags {
  readonly csv?: string;
}

/** Prints a log's summary, as it was or as other monitors judge it. */
export async function replayCommand(log: string, flags: ReplayFlags): Promise<void> {
  const judgement = await judgementOf(flags);
  const csv = flags.csv === undefined ? undefined : new EpisodeCsv(flags.csv);
  const { summary, completed } = await foldLog(log, { ...judgement, onEvent: csv?.evolve })
    .catch((error) => {
      csv?.discard();
      throw error;
    });
  csv?.close();
  if (flags.json) sayJson({ ...summary, log });
  else say(summaryText(summary), explainHint(log, summary, flags));
  if (completed) return;
  tell(
    `warning: the log is incomplete, and these figures cover its ${summary.episodes} whole ` +
      `episodes. To finish the run:\n${nextStep(flags, "resume", log)}`,
  );
}
