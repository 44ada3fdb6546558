// Users hold files and programs like these fixtures, which the release at b3c867d wrote and ran.
// If a test here fails, mend the code; never make a fixture again.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { replaySummary, resume, verify } from "../mod.ts";
import { ROOT, scratch } from "./machine.ts";
import { digestIn, start, summariesOf } from "./scenarios/cli/start.ts";

const RELEASE = join(ROOT, "tests/fixtures/released/b3c867d");

function linesOf(path) {
  const bytes = fs.readFileSync(path);
  return `${path.endsWith(".gz") ? gunzipSync(bytes) : bytes}`.trimEnd().split("\n");
}

async function deno(...args) {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: ROOT })
    .output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

for (const name of fs.readdirSync(join(RELEASE, "logs"))) {
  Deno.test(`the released log ${name} verifies, replays, and resumes to the same lines`, async () => {
    const log = join(RELEASE, "logs", name);
    const { verdict, complete, message } = await verify(log);
    assert.deepEqual([verdict, complete], ["verified", true], message);

    const lines = linesOf(log);
    const { summary } = JSON.parse(lines.at(-1));
    assert.partialDeepStrictEqual(await replaySummary(log), summary);

    using tmp = scratch();
    const cut = join(tmp.dir, "cut.jsonl");
    fs.writeFileSync(cut, lines.slice(0, lines.length / 2).join("\n"));
    assert.partialDeepStrictEqual(await resume(cut), summary);
    assert.deepEqual(linesOf(cut).slice(1, -1), lines.slice(1, -1));
  });
}

Deno.test("a released sweep's folder resumes to its own results, and verifies", async () => {
  using tmp = scratch();
  fs.cpSync(RELEASE, tmp.dir, { recursive: true });
  const at = (path) => join(tmp.dir, "sweep", path);
  const [cut, lost] = ["ucb+lcbce-alpha=0.1-1", "ucb-alpha=0.3-2"];
  for (const run of [cut, lost]) fs.rmSync(at(`results/${run}.json`));
  fs.rmSync(at(`${lost}.jsonl.gz`));
  fs.truncateSync(at(`${cut}.jsonl.gz`), fs.statSync(at(`${cut}.jsonl.gz`)).size - 300);

  const resumed = await start(tmp.dir, ["resume", "sweep"]).done;
  assert.equal(resumed.status, 0, resumed.stderr);
  const now = summariesOf(digestIn(at(".")));
  const then = summariesOf(digestIn(RELEASE, "sweep"));
  assert.equal(now.length, 8);
  then.forEach((summary, run) => assert.partialDeepStrictEqual(now[run], summary));
  const logs = fs.readdirSync(at(".")).filter((name) => name.endsWith(".gz")).map(at);
  assert.equal((await start(tmp.dir, ["verify", ...logs]).done).status, 0);
});

Deno.test("a program written against the release prints what it did", async () => {
  const output = JSON.parse(await deno("run", "-A", join(RELEASE, "program.ts")));
  const released = JSON.parse(fs.readFileSync(join(RELEASE, "program.out.json"), "utf8"));
  // A summary may gain fields; a list may not gain entries.
  assert.partialDeepStrictEqual(output, released);
  for (const key of ["heard", "watched", "scenario"]) {
    assert.equal(output[key].length, released[key].length);
  }
});

Deno.test("that program still compiles, and every released name is still exported", async () => {
  assert.equal(await deno("check", join(RELEASE, "program.ts"), join(RELEASE, "exports.ts")), "");
});
