import process from "node:process";
import { builtInListener } from "../../../streams/agent/isolation.ts";
import type { RunEvent } from "../../../streams/events/events.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import type { CarryOnControls } from "../../inspect/history/resume.ts";
import { isHeader, type LogAccess } from "../../inspect/history/reopen.ts";
import { interruptible } from "../terminal/interrupt.ts";
import { nextStep } from "./log_output.ts";
import { Progress } from "../terminal/progress.ts";
import { tell } from "../terminal/terminal.ts";

/** Does work that goes on from a log, with a progress bar, and stops it at Ctrl-C. */
export async function withProgress<Result>(
  work: (controls: CarryOnControls) => Promise<Result>,
): Promise<Result> {
  let planned: number;
  let progress: Progress | undefined;
  const onEvent = builtInListener((event: RunEvent) => {
    if (isHeader(event)) planned = event.episodes;
  });
  const onProgress = (episodes: number): void =>
    (progress ??= new Progress([planned])).advance(0, episodes);
  try {
    return await interruptible((signal) => work({ signal, onEvent, onProgress }));
  } finally {
    progress?.stop();
  }
}

/** Says how to go on with a run that Ctrl-C stopped, and sets the exit status for it. */
export function noteStop(log: string, summary: Summary, flags: LogAccess): void {
  if (summary.status !== "incomplete") return;
  tell(`Stopped after episode ${summary.episodes}. To go on:\n${nextStep(flags, "resume", log)}`);
  process.exitCode = 130;
}
