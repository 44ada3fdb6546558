import { existsSync, renameSync, rmSync } from "node:fs";
import process from "node:process";
import { closest } from "fastest-levenshtein";
import { InputError } from "../../streams/model/errors.ts";
import { isFinished } from "../results/result.ts";
import { Folder } from "../sweep/folder.ts";
import { taskOf } from "../sweep/sweep.ts";
import { ThreadRunner } from "../sweep/thread_runner.ts";
import { printable } from "../text/printable.ts";
import { interruptible } from "./interrupt.ts";
import { Progress } from "./progress.ts";
import { demandReady, type FolderAccess } from "./resume_folder.ts";
import { say, tell } from "./terminal.ts";

/** Makes the log of one of a folder's runs from its seed, and prints the log's path. */
export async function remake(dir: string, name: string, flags: FolderAccess): Promise<void> {
  const folder = Folder.open(dir, flags.data);
  const { plan } = folder;
  const run = plan.runs.find((run) => run.name === name);
  if (!run) {
    const nearest = closest(name, plan.runs.map((run) => run.name));
    throw new InputError(`${dir} has no run called "${name}"; did you mean "${nearest}"?`);
  }
  const log = folder.logOf(run);
  if (existsSync(log)) return say(printable(log));
  demandReady(folder, [run], flags);
  const recorded = folder.outcomeOf(run)?.summary;
  // Only a whole log that agrees with the summary takes the run's name.
  const draft = folder.logOf({ ...run, name: `${name}.part` });
  const progress = new Progress([run]);
  const outcome = await interruptible((signal) =>
    new ThreadRunner().play(taskOf(plan, run, draft), {
      signal,
      onProgress: (episodes) => progress.advance(run, episodes),
    })
  ).finally(() => progress.stop());
  if (!isFinished(outcome)) {
    tell("Stopped. The same command goes on from here.");
    process.exitCode = 130;
  } else if (recorded && JSON.stringify(recorded) !== JSON.stringify(outcome.summary)) {
    rmSync(draft);
    tell(`failed: ${name} did not come to the summary that ${dir} has for it, so no log was kept`);
    process.exitCode = 1;
  } else {
    renameSync(draft, log);
    say(printable(log));
  }
}
