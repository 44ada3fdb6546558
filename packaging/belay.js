#!/usr/bin/env node
// The `belay` that npm installs: runs the bundled command line on the Deno that came with it.
import { spawn } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";
// It finds the binary whether or not npm ran Deno's install script.
import deno from "deno/install_api.cjs";

const built = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

const child = spawn(deno.runInstall(), [
  "run",
  "--no-config",
  "--no-lock",
  `--import-map=${built("import_map.json")}`,
  // For `serve`: see docs/operating.md.
  "--v8-flags=--no-allocation-site-pretenuring,--no-memory-reducer",
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-net",
  "--allow-run",
  built("scenarios/cli/main.js"),
  ...process.argv.slice(2),
], { stdio: "inherit", env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" } });

// On Windows the console tells the child itself, and passing a signal on would kill it outright.
const pass = (signal) => process.platform === "win32" || child.kill(signal);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => pass(signal));

child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
