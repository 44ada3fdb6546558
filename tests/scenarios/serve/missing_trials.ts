// Reports that never come must prove nothing. Each test has a twin in which they do come.
import assert from "node:assert/strict";
import { verify } from "../../../mod.ts";
import { exportLog } from "../../../scenarios/serve/export.ts";
import { gainAnswer } from "../../../scenarios/serve/page/answers.ts";
import { outcomeOf } from "../../../scenarios/serve/page/outcome.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { HOUR, scratch, shop, testClock, units } from "./driving.ts";

const CANARY = {
  arms: ["old", "new"],
  learner: "caller",
  until: "no-worse",
  constraint: { alpha: 0.1, allowance: 5000 },
};
const BATCH = 200;

function countingErrors(more) {
  const errors = { better: "lower", default: 0, window: "1h", ...more };
  return { reward: undefined, constraint: undefined, metrics: { errors } };
}

/**
 * Gives the status after each batch has settled, with how many units `new` has had by then.
 * `reportOf(arm, batch, luck)` gives what is reported of a unit, if anything.
 */
async function statusesOf(changes, batches, reportOf, options = {}) {
  const clock = testClock();
  await using guard = await shop({ ...CANARY, ...changes }, { now: clock.now, ...options });
  const [luck, statuses] = [randomStream(1, "reports"), []];
  for (let batch = 0; batch < batches; batch++) {
    const asked = units(batch * BATCH, (batch + 1) * BATCH, { candidate: "new" });
    const answers = await guard.decide(asked);
    await guard.observe(asked.flatMap(({ unit }, i) => {
      const report = reportOf(answers[i].arm, batch, luck(batch * BATCH + i).uniform());
      return report ? { unit, ...report } : [];
    }));
    clock.pass(HOUR);
    statuses.push(await guard.status());
  }
  return statuses;
}

const passes = (statuses) => statuses.some(({ verdict }) => verdict === "pass");

Deno.test("an outage proves no arm no worse, whatever silence is worth", async () => {
  for (
    const [changes, good] of [
      [{ reward: { window: "1h", default: 1 } }, { reward: 1 }],
      [{ reward: { window: "1h", range: [1, 5] } }, { reward: 5 }],
      [countingErrors({ range: [100, 500], default: 100, tolerance: 0.2 }), {
        metrics: { errors: 100 },
      }],
    ]
  ) {
    assert.ok(passes(await statusesOf(changes, 4, () => good)), JSON.stringify(changes));
    // Now and then one report gets through.
    const statuses = await statusesOf(changes, 12, (_arm, _batch, luck) => luck < 0.005 && good);
    assert.ok(statuses.at(-1).lastRewardAt !== null);
    assert.ok(statuses.every(({ winner }) => winner === null), JSON.stringify(changes));
  }
});

Deno.test("a gate that only hears of failures is told to report successes", async () => {
  const failures = (_arm, _batch, luck) => luck < 0.01 && { reward: 0 };
  const [status] = await statusesOf({ reward: { window: "1h", default: 1 } }, 1, failures);
  assert.match(status.whyVerdict, /report every unit/);
});

Deno.test("a pass is held back while a metric's reports have stopped, though others go on", async () => {
  const changes = countingErrors({ floor: { alpha: 0.5, allowance: 5000 } });
  changes.metrics.orders = { window: "1h" };
  const statuses = await statusesOf(changes, 12, (_arm, batch, luck) => ({
    metrics: { orders: 1, ...batch !== 10 && luck < 0.4 && { errors: 1 } },
  }));
  assert.deepEqual(statuses.slice(-3).map(({ verdict }) => verdict), ["pass", "wait", "pass"]);
  assert.match(statuses[10].whyVerdict, /reports of errors have stopped/);
  const labels = statuses.slice(-3).map(({ guarantee }) => guarantee);
  assert.deepEqual(labels, ["certified", "none", "certified"]);
});

Deno.test("the page says when rewards have stopped before there is a winner", async () => {
  const half = (_arm, batch, luck) => batch < 2 && { reward: Number(luck < 0.5) };
  const statuses = await statusesOf({ until: "better" }, 4, half);
  const [before, after] = [statuses[1], statuses[3]].map((status) => outcomeOf(status).verdict);
  assert.deepEqual([before, after], ["No winner yet", "Check the rewards first"]);
});

Deno.test("a few lost reports in a row hold back no pass", async () => {
  let count = 0;
  const reporting = () => ++count <= 4 * BATCH - 20 && { reward: 1 };
  const status = (await statusesOf({}, 4, reporting)).at(-1);
  assert.deepEqual([status.verdict, status.missingReports], ["pass", null]);
});

Deno.test("an arm that crashes without a report neither passes nor stays certified", async () => {
  const changes = countingErrors({ floor: { alpha: 0.5, allowance: 5000 } });
  const reporting = (isLost) => (arm, _batch, luck) =>
    !isLost(arm, luck) && { metrics: { errors: Number(luck < 0.3) } };
  const crashing = await statusesOf(changes, 10, reporting((arm, u) => arm === "new" && u < 0.6));
  // It fails twice as often as the baseline, and by the count never.
  assert.equal(crashing.at(-1).arms[1].verdict, "better");
  assert.ok(!passes(crashing));
  assert.equal(crashing.at(-1).guarantee, "none");
  assert.match(crashing.at(-1).whyVerdict, /"new" has no report of errors far more often/);
  assert.match(outcomeOf(crashing.at(-1)).details.join(), /^"new" has no report of errors/);
  assert.equal(gainAnswer(crashing.at(-1)).verdict, "Not clear yet");
  const lossy = await statusesOf(changes, 10, reporting((_, luck) => luck > 0.9));
  assert.ok(lossy.every(({ guarantee }) => guarantee === "certified"));
  assert.equal(lossy.at(-1).verdict, "pass");
});

Deno.test("a pause does not hide the sign that reports are missing", async () => {
  const clock = testClock();
  await using guard = await shop(CANARY, { now: clock.now });
  const asked = units(0, 1000, { candidate: "new" });
  const answers = await guard.decide(asked);
  await guard.observe(asked.map(({ unit }, i) => (
    { unit, reward: 1, fallback: answers[i].arm === "new" && i % 2 === 0 }
  )));
  clock.pass(HOUR);
  const status = await guard.pause();
  assert.match(status.missingReports, /^"new" falls back/);
  assert.equal(outcomeOf(status).verdict, "Check the rewards first");
});

Deno.test("where only errors are reported, an arm that has none passes", async () => {
  const changes = countingErrors({ floor: { alpha: 0.5, allowance: 5000 } });
  // Most visitors may bounce.
  for (const rate of [0.3, 0.7]) {
    const errors = (arm, _, luck) => arm === "old" && luck < rate && { metrics: { errors: 1 } };
    const status = (await statusesOf(changes, 5, errors)).at(-1);
    assert.deepEqual([status.verdict, status.guarantee], ["pass", "certified"]);
  }
});

Deno.test("errors that end because their arm was dropped are no outage", async () => {
  const errors = (arm, batch, luck) =>
    luck < (arm === "new" ? 0.8 : batch === 0 ? 0.02 : 0) && { metrics: { errors: 1 } };
  const changes = countingErrors({ floor: { alpha: 0.5, allowance: 5000 }, tolerance: 0.5 });
  const status = (await statusesOf(changes, 4, errors)).at(-1);
  assert.deepEqual([status.arms[1].verdict, status.guarantee], ["dropped", "certified"]);
});

Deno.test("an arm whose failures are reported as fallbacks does not pass", async () => {
  const named = { ...countingErrors(), metrics: { reward: { window: "1h", tolerance: 0.1 } } };
  for (const changes of [{}, named]) {
    using place = scratch();
    const falling = (fallsBack) => (arm, _batch, luck) => ({
      metrics: { reward: 1 },
      fallback: fallsBack(arm) && luck < 0.3,
    });
    const alone = await statusesOf(changes, 4, falling((arm) => arm === "new"), place.options);
    assert.equal(alone.at(-1).arms[1].verdict, "no-worse");
    assert.ok(!passes(alone));
    assert.match(alone.at(-1).whyVerdict, /"new" falls back far more often/);
    assert.match(outcomeOf(alone.at(-1)).details.join(), /^"new" falls back/);
    await exportLog(place.store, "shop", `${place.folder}/log.jsonl`);
    assert.equal((await verify(`${place.folder}/log.jsonl`)).verdict, "verified");
    assert.ok(passes(await statusesOf(changes, 4, falling(() => true))));
  }
});

Deno.test("an outage banks no savings where the least reward is above 0", async () => {
  using place = scratch();
  const stars = { reward: { window: "1h", range: [1, 5] }, constraint: { alpha: 0.1 } };
  // The baseline earns 5 and the other arm 1, so the floor allows that an eighth of the units.
  const shareOf = (statuses) => statuses.at(-1).arms[1].decisions / (statuses.length * BATCH);
  const outage = await statusesOf(stars, 15, () => false, place.options);
  assert.equal(outage.at(-1).guarantee, "certified");
  assert.ok(shareOf(outage) < 1 / 8, `${shareOf(outage)}`);
  await exportLog(place.store, "shop", `${place.folder}/log.jsonl`);
  assert.equal((await verify(`${place.folder}/log.jsonl`)).verdict, "verified");
  // The control counts the same values as earned.
  assert.ok(shareOf(await statusesOf(stars, 15, () => ({ reward: 1 }))) > 1 / 8);
});
