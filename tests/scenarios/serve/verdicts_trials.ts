import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { playHostileTrial } from "../../../bench/verdict_world.ts";
import { verify } from "../../../mod.ts";
import { decisionRows } from "../../../scenarios/inspect/live/decision_csv.ts";
import { exportLog } from "../../../scenarios/serve/export.ts";
import { createGuard, replayLive } from "../../../scenarios/serve/mod.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { near } from "../../support.ts";
import { HOUR, play, scratch, shop, testClock, units } from "./driving.ts";

const RICH = { constraint: { alpha: 0.1, allowance: 5000 } };
const CALLER = { ...RICH, learner: "caller", arms: ["old", "new"] };
const NEW = { candidate: "new" };

function paying(rates) {
  const luck = randomStream(1, "rewards");
  return (arm, i) => luck(i).uniform() < rates[arm] ? 1 : 0;
}

const CLEAR = paying({ old: 0.6, bad: 0, good: 0.9 });
const [FAILING, WINNING] = [paying({ old: 0.9, new: 0 }), paying({ old: 0.3, new: 0.9 })];
const verdictsOf = ({ arms }) => arms.map(({ verdict }) => verdict);

async function exportedRows(changes, count) {
  using place = scratch();
  await using guard = await shop({ ...RICH, ...changes }, {
    ...place.options,
    now: testClock().now,
  });
  const answers = await play(guard, 0, count, paying({ old: 0.5, bad: 0.35, good: 0.55 }), 250, {
    ...changes.features && { context: { age: 30 } },
  });
  await exportLog(place.store, "shop", `${place.folder}/log.jsonl`);
  const rows = [];
  const sink = { begin() {}, add: (row) => rows.push(row) };
  await decisionRows(`${place.folder}/log.jsonl`, sink);
  return { rows, answers };
}

Deno.test("weighting by thompson's exported probability counts each arm as if it had every unit", async () => {
  const { rows, answers } = await exportedRows({ tolerance: "none" }, 3000);
  assert.deepEqual(rows.map((row) => row.probability), answers.map((one) => one.probability));
  for (const arm of ["old", "bad", "good"]) {
    const weights = rows.filter((row) => row.arm === arm).map((row) => 1 / row.probability);
    near(weights.reduce((sum, weight) => sum + weight), 3000, 3 * Math.hypot(...weights));
    assert.ok(Math.hypot(...weights) < 400);
  }
});

Deno.test("a probability that holds only given a draw is exported empty", async () => {
  const many = { arms: ["old", ...Array.from({ length: 150 }, (_, i) => `arm${i}`)] };
  const features = { features: { age: { range: [18, 90] } }, learner: "lin-thompson" };
  for (const changes of [{ wrappers: ["ratchet"], baselineValue: 0.5 }, many, features]) {
    const { rows } = await exportedRows(changes, 20);
    assert.deepEqual(rows.map((row) => row.probability), Array(20).fill(undefined));
  }
  assert.ok((await exportedRows({ learner: "ucb" }, 20)).rows.every((row) => row.probability > 0));
});

Deno.test("a dropped arm's units get the baseline, and a restored one can be dropped again", async () => {
  const heard = [];
  const notify = (message) => heard.push(message);
  await using guard = await shop({ ...CALLER, tolerance: 0.1 }, { notify });
  const served = async (from, to) =>
    (await guard.decide(units(from, to, NEW))).some(({ arm }) => arm === "new");
  await play(guard, 0, 100, FAILING, 50, NEW);
  const status = await guard.status();
  assert.deepEqual([status.verdict, status.arms[1].verdict], ["fail", "dropped"]);
  assert.match(status.arms[1].whyDropped, /more than 10% worse/);
  assert.match(heard.join("\n"), /^"shop" has dropped "new": its reward/m);
  assert.equal(await served(0, 100), false);
  assert.equal((await guard.guard.restore("shop", { arm: "new" })).arms[1].verdict, "worse");
  assert.equal(await served(0, 100), true);
  await play(guard, 100, 200, FAILING, 50, NEW);
  assert.equal((await guard.status()).arms[1].verdict, "dropped");
});

Deno.test("a caller that empties a status changes no later one", async () => {
  await using guard = await shop(CALLER, { now: testClock().now });
  await play(guard, 0, 200, WINNING, 50, NEW);
  const status = await guard.status();
  const before = structuredClone(status);
  assert.ok(before.arms[1].history.length > 0);
  (function empty(part) {
    for (const key of Object.keys(part)) {
      if (Object(part[key]) === part[key]) empty(part[key]);
      delete part[key];
    }
  })(status);
  assert.deepEqual(await guard.status(), before);
});

Deno.test("a restored arm does not pass on the strength of its past", async () => {
  for (const [later, verdict] of [[FAILING, "fail"], [() => 1, "pass"]]) {
    await using guard = await shop({ ...CALLER, until: "no-worse", tolerance: 0.1 });
    await play(guard, 0, 2000, () => 1, 500, NEW);
    await play(guard, 2000, 2100, (arm) => Number(arm === "old"), 10, NEW);
    assert.equal((await guard.status()).arms[1].verdict, "dropped");
    const restored = await guard.guard.restore("shop", { arm: "new" });
    assert.deepEqual([restored.arms[1].verdict, restored.verdict], ["no-worse", "wait"]);
    await play(guard, 2100, 2600, later, 50, NEW);
    assert.equal((await guard.status()).verdict, verdict);
  }
});

Deno.test("the units that come back to a withdrawn arm do not bias it once it is in use again", async () => {
  for (const how of ["dropped", "retired"]) {
    using place = scratch();
    const options = { ...place.options, now: testClock().now };
    const open = (arms = CALLER.arms) => shop({ ...CALLER, arms, tolerance: 0.1 }, options);
    let guard = await open();
    const first = await guard.decide(units(0, 1000, NEW));
    const report = (i, reward) => ({ unit: `u${i}`, reward, final: true });
    const rewardOf = how === "dropped" ? FAILING : (_, i) => i % 2;
    await guard.observe(first.slice(0, 40).map(({ arm }, i) => report(i, rewardOf(arm, i))));
    const before = (await guard.status()).arms[1];
    if (how === "retired") guard = await guard.guard.close().then(() => open(["old"]));
    // Only those who will not buy come back, and the arms are equal.
    await guard.decide(units(40, 1000, { candidate: "old" }).filter((_, i) => i % 2 === 0));
    if (how === "retired") guard = await guard.guard.close().then(() => open());
    else await guard.guard.restore("shop", { arm: "new" });
    await guard.observe(units(40, 1000).map((_, i) => report(40 + i, i % 2)));
    const { winner, settled, arms } = await guard.status();
    assert.deepEqual([winner, settled, arms[1].difference], [null, 1000, before.difference]);
    await guard.guard.close();
  }
});

Deno.test("a caller's arm is not dropped by default, and finishing on it takes force", async () => {
  await using guard = await shop(CALLER);
  await play(guard, 0, 200, FAILING, 50, NEW);
  assert.deepEqual(verdictsOf(await guard.status()), ["undecided", "worse"]);
  await assert.rejects(guard.finish({ arm: "new" }), /proven worse.*force: true/);
  assert.equal((await guard.finish({ arm: "new", force: true })).finishedWith, "new");
});

Deno.test("a caller's winner is ready at once, on a listed assumption", async () => {
  await using guard = await shop(CALLER);
  assert.equal((await guard.status()).verdict, "wait");
  await play(guard, 0, 200, WINNING, 50, NEW);
  const { winner, ready, verdict, assumptions } = await guard.status();
  assert.deepEqual([winner, ready, verdict], ["new", true, "pass"]);
  assert.ok(assumptions.some(({ statement }) => /does not depend on the unit/.test(statement)));
});

Deno.test("until: no-worse passes an equal arm, but not when no reward ever comes", async () => {
  const canary = { ...CALLER, until: "no-worse" };
  await using guard = await shop(canary);
  await play(guard, 0, 600, () => 1, 100, NEW);
  assert.equal((await guard.status()).verdict, "pass");
  const { now, pass } = testClock();
  await using silent = await shop(canary, { now });
  await silent.decide(units(0, 600, NEW));
  pass(HOUR);
  assert.partialDeepStrictEqual(await silent.status(), { settled: 600, verdict: "wait" });
});

Deno.test("finish: auto finishes on a ready winner, unless an assumption is refuted", async () => {
  await using guard = await shop({ ...RICH, finish: "auto" });
  await play(guard, 0, 1200, CLEAR, 100);
  assert.equal((await guard.status()).finishedWith, "good");
  const wrappers = [{ kind: "ramp", baselineAtMost: 0.05 }];
  await using refuted = await shop({ ...RICH, finish: "auto", wrappers });
  await play(refuted, 0, 1200, CLEAR, 100);
  const expected = { state: "running", winner: "good", ready: true, verdict: "fail" };
  assert.partialDeepStrictEqual(await refuted.status(), expected);
});

Deno.test("late rewards that disagree take a win away", async () => {
  await using guard = await shop({ ...CALLER, wrappers: [{ kind: "ramp", holdout: 0.5 }] });
  const answers = await play(guard, 0, 300, paying({ old: 0.1, new: 0.6 }), 50, NEW);
  assert.equal((await guard.status()).winner, "new");
  await guard.observe(
    units(0, 300, { reward: 1, final: true }).filter((_, i) => answers[i].arm === "old"),
  );
  const { winner, verdict, arms } = await guard.status();
  assert.deepEqual([winner, verdict, arms[1].verdict], [null, "wait", "better"]);
});

Deno.test("with contexts the learner's side is judged, arms are shown by segment, and none wins", async () => {
  const contexts = { ...RICH, features: { country: ["de", "fr"] }, segments: ["country"] };
  await using guard = await shop(contexts);
  for (const [i, country] of ["de", "fr"].entries()) {
    const rates = { old: 0.4, good: 0.95 - 0.95 * i, bad: 0.95 * i };
    await play(guard, 500 * i, 500 * (i + 1), paying(rates), 50, { context: { country } });
  }
  const { winner, verdict, learnersSide, arms, baselineShare } = await guard.status();
  assert.deepEqual([winner, verdict, learnersSide.verdict], [null, "pass", "better"]);
  assert.equal(arms[2].segments.de.verdict, "better");
  assert.ok(arms[1].segments.fr.difference.estimate > 0.3);
  assert.ok(baselineShare < 0.3 && !verdictsOf({ arms }).includes("dropped"));
  await assert.rejects(shop({ ...contexts, finish: "auto" }), /with contexts none wins/);
});

Deno.test("restarts, with a snapshot or without, replay and verify give the same verdicts", async () => {
  const { now } = testClock();
  await using unbroken = await shop(RICH, { now });
  const answers = await play(unbroken, 0, 1200, CLEAR, 100);
  const judged = ({ arms, winner, ready, baselineShare }) => [arms, winner, ready, baselineShare];
  const expected = await unbroken.status();
  assert.deepEqual([expected.winner, expected.ready], ["good", true]);
  using place = scratch();
  for (let from = 0; from < 1200; from += 300) {
    if (from === 600) {
      using database = new DatabaseSync(place.store);
      database.exec("delete from snapshots");
    }
    await using guard = await shop(RICH, { store: place.store, now });
    assert.deepEqual(
      await play(guard, from, from + 300, CLEAR, 100),
      answers.slice(from, from + 300),
    );
  }
  const log = `${place.folder}/log.jsonl`;
  await exportLog(place.store, "shop", log);
  assert.deepEqual(judged(await replayLive(log)), judged(expected));
  assert.match((await verify(log)).message, /verified: 1,200 decisions/);
});

Deno.test("an experiment that 8e98d33 stored keeps its holdout, and drops nothing", async () => {
  using place = scratch();
  const fixture = (name) =>
    fileURLToPath(new URL(`../../fixtures/released/8e98d33/live/${name}`, import.meta.url));
  const { at } = JSON.parse(`${gunzipSync(readFileSync(fixture("expected.json.gz")))}`);
  writeFileSync(place.store, gunzipSync(readFileSync(fixture("store.db.gz"))));
  const { now, pass } = testClock(at);
  const guard = await createGuard(fixture("guard.yaml"), { store: place.store, now });
  pass(HOUR);
  const [name, events] = ["revenue", []];
  guard.events(name).subscribe((event) => events.push(event));
  const calls = { decide: (r) => guard.decide(name, r), observe: (r) => guard.observe(name, r) };
  // While all the arms pay alike, savings grow and none wins.
  await play(calls, 1000, 3500, () => 55, 500);
  const { winner, baselineShare } = await guard.status(name);
  assert.ok(winner === null && baselineShare < 0.3, `the baseline has ${baselineShare}`);
  await play(calls, 3500, 4000, (arm) => arm === "control" ? 55 : 0, 500);
  await guard.close();
  assert.deepEqual(events.filter(({ type }) => type === "ArmDropped"), []);
});

Deno.test("a trend, late rewards, a pause and an added arm fool raw means, and not the guard", async () => {
  assert.deepEqual(await playHostileTrial(1), {
    intervalMissed: false,
    falseWinner: false,
    falseNoWorse: false,
    soundArmDropped: false,
    rawMeansWinner: true,
  });
});

Deno.test("an arm that wins on a known metric does not pass before the first report", async () => {
  const metrics = { cost: { better: "lower", perArm: { old: 2, new: 1 } }, quality: {} };
  const changes = { ...CALLER, reward: undefined, constraint: undefined, metrics, finish: "auto" };
  await using guard = await shop(changes);
  await guard.decide(units(0, 100, NEW));
  const { winner, verdict, state } = await guard.status();
  assert.deepEqual([winner, verdict, state], ["new", "wait", "running"]);
  await guard.observe({ unit: "u0", metrics: { quality: 1 } });
  assert.equal((await guard.status()).verdict, "pass");
});
