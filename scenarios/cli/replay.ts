import type { Monitor } from "../../actors/monitors/monitor.ts";
import { InputError } from "../../streams/model/errors.ts";
import { monitorSchema, monitorsOf } from "../catalogue/monitors.ts";
import { EpisodeCsv } from "../explain/episode_csv.ts";
import { quiet } from "../files/context.ts";
import { Files } from "../files/files.ts";
import { parseYaml } from "../files/yaml.ts";
import { isAsRecorded } from "../history/rejudge.ts";
import { foldLog } from "../history/replay.ts";
import { check } from "../spec/check.ts";
import { explainHint, type LogFlags, nextStep, summaryText } from "./log_output.ts";
import { say, sayJson, tell } from "./terminal.ts";

export interface ReplayFlags extends LogFlags {
  readonly monitor?: readonly string[];
  readonly alpha?: number;
  readonly floor?: number;
  readonly csv?: string;
}

/** Prints a log's summary, as it was or as other monitors judge it. */
export async function replayCommand(log: string, flags: ReplayFlags): Promise<void> {
  const { alpha, floor } = flags;
  if (alpha !== undefined && floor !== undefined) {
    throw new InputError(`both --alpha ${alpha} and --floor ${floor} are given; keep one`);
  }
  const monitors = flags.monitor && await parseMonitors(flags.monitor);
  const csv = flags.csv === undefined ? undefined : new EpisodeCsv(flags.csv);
  const { summary, completed } = await foldLog(log, { ...flags, monitors, onEvent: csv?.evolve })
    .catch((error) => {
      csv?.discard();
      throw error;
    });
  csv?.close();
  // `explain` knows only the violations that the log holds.
  const asRecorded = isAsRecorded({ monitors, alpha, floor });
  if (flags.json) sayJson({ ...summary, log });
  else say(summaryText(summary), asRecorded && explainHint(log, summary, flags));
  if (completed) return;
  tell(
    `warning: the log is incomplete, and these figures cover its ${summary.episodes} whole ` +
      `episodes. To finish the run:\n${nextStep(flags, "resume", log)}`,
  );
}

/** A module given here is the user's own choice, so it needs no leave. */
function parseMonitors(texts: readonly string[]): Promise<Monitor[]> {
  const specs = texts.map((text) => {
    const source = `--monitor ${text}`;
    return check(monitorSchema, parseYaml(text, source).data, () => source);
  });
  return monitorsOf(specs, quiet(Files.under(".")));
}
