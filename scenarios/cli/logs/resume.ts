import { existsSync, statSync } from "node:fs";
import { InputError } from "../../../streams/model/errors.ts";
import { resume } from "../../inspect/history/resume.ts";
import { noteStop, withProgress } from "./with_progress.ts";
import { explainHint, summaryText } from "./log_output.ts";
import type { ResumeFolderFlags } from "../sweeps/resume_folder.ts";
import { say, sayJson, tell } from "../terminal/terminal.ts";

/** Finishes the run in a log, or the sweep in a folder. */
export async function resumeCommand(path: string, flags: ResumeFolderFlags): Promise<void> {
  if (existsSync(path) && statSync(path).isDirectory()) {
    return (await import("../sweeps/resume_folder.ts")).resumeFolder(path, flags);
  }
  if (flags.queue !== undefined) {
    throw new InputError(`--queue is for a sweep's folder, and ${path} is not one; leave it out`);
  }
  const summary = await withProgress((controls) =>
    resume(path, { ...flags, ...controls, onNote: tell })
  );
  if (flags.json) sayJson({ ...summary, log: path });
  else say(summaryText(summary), explainHint(path, summary, flags));
  noteStop(path, summary, flags);
}
