import { readFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import type { Digest } from "../../../scenarios/sweep/digest.ts";
import { ROOT, started } from "../../machine.ts";

export const FIXTURES = join(ROOT, "tests/fixtures/sweep");

/** A command with just the flags of its task, as one process that can be killed. */
export function commandFor(name: string): string[] {
  const task = name === "check" ? "check-file" : name;
  const flags = manifest.tasks[task as keyof typeof manifest.tasks].match(/--(allow|v8)-\S+/g)!;
  const run = ["run", "--quiet", `--config=${ROOT}deno.json`, ...flags];
  return [Deno.execPath(), ...run, `${ROOT}scenarios/cli/main.ts`, name];
}

export function start(cwd: string, [name, ...args]: string[], env: Record<string, string> = {}) {
  return started(cwd, [...commandFor(name), ...args], { BELAY_TASK: "", ...env });
}

export function digestIn(...path: string[]): Digest {
  return JSON.parse(readFileSync(join(...path, "summary.json"), "utf8"));
}

/** A digest's runs, without what depends on where the folder is. */
export function summariesOf({ runs }: Digest) {
  return runs.map(({ log: _log, remake: _remake, ...summary }) => summary);
}
