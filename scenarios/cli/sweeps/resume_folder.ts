import manifest from "../../../deno.json" with { type: "json" };
import { InputError } from "../../../streams/model/errors.ts";
import { roundingOf } from "../../../streams/model/floor.ts";
import { isEarlierRelease } from "../../define/catalogue/earlier_defaults.ts";
import { claimed } from "../../support/files/claim.ts";
import { Files } from "../../support/files/files.ts";
import { demandTrusted } from "../../support/files/trust.ts";
import { pathsOf } from "../../define/spec/paths.ts";
import { Folder } from "../../sweep/folder.ts";
import { oneOfEach, type PlannedRun } from "../../sweep/plan.ts";
import { localRunner } from "../../sweep/pool.ts";
import { inspect, taskOf } from "../../sweep/sweep.ts";
import type { LocalRunner, Outcome } from "../../sweep/task.ts";
import { printable } from "../../support/text/printable.ts";
import type { OutputFlags } from "./conclude.ts";
import { finishSweep, queueRunner } from "./conduct.ts";
import { tell } from "../terminal/terminal.ts";
import type { LogAccess } from "../../inspect/history/reopen.ts";

export interface ResumeFolderFlags extends LogAccess, OutputFlags {
  readonly jobs?: number;
  readonly queue?: string;
}

/** Runs what a sweep's folder is missing, and then ends as `scenario` would have. */
export function resumeFolder(dir: string, flags: ResumeFolderFlags): Promise<void> {
  return claimed(dir, () => finish(Folder.open(dir, flags.data), flags));
}

async function finish(folder: Folder, flags: ResumeFolderFlags): Promise<void> {
  const { dir } = folder;
  folder.demandWritable();
  const outcomes = new Map<PlannedRun, Outcome>();
  for (const run of folder.plan.runs) {
    const outcome = folder.outcomeOf(run);
    if (outcome) outcomes.set(run, outcome);
  }
  const missing = folder.plan.runs.filter((run) => !outcomes.has(run));
  demandReady(folder, missing, flags);
  if (flags.queue && folder.outputs.log) {
    throw new InputError(`${dir} keeps logs, which a queue does not bring back; leave out --queue`);
  }
  const rest = { ...folder.plan, runs: missing };
  const local = localRunner(flags.jobs, rest);
  await inspect(rest, local, dir, { begun: true });
  if (folder.uncorrected && missing.length > 0) await demandSameValues(folder, outcomes, local);
  const runner = flags.queue === undefined ? local : await queueRunner(flags.queue);
  if (runner !== local) local.close();
  for (const warning of folder.plan.warnings ?? []) tell(printable(`warning: ${warning}`));
  tell(`${outcomes.size} of ${folder.plan.runs.length} runs were finished already.`);
  await finishSweep(folder, runner, flags, outcomes);
}

/** Refuses to set new runs beside finished ones whose data were read otherwise. */
async function demandSameValues(
  folder: Folder,
  outcomes: ReadonlyMap<PlannedRun, Outcome>,
  runner: LocalRunner,
): Promise<void> {
  for (const run of oneOfEach([...outcomes.keys()])) {
    const { baselineValue, optimalValue } = outcomes.get(run)!.summary;
    const { values } = await runner.inspect({ ...taskOf(folder.plan, run, null), begun: true });
    const gap = Math.abs(values![0] - baselineValue) + Math.abs(values![1] - optimalValue);
    if (gap <= roundingOf(baselineValue, optimalValue)) continue;
    throw new InputError(
      `${folder.dir} was made by an earlier version of Belay, which gave its scenario other ` +
        `values; run the scenario again, into a new folder`,
    );
  }
}

/** Refuses to play a folder's runs unless their files are as they were, and their code is trusted. */
export function demandReady(
  { dir, plan, version }: Folder,
  runs: readonly PlannedRun[],
  { allowModules }: LogAccess,
): void {
  const named = pathsOf(oneOfEach(runs).map(({ scenario }) => scenario));
  const recorded = { holder: "folder", place: dir, files: plan.files } as const;
  demandTrusted(Files.under(plan.source), named, recorded, allowModules);
  if (runs.length > 0 && version !== manifest.version && !isEarlierRelease(version)) {
    tell(`warning: Belay ${version} began this sweep, and ${manifest.version} may play otherwise`);
  }
}
