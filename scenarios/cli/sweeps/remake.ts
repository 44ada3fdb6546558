import { existsSync, renameSync, rmSync } from "node:fs";
import process from "node:process";
import { closest } from "fastest-levenshtein";
import type { Summary } from "../../../streams/events/summary.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { claimed } from "../../support/files/claim.ts";
import { firstMismatch } from "../../inspect/history/difference.ts";
import { isFinished } from "../../inspect/results/result.ts";
import { Folder } from "../../sweep/folder.ts";
import type { PlannedRun } from "../../sweep/plan.ts";
import { localRunner } from "../../sweep/pool.ts";
import { inspect, taskOf } from "../../sweep/sweep.ts";
import { printable } from "../../support/text/printable.ts";
import { interruptible } from "../terminal/interrupt.ts";
import { Progress } from "../terminal/progress.ts";
import { demandReady } from "./resume_folder.ts";
import { say, tell } from "../terminal/terminal.ts";
import type { LogAccess } from "../../inspect/history/reopen.ts";

/** Makes the log of one of a folder's runs from its seed, and prints the log's path. */
export async function remake(dir: string, name: string, flags: LogAccess): Promise<void> {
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
  // A sweep that is under way would come to write this very log.
  if (folder.outputs.log && !recorded) await claimed(dir, () => play(folder, run, recorded));
  else await play(folder, run, recorded);
}

async function play(folder: Folder, run: PlannedRun, recorded: Summary | undefined): Promise<void> {
  const [{ dir, plan }, { name }, log] = [folder, run, folder.logOf(run)];
  // Only a whole log that agrees with the summary takes the run's name.
  const draft = folder.logOf({ ...run, name: `${name}.part` });
  const runner = localRunner(1, plan);
  await inspect({ ...plan, runs: [run] }, runner, dir, { begun: true });
  const progress = new Progress([run.scenario.episodes]);
  const outcome = await interruptible((signal) =>
    runner.play(taskOf(plan, run, draft), {
      signal,
      onProgress: (episodes) => progress.advance(0, episodes),
      onNote: (text) => progress.tell(text),
    })
  ).finally(() => progress.stop());
  if (!outcome || !isFinished(outcome)) {
    tell("Stopped. The same command goes on from here.");
    process.exitCode = 130;
  } else if (recorded && !agrees(recorded, outcome.summary)) {
    rmSync(draft);
    tell(`failed: ${name} did not come to the summary that ${dir} has for it, so no log was kept`);
    process.exitCode = 1;
  } else {
    renameSync(draft, log);
    say(printable(log));
  }
}

/** A summary may have gained fields since the folder was written. */
function agrees(recorded: Summary, fresh: Summary): boolean {
  return !firstMismatch({ ...fresh, ...recorded }, fresh);
}
