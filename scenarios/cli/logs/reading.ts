// How replay and explain answer, for a simulated log and a live one alike.

import { InputError } from "../../../streams/model/errors.ts";
import { monitorSchema, monitorsOf } from "../../define/catalogue/monitors.ts";
import { check } from "../../define/spec/check.ts";
import type { Judgement } from "../../inspect/history/rejudge.ts";
import { quiet } from "../../support/files/context.ts";
import { Files } from "../../support/files/files.ts";
import { isLive } from "../../support/files/log_file.ts";
import { parseYaml } from "../../support/files/yaml.ts";
import { type Block, say, sayJson, tell } from "../terminal/terminal.ts";
import type { JudgingFlags } from "./log_output.ts";

/** What was found in a log: as `--json` gives it, and in words. */
export interface Reading {
  readonly found: object;
  readonly text: readonly Block[];
  readonly warning?: string | false;
}

/** Reads a log in the way for its kind, and prints what was found. */
export async function printReading(
  log: string,
  flags: JudgingFlags,
  readRun: (judgement: Judgement) => Promise<Reading>,
  readLive: () => Promise<Reading>,
): Promise<void> {
  const live = await isLive(log);
  const flag = ["monitor", "alpha", "floor", "champion"].find((name) => name in flags);
  if (live && flag) {
    throw new InputError(
      `--${flag} is for a simulated run, and ${log} is a live log, which holds no exact values; ` +
        `write its rewards with replay --csv, and rehearse on those`,
    );
  }
  const { found, text, warning } = await (live ? readLive() : readRun(await judgementOf(flags)));
  if (flags.json) sayJson({ ...found, log });
  else say(...text);
  if (warning) tell(warning);
}

/** The judgement that flags ask for. A module given here is the user's own, so it needs no leave. */
async function judgementOf(flags: JudgingFlags): Promise<Judgement> {
  const { alpha, floor } = flags;
  if (alpha !== undefined && floor !== undefined) {
    throw new InputError(`both --alpha ${alpha} and --floor ${floor} are given; keep one`);
  }
  const specs = flags.monitor?.map((text) => {
    const source = `--monitor ${text}`;
    return check(monitorSchema, parseYaml(text, source).data, () => source);
  });
  return { ...flags, monitors: specs && await monitorsOf(specs, quiet(Files.under("."))) };
}
