// What tests need of the machine that they run on: folders, ports and other programs.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../", import.meta.url));

export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "belay-test-"));
  return { dir, [Symbol.dispose]: () => rmSync(dir, { recursive: true }) };
}

/** A test with a folder of its own. */
export function testIn(name: string, body: (dir: string) => Promise<void>, ignore = false) {
  Deno.test(name, { ignore }, async () => {
    using tmp = scratch();
    await body(tmp.dir);
  });
}

export async function until(holds: () => unknown): Promise<void> {
  for (let tries = 0; !await holds(); tries++) {
    assert.ok(tries < 6000, `never came true: ${holds}`);
    await setTimeout(20);
  }
}

/** A port of the loopback interface. */
export function freePort(): number {
  using probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return probe.addr.port;
}

/** Where a program is, on the PATH or in these other folders. */
export function programPath(name: string, others: readonly string[] = []): string | undefined {
  return [...(Deno.env.get("PATH") ?? "").split(delimiter), ...others]
    .map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export function succeeds(program: string, ...args: string[]): boolean {
  return spawnSync(program, args).status === 0;
}

/** Starts a program, keeps what it prints, and kills it when disposed of. */
export function started(cwd: string, [program, ...args]: string[], env: Record<string, string>) {
  const child = spawn(program, args, { cwd, env: { ...Deno.env.toObject(), ...env } });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => output.stdout += text);
  child.stderr.setEncoding("utf8").on("data", (text) => output.stderr += text);
  const done = new Promise<{ status: number | null } & typeof output>((resolve) =>
    child.on("close", (status) => resolve({ status, ...output }))
  );
  // Not child.kill(), after which the status is always null.
  const send = (signal: Deno.Signal) => Deno.kill(child.pid!, signal);
  return {
    child,
    output,
    done,
    send,
    stop: (signal: Deno.Signal) => (send(signal), done),
    [Symbol.asyncDispose]: async () => {
      child.kill("SIGKILL");
      await done;
    },
  };
}
