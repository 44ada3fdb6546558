import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT, scratch, succeeds, until } from "../machine.ts";

// Where there is no Node, Deno puts itself on the PATH under that name.
const hasNode = succeeds("node", "-e", "process.exit(globalThis.Deno ? 1 : 0)");
const ignore = Deno.build.os === "windows" || !hasNode;

for (const [platform, heard] of [["linux", "ready\nSIGINT\n"], ["win32", "ready\n"]]) {
  Deno.test(`what the launcher passes on of Ctrl-C, on ${platform}`, { ignore }, async () => {
    using tmp = scratch();
    const child = join(tmp.dir, "child.cjs");
    const files = {
      "packaging/belay.mjs": fs.readFileSync(join(ROOT, "packaging/belay.js"), "utf8"),
      "node_modules/deno/install_api.cjs": `exports.runInstall = () => {
        Object.defineProperty(process, "platform", { value: "${platform}" });
        return ${JSON.stringify(child)};
      };`,
      "child.cjs": `#!/usr/bin/env node
        process.on("SIGINT", () => console.log("SIGINT"));
        process.stdin.resume().on("end", () => process.exit(130));
        console.log("ready");`,
    };
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(tmp.dir, name)), { recursive: true });
      fs.writeFileSync(join(tmp.dir, name), text, { mode: 0o755 });
    }
    const launcher = spawn("node", ["packaging/belay.mjs"], { cwd: tmp.dir });
    const closed = once(launcher, "close");
    let said = "";
    launcher.stdout.on("data", (text) => said += text);
    await until(() => said);
    Deno.kill(launcher.pid!, "SIGINT");
    await setTimeout(300);
    await until(() => said.length >= heard.length);
    launcher.stdin.end();
    assert.equal((await closed)[0], 130);
    assert.equal(said, heard);
  });
}
