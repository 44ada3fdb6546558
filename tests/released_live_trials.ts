// Users hold stores and live logs like these, which the release at 8e98d33 wrote. If a test here
// fails, mend the code; never make a fixture again.
//
// Each experiment decided 120 units, in two lives of the guard. The first left a snapshot at 90,
// and the second was killed. Both stores hold the same history, but for the units' hashes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { createGuard, replayLive } from "../scenarios/serve/mod.ts";
import { programPath, ROOT, testIn } from "./machine.ts";
import { start } from "./scenarios/cli/start.ts";
import { NO_POSTGRES, startPostgres } from "./scenarios/serve/postgres.ts";

const LIVE = join(ROOT, "tests/fixtures/released/8e98d33/live");
const unzipped = (name) => gunzipSync(readFileSync(join(LIVE, name)));
/** For each experiment: its `requests`, their `answers`, its `reports`, and its last `status`. */
const { at, experiments } = JSON.parse(`${unzipped("expected.json.gz")}`);
const NAMES = Object.keys(experiments);

async function open(store) {
  const guard = await createGuard(join(LIVE, "guard.yaml"), { store, now: () => at });
  return { ...guard, [Symbol.asyncDispose]: () => guard.close() };
}

const pick = (object, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, object[key]]));
const answerOf = (answer) => pick(answer, "arm value probability decision");

/** What a status says of the history and the settings. A later release may judge them otherwise. */
function factsOf(status) {
  return {
    ...pick(status, "state baseline finishedWith startedAt decisions settled pending dropped late"),
    reward: pick(status.reward, "range window clip default"),
    constraint: pick(status.constraint, "alpha delta allowance"),
    arms: status.arms.map((arm) => pick(arm, "arm decisions settled mean defaults retired")),
  };
}

async function demandVerified(cwd, logs) {
  const { status, stdout, stderr } = await start(cwd, ["verify", ...logs]).done;
  assert.equal(status, 0, stdout + stderr);
}

Deno.test("released live logs replay to the status that the guard gave, and verify", async () => {
  for (const name of NAMES) {
    const status = await replayLive(join(LIVE, `${name}.jsonl.gz`));
    assert.deepEqual(factsOf(status), factsOf(experiments[name].status), name);
  }
  await demandVerified(LIVE, NAMES.map((name) => `${name}.jsonl.gz`));
});

/** Settles what is pending, and decides more. It gives the answers, the new ones last. */
async function goOn(guard, name) {
  const { requests, answers, reports, status } = experiments[name];
  assert.deepEqual(factsOf(await guard.status(name)), factsOf(status), name);
  assert.deepEqual((await guard.decide(name, requests)).map(answerOf), answers, name);
  if (status.state === "finished") return [];
  if (status.state === "paused") await guard.resume(name);

  // Every other pending decision is final already, and must keep the reward that it has.
  const [, most] = status.reward.range;
  const pending = requests.slice(status.settled)
    .map(({ unit }) => reports.find((report) => report.unit === unit) ?? { unit, reward: most });
  const rest = pending.filter(({ final }) => !final)
    .map(({ unit, reward }) => ({ unit, reward, final: true }));
  for (const report of rest) assert.equal((await guard.observe(name, report)).status, "recorded");
  const settled = await guard.status(name);
  assert.deepEqual([settled.settled, settled.pending], [requests.length, 0], name);
  const totalOf = ({ arms }) => arms.reduce((sum, arm) => sum + arm.mean * arm.settled, 0);
  if (settled.arms.every(({ spoiled }) => spoiled === 0)) {
    const added = pending.reduce((sum, { reward }) => sum + reward, 0);
    assert.ok(Math.abs(totalOf(settled) - totalOf(status) - added) < 1e-6, name);
  }

  const more = requests.slice(-20).map((request) => ({ ...request, unit: `new-${request.unit}` }));
  const decided = await guard.decide(name, more);
  assert.deepEqual(decided.map(({ decision }) => decision), more.map((_, i) => 121 + i), name);
  return more.map((request, i) => [request, answerOf(decided[i])]);
}

/** A first start with a file that leaves most out, and spells out a default of the release's. */
async function demandManaged(store) {
  const { experiments: all } = parse(readFileSync(join(LIVE, "guard.yaml"), "utf8"));
  const pinned = { ...all["known-value"], wrappers: [{ kind: "lcbce", bound: "returns" }] };
  const guard = await createGuard({ experiments: { "known-value": pinned } }, { store });
  try {
    assert.equal((await guard.status("known-value")).decisions, 120);
    // PostgreSQL's listings are read once a second.
    const isListed = () => guard.status("revenue").catch(({ message }) => /left out/.test(message));
    for (let tries = 0; tries < 100 && !await isListed(); tries++) await setTimeout(100);
    await assert.rejects(guard.remove("revenue"), /left the file unfinished/);
    await guard.remove("revenue", { force: true });
    await guard.remove("finished");
    await assert.rejects(guard.status("finished"), /was deleted/);
  } finally {
    await guard.close();
  }
}

async function demandGoesOn(store, dir) {
  const added = {};
  {
    await using guard = await open(store);
    for (const name of NAMES) added[name] = await goOn(guard, name);
  }
  {
    await using guard = await open(store);
    for (const name of NAMES) {
      for (const [request, answer] of added[name]) {
        assert.deepEqual(answerOf(await guard.decide(name, request)), answer, name);
      }
    }
  }
  // Old and new events alike must follow from the defaults that each experiment was made under.
  const exported = ["features", "known-value", "revenue"];
  for (const name of exported) {
    const { status, stderr } = await start(dir, ["export", store, name, "--out", `${name}.jsonl`])
      .done;
    assert.equal(status, 0, stderr);
  }
  await demandVerified(dir, exported.map((name) => `${name}.jsonl`));
}

for (
  const [what, demand] of [
    ["goes on, with every answer standing", demandGoesOn],
    ["lets go of what the file leaves out", demandManaged],
  ]
) {
  testIn(`a released SQLite store ${what}`, async (dir) => {
    const store = join(dir, "guard.db");
    writeFileSync(store, unzipped("store.db.gz"));
    await demand(store, dir);
  });

  testIn(`a released PostgreSQL store ${what}`, async (dir) => {
    await using postgres = await startPostgres();
    // An older psql lacks the commands by which the dump restricts it.
    const input = `${unzipped("postgres.sql.gz")}`.replace(/^\\(un)?restrict .*/gm, "");
    execFileSync("psql", ["-Xq1", "-v", "ON_ERROR_STOP=1", "-f", "-", postgres.url], { input });
    await demand(postgres.url, dir);
  }, NO_POSTGRES || !programPath("psql"));
}

testIn(
  "ramp's released ledger stands where the learner proposed a table of chances",
  async (dir) => {
    const at = (name) => join(LIVE, "../chances", name);
    const store = join(dir, "guard.db");
    writeFileSync(store, gunzipSync(readFileSync(at("store.db.gz"))));
    const released = JSON.parse(readFileSync(at("status.json"), "utf8"));
    const options = { store, now: () => released.startedAt };
    for (const life of [0, 1]) {
      const guard = await createGuard(at("guard.yaml"), options);
      if (life === 0) assert.deepEqual((await guard.status("even")).ledger, released.ledger);
      // The first twenty were pending at the upgrade.
      const units = Array.from({ length: 60 }, (_, i) => ({ unit: 101 + 60 * life + i }));
      await guard.decide("even", units);
      await guard.observe(
        "even",
        units.map(({ unit }) => ({ unit, reward: unit % 2, final: true })),
      );
      await guard.close();
    }
    await start(dir, ["export", store, "even", "--out", "even.jsonl"]).done;
    await demandVerified(dir, ["even.jsonl"]);
  },
);

testIn("check says which released experiment would lose its certificate", async (dir) => {
  const store = join(dir, "guard.sqlite");
  writeFileSync(store, unzipped("store.db.gz"));
  const { status, stdout } = await start(LIVE, ["check", "guard.yaml", "--store", store]).done;
  const losing = stdout.matchAll(/^"(.+)": would lose its certificate, since a unit with no/gm);
  assert.deepEqual([status, ...losing.map(([, name]) => name)], [0, "default-one", "cost"]);
});
