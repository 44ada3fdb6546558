import { lstatSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../../streams/model/errors.ts";
import { refuse } from "../support/files/context.ts";
import { Files } from "../support/files/files.ts";
import { attempting } from "../support/files/system.ts";
import { parseSettings } from "../support/files/yaml.ts";
import { commandLine } from "../support/text/command_line.ts";
import { forecast, type ForecastOptions, type Watcher } from "../sweep/planning/forecast.ts";
import { guardFileOf } from "../sweep/planning/guard_file.ts";
import { type Given, questionOf } from "../sweep/planning/question.ts";
import { planText, shortcutsOf } from "./plan_text.ts";
import { Progress } from "./terminal/progress.ts";
import { say, sayJson, tell } from "./terminal/terminal.ts";

interface PlanFlags extends Omit<Given, "file" | "set">, Omit<ForecastOptions, "watch"> {
  readonly set?: readonly string[];
  readonly out?: string;
  readonly json?: boolean;
}

/** Rehearses an experiment, says what to expect of it, and writes its guard's file. */
export async function plan(file: string | undefined, flags: PlanFlags): Promise<void> {
  const { out, json } = flags;
  if (out !== undefined) demandNew(out);
  const question = await questionOf({ ...flags, file, set: parseSettings(flags.set ?? []) }, {
    files: Files.under("."),
    note: tell,
    warn: (text) => tell(`warning: ${text}`),
    refuse,
  });
  let progress: Progress | undefined;
  const watch = (budgets: readonly number[]): Watcher => progress = new Progress(budgets, "worlds");
  const answer = await forecast(question, { ...flags, watch }).finally(() => progress?.stop());
  if (json) sayJson({ ...answer, shortcuts: shortcutsOf(question, answer) });
  else say(...planText(question, answer));
  if (out === undefined) return;
  const text = guardFileOf(question, dirname(out));
  attempting(`write ${out}`, () => writeFileSync(out, text, { flag: "wx" }));
  tell(`Wrote ${out}. To start: ${commandLine("serve", out)}`);
}

/** Says so before the rehearsal, and not a minute later. */
function demandNew(path: string): void {
  attempting(`write ${path}`, () => {
    statSync(dirname(path));
    if (!lstatSync(path, { throwIfNoEntry: false })) return;
    throw new InputError(`${path} exists already; give --out a new name`);
  });
}
