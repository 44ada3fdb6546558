import { statSync } from "node:fs";
import { basename } from "node:path";
import { Summariser } from "../../streams/events/summariser.ts";
import { readLog, stemOf } from "../files/log_file.ts";
import { asInputError } from "../files/system.ts";
import { isLive } from "../files/live_log.ts";
import { writeReport } from "../report/write.ts";
import { CurveRecorder } from "../results/curve.ts";
import type { RunResult } from "../results/result.ts";
import type { Scenario } from "../spec/schema.ts";
import { Folder } from "../sweep/folder.ts";
import { printable } from "../text/printable.ts";
import { say } from "./terminal.ts";

/** Makes the report on a sweep's folder, or on one log, and prints where it is. */
export async function report(path: string, flags: { out?: string }): Promise<void> {
  let page: string;
  if (isFolder(path)) {
    const folder = Folder.open(path);
    page = await writeReport(flags.out ?? path, folder.plan.name, folder.results(), folder.plan);
  } else if (await isLive(path)) {
    const { liveReport } = await import("./live_report.ts");
    page = await liveReport(path, flags.out ?? `${stemOf(path)}-report`);
  } else {
    // The log's own folder may hold the report on its whole sweep.
    const stem = stemOf(path);
    page = await writeReport(flags.out ?? `${stem}-report`, basename(stem), [await resultOf(path)]);
  }
  say(printable(page));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw asInputError(error, `read ${path}`);
  }
}

async function resultOf(log: string): Promise<RunResult> {
  const summariser = new Summariser();
  const recorder = new CurveRecorder();
  for await (const events of readLog(log)) {
    for (const event of events) {
      summariser.evolve(event);
      recorder.evolve(event);
    }
  }
  const { summary, header } = summariser;
  const scenario = header.scenario as Scenario | null;
  return { summary, header, scenario, curve: recorder.curve, log, remake: null };
}
