import { championRows } from "../../inspect/explain/champion.ts";
import { type RowSink, writeCsv } from "../../inspect/explain/csv_file.ts";
import { episodeRows } from "../../inspect/explain/episode_csv.ts";
import { foldLog } from "../../inspect/history/replay.ts";
import { printable } from "../../support/text/printable.ts";
import { explainHint, type JudgingFlags, nextStep, summaryText } from "./log_output.ts";
import { printReading, type Reading } from "./reading.ts";
import type { Judgement } from "../../inspect/history/rejudge.ts";

interface ReplayFlags extends JudgingFlags {
  readonly csv?: string;
  readonly champion?: string;
}

/** Prints a log's summary, as it was or as other monitors judge it. */
export function replayCommand(log: string, flags: ReplayFlags): Promise<void> {
  return printReading(
    log,
    flags,
    (judgement) => into(flags.csv, (csv) => replayRun(log, flags, judgement, csv)),
    () => into(flags.csv, async (csv) => (await import("./live_replay.ts")).replayLive(log, csv)),
  );
}

async function replayRun(
  log: string,
  flags: ReplayFlags,
  judgement: Judgement,
  csv?: RowSink,
): Promise<Reading> {
  const { summary, headers, completed } = await into(flags.champion, async (champion) => {
    const folded = await foldLog(log, { ...judgement, onEvent: csv && episodeRows(csv) });
    if (champion) await championRows(log, folded.summary, flags, champion);
    return folded;
  });
  const resume = headers.at(-1)?.scenario === null
    ? `  await resume(${printable(JSON.stringify(log))}, { parts }); // the run's options, in code`
    : nextStep(flags, "resume", log);
  return {
    found: summary,
    text: [summaryText(summary, headers.at(-1)), explainHint(log, summary, flags)],
    warning: !completed &&
      `warning: the log is incomplete, and these figures cover its ${summary.episodes} whole ` +
        `episodes. To finish the run:\n${resume}`,
  };
}

function into<Result>(
  path: string | undefined,
  fill: (sink?: RowSink) => Promise<Result>,
): Promise<Result> {
  return path === undefined ? fill() : writeCsv(path, fill);
}
