// Users hold files and programs like these fixtures, which the releases at b3c867d and 8e98d33
// wrote and ran. If a test here fails, mend the code; never make a fixture again.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { replaySummary, resume, verify } from "../mod.ts";
import { ROOT, scratch } from "./machine.ts";
import { digestIn, start, summariesOf } from "./scenarios/cli/start.ts";
import { eventsOf } from "./scenarios/inspect/history/logs.ts";

const RELEASED = join(ROOT, "tests/fixtures/released");
const RELEASE = join(RELEASED, "b3c867d");
const PROGRAMS = join(RELEASED, "8e98d33/programs");

function linesOf(path) {
  const bytes = fs.readFileSync(path);
  return `${path.endsWith(".gz") ? gunzipSync(bytes) : bytes}`.trimEnd().split("\n");
}

const deno = (...args) => denoIn(ROOT, ...args);

async function denoIn(cwd, ...args) {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd })
    .output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

const LOGS = fs.readdirSync(RELEASED).flatMap((release) =>
  fs.readdirSync(join(RELEASED, release, "logs")).map((name) => join(release, "logs", name))
);

for (const name of LOGS) {
  Deno.test(`the released log ${name} verifies, replays, and resumes to the same events`, async () => {
    const log = join(RELEASED, name);
    const { verdict, complete, message } = await verify(log);
    assert.deepEqual([verdict, complete], ["verified", true], message);

    const lines = linesOf(log);
    const { summary } = JSON.parse(lines.at(-1));
    assert.partialDeepStrictEqual(await replaySummary(log), summary);

    using tmp = scratch();
    const cut = join(tmp.dir, "cut.jsonl");
    fs.writeFileSync(cut, lines.slice(0, lines.length / 2).join("\n"));
    const data = join(log, "../../scenarios");
    assert.partialDeepStrictEqual(await resume(cut, { data }), summary);
    const [resumed, released] = [await eventsOf(cut), await eventsOf(log)];
    assert.deepEqual(resumed.slice(1, -1), released.slice(1, -1));
    assert.equal(resumed[0].formatVersion, 3);
    assert.equal((await verify(cut, { data })).verdict, "verified");
  });
}

for (
  const [release, cut, lost] of [["b3c867d", "ucb+lcbce-alpha=0.1-1", "ucb-alpha=0.3-2"], [
    "8e98d33",
    "ucbvi-alpha=0.2-1",
    "lcbce-alpha=0.4-2",
  ]]
) {
  Deno.test(`a sweep's folder of ${release} resumes to its own results, and verifies`, async () => {
    using tmp = scratch();
    fs.cpSync(join(RELEASED, release), tmp.dir, { recursive: true });
    const at = (path) => join(tmp.dir, "sweep", path);
    for (const run of [cut, lost]) fs.rmSync(at(`results/${run}.json`));
    fs.rmSync(at(`${lost}.jsonl.gz`));
    fs.truncateSync(at(`${cut}.jsonl.gz`), fs.statSync(at(`${cut}.jsonl.gz`)).size - 300);

    const resumed = await start(tmp.dir, ["resume", "sweep"]).done;
    assert.equal(resumed.status, 0, resumed.stderr);
    const now = summariesOf(digestIn(at(".")));
    const then = summariesOf(digestIn(RELEASED, release, "sweep"));
    assert.equal(now.length, 8);
    then.forEach((summary, run) => assert.partialDeepStrictEqual(now[run], summary));
    const logs = fs.readdirSync(at(".")).filter((name) => name.endsWith(".gz")).map(at);
    assert.equal((await start(tmp.dir, ["verify", ...logs]).done).status, 0);
  });
}

Deno.test("a run that a release only planned is played as it would have played it", async () => {
  using tmp = scratch();
  const released = join(RELEASED, "8e98d33/unlogged");
  fs.cpSync(released, tmp.dir, { recursive: true });
  fs.rmSync(join(tmp.dir, "results/ramp-1.json"));
  for (
    const command of [
      "resume .",
      "remake . thompson-1",
      "remake . ramp-1",
      "verify thompson-1.jsonl.gz ramp-1.jsonl.gz",
    ]
  ) {
    const { status, stderr } = await start(tmp.dir, command.split(" ")).done;
    assert.equal(status, 0, stderr);
  }
  const [now, then] = [digestIn(tmp.dir), digestIn(released)];
  assert.partialDeepStrictEqual(summariesOf(now), summariesOf(then));
  assert.equal(now.statistics.agents[2].priceOfSafety.versus, "thompson");
});

const PLAYED = "regret gain finalValue violations minSlack drawdown budget leastBaselineEpisodes"
  .split(" ");

Deno.test("a program written against the release prints what it did", async () => {
  const output = JSON.parse(await deno("run", "-A", join(RELEASE, "program.ts")));
  const released = JSON.parse(fs.readFileSync(join(RELEASE, "program.out.json"), "utf8"));
  // These three runs are ucbvi's, and the numbers that a seed gives it may change.
  for (const key of ["logged", "replayed", "forked"]) {
    for (const field of PLAYED) {
      assert.equal(typeof output[key][field], typeof released[key][field], field);
      delete released[key][field];
    }
  }
  // Every new log is format 3.
  released.live = released.live.replace(/^S1:/, "S3:");
  // A summary may gain fields; a list may not gain entries.
  assert.partialDeepStrictEqual(output, released);
  for (const key of ["heard", "watched", "scenario"]) {
    assert.equal(output[key].length, released[key].length);
  }
});

Deno.test("that program still compiles", async () => {
  assert.equal(await deno("check", join(RELEASE, "program.ts")), "");
});

// The runner finds programs/extend/extend_test.ts by itself.
Deno.test("the programs in the manual of 8e98d33 still compile", async () => {
  const programs = fs.readdirSync(PROGRAMS, { recursive: true }).filter((name) =>
    /\.ts$/.test(name)
  );
  assert.equal(await deno("check", ...programs.map((name) => join(PROGRAMS, name))), "");
});

Deno.test("those that need no server still run", async () => {
  using tmp = scratch();
  fs.cpSync(join(PROGRAMS, "guard.yaml"), join(tmp.dir, "guard.yaml"));
  const log = join(tmp.dir, "runs/cliff/lcbce-1.jsonl.gz");
  fs.cpSync(join(PROGRAMS, "../logs/table.lcbce-1.jsonl.gz"), log);
  const output = (name) =>
    denoIn(tmp.dir, "run", "-A", `--config=${ROOT}deno.json`, join(PROGRAMS, name));
  assert.match(await output("readme.ts"), /^certified .*cumulative/);
  assert.match(await output("sweeps.ts"), /lcbce/);
  assert.match(await output("debugging.ts"), /ConstraintViolated/);
  await output("guard.ts");
  assert.ok(fs.existsSync(join(tmp.dir, "guard.sqlite")));
});
