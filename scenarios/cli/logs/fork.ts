import { readdirSync, rmdirSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { builtInListener } from "../../../streams/agent/isolation.ts";
import type { RunEvent } from "../../../streams/events/events.ts";
import { makeFolder, newFolder } from "../../support/files/folders.ts";
import { stemOf } from "../../support/files/log_file.ts";
import { parseSettings } from "../../support/files/yaml.ts";
import { fork } from "../../inspect/history/fork.ts";
import { counted } from "../../support/text/numbers.ts";
import { printable } from "../../support/text/printable.ts";
import { noteStop, withProgress } from "./with_progress.ts";
import { type LogFlags, nextStep, summaryTable, whyUncertified } from "./log_output.ts";
import { say, sayJson, tell } from "../terminal/terminal.ts";
import { prose } from "../terminal/layout.ts";

export interface ForkFlags extends LogFlags {
  readonly at: number;
  readonly set?: readonly string[];
  readonly out?: string;
}

/** Forks a log, and sets the two outcomes side by side. */
export async function forkCommand(parent: string, flags: ForkFlags): Promise<void> {
  const { at, data, allowModules } = flags;
  const set = parseSettings(flags.set ?? []);
  const name = `${stemOf(basename(parent))}-fork-${at}`;
  const dir = flags.out ?? newFolder(name);
  const isOwn = flags.out === undefined || makeFolder(dir);
  const log = join(dir, `${name}.jsonl.gz`);
  let inherited = 0;
  let firstNew: number | undefined;

  function count(event: RunEvent): void {
    if (event.type !== "ConstraintViolated") return;
    if (event.episode < at) inherited++;
    else firstNew ??= event.episode;
  }

  const outcome = await withProgress((controls) => {
    const onEvent = builtInListener((event: RunEvent) => (count(event), controls.onEvent?.(event)));
    return fork(parent, { at, set, log, data, allowModules, ...controls, onEvent })
      .catch((error) => controls.signal?.reason === error ? undefined : Promise.reject(error));
  }).finally(() => {
    // A fork that was refused or stopped early leaves no empty folder behind.
    if (isOwn && readdirSync(dir).length === 0) rmdirSync(dir);
  });
  if (!outcome) {
    tell("Stopped before the fork began; nothing was written.");
    process.exitCode = 130;
    return;
  }
  // The new log knows the way to its data.
  const access = { allowModules, allowCommands: flags.allowCommands };
  if (flags.json) {
    sayJson({ at, parent: { ...outcome.parent, log: parent }, fork: { ...outcome.fork, log } });
  } else {
    const shared = `Both count the ${counted(at - 1, "episode")} before the fork, with ` +
      `${inherited > 0 ? counted(inherited, "violation") : "no violation"}.`;
    say(
      summaryTable([["parent", outcome.parent], [`fork at ${at}`, outcome.fork]]),
      [at > 1 && prose(shared), whyUncertified("The fork", outcome.fork)].filter(Boolean).join(
        "\n",
      ),
      firstNew !== undefined &&
        `To see why the fork has a violation:\n${
          nextStep(access, "explain", log, "--episode", firstNew)
        }`,
      `The fork's log is ${printable(log)}`,
    );
  }
  noteStop(log, outcome.fork, access);
}
