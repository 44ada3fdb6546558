import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import manifest from "../../../../deno.json" with { type: "json" };
import { ROOT } from "../../cli/start.ts";

export const GUARD_FILE = `
experiments:
  checkout:
    arms: [control, short-form, video]
    baseline: control
    reward: { range: [0, 1], window: 24h, default: 0 }
    constraint: { alpha: 0.5 }
    learner: thompson
`;

/** `serve`, with just the permissions of its task, as one process that can be killed. */
export const SERVE = [
  Deno.execPath(),
  "run",
  "--quiet",
  `--config=${ROOT}deno.json`,
  ...manifest.tasks.serve.match(/--allow-\S+/g)!,
  `${ROOT}scenarios/cli/main.ts`,
  "serve",
];

export type Server = Awaited<ReturnType<typeof launch>>;

/** Starts a program that prints a URL once it answers. */
export async function launch(cwd: string, [program, ...args]: string[], extra = {}) {
  const unset = { BELAY_TASK: "", BELAY_TOKEN: "", BELAY_ADMIN_TOKEN: "" };
  const child = spawn(program, args, { cwd, env: { ...Deno.env.toObject(), ...unset, ...extra } });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => output.stdout += text);
  child.stderr.setEncoding("utf8").on("data", (text) => output.stderr += text);
  const done = once(child, "close").then(([status]) => status as number | null);
  await Promise.race([once(child.stdout, "data"), done]);
  assert.match(output.stdout, /^http:\S+\n$/, `it did not start: ${output.stderr}`);
  return {
    url: output.stdout.trim(),
    pid: child.pid!,
    output,
    stop(signal: Deno.Signal) {
      // Not child.kill(), after which the status is always null.
      Deno.kill(child.pid!, signal);
      return done;
    },
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await done;
    },
  };
}

/** Serves the folder's guard.yaml on a free port. */
export function serveIn(dir: string, flags: string[] = [], env = {}): Promise<Server> {
  return launch(dir, [...SERVE, "guard.yaml", "--port=0", ...flags], env);
}

/** A GET, or with a body a POST. */
export async function call(url: string, body?: unknown, token?: string) {
  const response = await fetch(url, {
    ...body === undefined ? {} : { method: "POST", body: JSON.stringify(body) },
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  return { status: response.status, body: await response.json() };
}

/** Waits until one of these servers is the writer. */
export async function writerAmong(...servers: Server[]): Promise<Server> {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await setTimeout(20)) {
    for (const server of servers) {
      if ((await call(`${server.url}/healthz`)).status === 200) return server;
    }
  }
  assert.fail(`no server became ready: ${servers.map(({ output }) => output.stderr)}`);
}
