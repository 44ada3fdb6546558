// The release at b3c867d wrote these logs: `node` on Node 20, and the rest on Deno.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { explain, fork, replaySummary, resume, verify } from "../../../../mod.ts";
import { testIn } from "../../../machine.ts";
import { edited, eventsOf, guardedBy, logged, refusal } from "./logs.ts";

const data = fileURLToPath(new URL("../../../fixtures/corrected", import.meta.url));

function copied(dir: string, name: string): string {
  const log = join(dir, `${name}.jsonl.gz`);
  cpSync(join(data, `${name}.jsonl.gz`), log);
  return log;
}

const halve = (lines: unknown[]) => lines.splice(lines.length / 2);
const firstOf = (lines, type: string) => lines.find((line) => line.type === type);

async function notesOf(log: string): Promise<string> {
  const [copy, notes] = [log.replace(".jsonl", "-copy.jsonl"), [] as string[]];
  cpSync(log, copy);
  await resume(copy, { data, onNote: (text) => notes.push(text) });
  return notes.join("\n");
}

testIn("a log written on Node is the same up to rounding, unless it was edited", async (dir) => {
  const log = copied(dir, "node");
  const { verdict, message } = await verify(log);
  assert.equal(verdict, "verified");
  assert.match(message, /up to rounding \(the log does not name its runtime, and this is deno/);
  const named = edited(log, ([head]) => head.versions.node = "20.20.2");
  assert.match((await verify(named)).message, /verified.*rounding.*written on node 20.20.2/);
  const nudged = edited(log, (e) => firstOf(e, "EpisodeCompleted").rewards[0] += 1e-10);
  assert.equal((await verify(nudged)).divergence?.field, "rewards[0]");
  assert.equal((await explain(log, { episode: 9 }))!.omitted, null);
});

testIn("on the runtime that wrote it, a log must agree to the last digit", async (dir) => {
  const { log } = await logged(dir, guardedBy("lcbce"));
  const nudged = edited(log, (e) => firstOf(e, "EpisodeScored").value *= 1 + Number.EPSILON);
  assert.equal((await verify(nudged)).divergence?.field, "value");
});

testIn("a run from Node resumes and forks to the same end", async (dir) => {
  const log = copied(dir, "node");
  const whole = await replaySummary(log);
  const half = edited(log, (e) => (e[0].versions.node = "20.20.2", halve(e)));
  assert.match(await notesOf(half), /same up to rounding.*written on node 20.20.2/);
  const forked = join(dir, "fork.jsonl");
  for (const summary of [await resume(half), (await fork(log, { at: 30, log: forked })).fork]) {
    assert.deepEqual([summary.guarantee, summary.baselineEpisodes], [
      "certified",
      whole.baselineEpisodes,
    ]);
    assert.ok(Math.abs(summary.regret - whole.regret) < 1e-12);
  }
  assert.deepEqual(Object.keys((await eventsOf(half))[0].versions), ["belay", "deno", "node"]);
  for (const one of [half, forked]) assert.equal((await verify(one)).verdict, "verified");
});

testIn("violations that were only rounding replay, and verify blames the version", async (dir) => {
  const log = copied(dir, "cancel");
  const note = /made by an earlier version/;
  assert.notEqual((await replaySummary(log)).firstViolation, null);
  const { verdict, message } = await verify(log, { data });
  assert.equal(verdict, "diverged");
  assert.match(message, note);
});

testIn(
  "data that were misread replay and explain, and the rest blame the version",
  async (dir) => {
    for (const name of ["totals", "limit"]) {
      const log = copied(dir, name);
      const note = /made by an earlier version/;
      assert.equal((await replaySummary(log)).episodes, 30);
      assert.match((await explain(log, { data, episode: 3 }))!.omitted!, note);
      assert.match((await verify(log, { data })).message, note);
      await assert.rejects(resume(edited(log, halve), { data }), refusal(note));
      const options = { data, at: 5, log: join(dir, "fork.jsonl") };
      await assert.rejects(fork(log, options), refusal(note));
    }
  },
);

testIn("an older fork at episode 1 verifies and resumes with the promise it made", async (dir) => {
  const log = copied(dir, "fork");
  assert.equal((await verify(log)).verdict, "verified");
  assert.partialDeepStrictEqual(await resume(edited(log, halve)), {
    guarantee: "none",
    episodes: 20,
  });
});

testIn("a format 2 header's reasons give the same unsteady wrappers as today's", async (dir) => {
  const { log } = await logged(dir, {
    environment: { kind: "bandit", means: [0.5, 0.3], drift: { swing: 0.5, period: 20 } },
    baseline: { kind: "arm", arm: 0 },
    agents: [{ learner: "ucb", wrappers: ["ramp", "lcbce", "lcbce"] }],
  });
  const earlier = edited(log, (lines) => {
    lines[0].formatVersion = 2;
    for (const wrapper of lines[0].wrappers) delete wrapper.unsteady;
    lines.length = 1;
  });
  const [[{ wrappers }], [converted]] = [await eventsOf(log), await eventsOf(earlier)];
  assert.deepEqual(wrappers.map(({ unsteady }) => unsteady?.varies), [undefined, "time", "time"]);
  assert.deepEqual(converted.wrappers, wrappers);
});
