import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import manifest from "../../../deno.json" with { type: "json" };
import type { Digest } from "../../../scenarios/sweep/digest.ts";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const FIXTURES = join(ROOT, "tests/fixtures/sweep");

/** Starts a command with just the permissions of its task, as one process that can be killed. */
export function start(cwd: string, args: string[], env: Record<string, string> = {}) {
  const task = manifest.tasks[args[0] as keyof typeof manifest.tasks];
  const child = spawn(Deno.execPath(), [
    "run",
    "--quiet",
    `--config=${ROOT}deno.json`,
    ...task.match(/--allow-\S+/g)!,
    `${ROOT}scenarios/cli/main.ts`,
    ...args,
  ], { cwd, env: { ...Deno.env.toObject(), BELAY_TASK: "", ...env }, stdio: "pipe" });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => output.stdout += text);
  child.stderr.setEncoding("utf8").on("data", (text) => output.stderr += text);
  const done = new Promise<{ status: number | null } & typeof output>((resolve) =>
    child.on("close", (status) => resolve({ status, ...output }))
  );
  return {
    output,
    done,
    send: (signal: Deno.Signal) => Deno.kill(child.pid!, signal),
    stop(signal: Deno.Signal) {
      // Not child.kill(), after which the status is always null.
      Deno.kill(child.pid!, signal);
      return done;
    },
    [Symbol.asyncDispose]: async () => {
      child.kill("SIGKILL");
      await done;
    },
  };
}

export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "belay-test-"));
  return { dir, [Symbol.dispose]: () => rmSync(dir, { recursive: true }) };
}

export async function until(holds: () => unknown): Promise<void> {
  for (let tries = 0; !await holds(); tries++) {
    assert.ok(tries < 6000, `never came true: ${holds}`);
    await setTimeout(20);
  }
}

export function digestIn(...path: string[]): Digest {
  return JSON.parse(readFileSync(join(...path, "summary.json"), "utf8"));
}

/** A digest's runs, without what depends on where the folder is. */
export function summariesOf({ runs }: Digest) {
  return runs.map(({ log: _log, remake: _remake, ...summary }) => summary);
}
