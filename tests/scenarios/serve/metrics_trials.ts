import assert from "node:assert/strict";
import { createGuard } from "../../../scenarios/serve/mod.ts";
import { historyOf, HOUR, scratch, shopOf, testClock, units } from "./driving.ts";

const METRICS = {
  revenue: { range: [0, 100], window: "3d" },
  orders: { window: "1h", floor: { alpha: 0.1, allowance: 20 } },
  refunds: { better: "lower", default: 0, window: "14d", tolerance: 0.2 },
};

async function shop(changes = {}, options = {}) {
  const shop = { arms: ["old", "bad", "good"], baseline: "old", metrics: METRICS, ...changes };
  const config = { experiments: { shop } };
  return shopOf(await createGuard(config, { seed: 1, store: "memory", ...options }));
}

async function play(guard, from, to, metricsOf) {
  const answers = [];
  for (let first = from; first < to; first += 50) {
    const asked = units(first, first + 50);
    const decided = await guard.decide(asked);
    await guard.observe(asked.map(({ unit }, i) => ({
      unit,
      metrics: metricsOf(decided[i], first + i),
      final: true,
    })));
    answers.push(...decided);
  }
  return answers;
}

const settledOf = ({ metrics }) => metrics.map(({ settled }) => settled);

Deno.test("each metric settles by its own window", async () => {
  const clock = testClock();
  await using guard = await shop({}, { now: clock.now });
  await guard.decide(units(0, 200));
  await guard.observe({ unit: "u0", metrics: { orders: 1, revenue: 80 } });
  const seen = [];
  for (const hours of [0.5, 1, 72, 14 * 24]) {
    clock.pass(hours * HOUR);
    seen.push(settledOf(await guard.status()));
  }
  assert.deepEqual(seen, [[0, 0, 0], [0, 200, 0], [200, 200, 0], [200, 200, 200]]);
  const total = (name) => (all, { metrics }) => all + metrics[name].mean * metrics[name].settled;
  const { arms } = await guard.status();
  assert.deepEqual(
    ["revenue", "orders"].map((name) => Math.round(arms.reduce(total(name), 0))),
    [80, 1],
  );
});

Deno.test("final covers only the metrics of its call", async () => {
  await using guard = await shop({}, { now: testClock().now });
  await guard.decide({ unit: "u" });
  await guard.observe({ unit: "u", metrics: { refunds: 0 }, final: true });
  assert.deepEqual(settledOf(await guard.status()), [0, 0, 1]);
});

Deno.test("a wrong metric is named, and the others of its call are kept", async () => {
  await using guard = await shop({}, { now: testClock().now });
  await guard.decide({ unit: "u" });
  await assert.rejects(
    guard.observe({ unit: "u", metrics: { order: 1, revenue: 30 }, final: true }),
    /taken, but there is no metric "order"/,
  );
  const { arms } = await guard.status();
  assert.deepEqual(arms.map(({ mean }) => mean).filter(Boolean), [30]);
});

Deno.test("an arm that is best on the goal cannot take another metric under its floor", async () => {
  const rates = { old: 0.5, bad: 0, good: 0.5 };
  const values = ({ arm }, i) => ({
    revenue: arm === "bad" ? 90 : 10,
    orders: rates[arm] && i % 2,
    refunds: 0,
  });
  const slack = (answers) => answers.reduce((sum, { arm }) => sum + rates[arm] - 0.45, 20);
  const orders = { window: "1h", floor: { alpha: 0.1, allowance: 20 } };
  const [learner, clock] = ["ucb", testClock()];
  await using guarded = await shop({ learner, metrics: { ...METRICS, orders } }, {
    now: clock.now,
  });
  await using control = await shop({ learner, metrics: { ...METRICS, orders: {} } }, {
    now: clock.now,
  });
  assert.ok(slack(await play(control, 0, 3000, values)) < 0);
  assert.ok(slack(await play(guarded, 0, 3000, values)) >= 0);
  const { guarantee, heldBy, metrics } = await guarded.status();
  assert.deepEqual([guarantee, heldBy], ["certified", "orders"]);
  assert.ok(metrics[1].slackAtLeast >= 0);
});

Deno.test("an arm that is worse than a tolerance allows is dropped", async () => {
  await using guard = await shop({}, { now: testClock().now });
  await play(guard, 0, 3000, ({ arm }, i) => ({
    revenue: arm === "bad" ? 90 : 10,
    orders: 1,
    refunds: arm === "bad" || i % 10 === 0 ? 1 : 0,
  }));
  const { arms, winner } = await guard.status();
  assert.deepEqual(arms.map(({ verdict }) => verdict === "dropped"), [false, true, false]);
  assert.match(JSON.stringify(arms[1].whyDropped), /refunds/);
  assert.notEqual(winner, "bad");
});

Deno.test("a graded metric is asked for on its share, and a known one never", async () => {
  const metrics = {
    cost: { better: "lower", perArm: { old: 1, bad: 0.1, good: 0.5 } },
    quality: { graded: 0.2, floor: { alpha: 0.1 } },
  };
  await using guard = await shop({ metrics }, { now: testClock().now });
  const asked = units(0, 2000);
  const answers = await guard.decide(asked);
  const graded = asked.filter((_, i) => answers[i].grade.includes("quality"));
  assert.ok(Math.abs(graded.length - 400) < 60, `${graded.length}`);
  for (let first = 0; first < graded.length; first += 100) {
    const some = graded.slice(first, first + 100);
    await guard.observe(some.map((one) => ({ ...one, metrics: { quality: 1 }, final: true })));
  }
  const status = await guard.status();
  assert.deepEqual(settledOf(status), [2000, 2000]);
  assert.equal(
    status.arms.reduce((sum, arm) => sum + arm.metrics.quality.settled, 0),
    graded.length,
  );
  assert.equal(status.arms[0].metrics.cost.mean, 1);
});

Deno.test("a request may exclude any arm but the baseline", async () => {
  await using guard = await shop({}, { now: testClock().now });
  const free = await guard.decide(units(0, 200));
  const narrowed = await guard.decide(units(200, 400, { exclude: ["good"] }));
  assert.ok(free.some(({ arm }) => arm === "good"));
  assert.deepEqual(new Set(narrowed.map(({ arm }) => arm)), new Set(["old", "bad"]));
  await assert.rejects(guard.decide({ unit: "x", exclude: ["old"] }), /baseline/);
  await assert.rejects(guard.decide({ unit: "x", exclude: ["god"] }), /"god"/);
});

Deno.test("a restart changes nothing, with metrics at different places", async () => {
  const run = async (restarts) => {
    using tmp = scratch();
    const clock = testClock();
    const options = { ...tmp.options, now: clock.now };
    let guard = await shop({}, options);
    for (let first = 0; first < 600; first += 200) {
      const asked = units(first, first + 200);
      await guard.decide(asked);
      await guard.observe(asked.map(({ unit }, i) => ({ unit, metrics: { revenue: i % 7 } })));
      await guard.observe(asked.map(({ unit }) => ({ unit, metrics: { orders: 1 }, final: true })));
      if (!restarts) continue;
      await guard.guard.close();
      guard = await shop({}, options);
    }
    clock.pass(100 * HOUR);
    const { arms, metrics } = await guard.status();
    await guard.guard.close();
    const served = (await historyOf(tmp.store)).filter(({ type }) => type === "ArmServed");
    return { arms, metrics, served: served.map(({ action }) => action) };
  };
  const whole = await run(false);
  assert.deepEqual(settledOf(whole), [600, 600, 0]);
  assert.deepEqual(await run(true), whole);
});

for (
  const [changes, message] of [
    [{ goal: "profit" }, /goal.*revenue, orders, refunds/],
    [{ metrics: { errors: { better: "lower" } } }, /"errors" needs a default/],
    [{ metrics: { orders: { default: 1, floor: { alpha: 0.1 } } } }, /cannot be certified/],
    [{ metrics: { orders: { flor: { alpha: 0.1 } } } }, /flor/],
    [{ constraint: { alpha: 0.1 } }, /only delta/],
    [{ wrappers: ["lcbce"] }, /use ramp/],
    [{ metrics: { cost: { perArm: { old: 1 } } } }, /"bad"/],
  ]
) {
  Deno.test(`${JSON.stringify(changes)} is refused`, () => assert.rejects(shop(changes), message));
}

Deno.test("units that fell back bank none of their arm's known saving", async () => {
  const metrics = {
    quality: {},
    cost: { better: "lower", perArm: { old: 1, bad: 0, good: 0 }, floor: { alpha: 0.1 } },
  };
  const slackAfter = async (fallback) => {
    await using guard = await shop({ metrics }, { now: testClock().now });
    await guard.decide(units(0, 500));
    await guard.observe(units(0, 500, { metrics: { quality: 1 }, fallback }));
    return (await guard.status()).metrics[1].slackAtLeast;
  };
  // On the baseline alone the slack is 500·0.1. The arms that were drawn vary about their chances.
  assert.ok(Math.abs(await slackAfter(true) - 50) < 30);
  assert.ok(await slackAfter(false) > 150);
});

Deno.test("a fallback counts for a unit that is not graded, even once it has settled", async () => {
  const metrics = {
    quality: { graded: 0.1 },
    cost: { better: "lower", perArm: { old: 1, bad: 0, good: 0 }, floor: { alpha: 0.1 } },
  };
  await using guard = await shop({ metrics }, { now: testClock().now });
  const saved = (await guard.decide(units(0, 500))).filter(({ arm }) => arm !== "old").length;
  const slack = async () => (await guard.status()).metrics[1].slackAtLeast;
  const before = await slack();
  for (const _ of ["first", "retry"]) {
    await guard.observe(units(0, 500, { metrics: { quality: 1 }, fallback: true }));
    assert.ok(saved > 100 && Math.abs(before - saved - await slack()) < 1e-6);
  }
});

Deno.test("a known metric with an alpha of 0 lets a cheaper arm in, and a dearer one as far as that pays", async () => {
  const metrics = {
    quality: {},
    cost: { better: "lower", perArm: { old: 1, bad: 3, good: 0.5 }, floor: { alpha: 0 } },
  };
  await using guard = await shop({ metrics, learner: "caller" }, { now: testClock().now });
  const served = async (from, candidate) =>
    (await guard.decide(units(from, from + 200, { candidate })))
      .filter(({ arm }) => arm === candidate).length;
  assert.equal(await served(0, "bad"), 0);
  assert.ok(await served(200, "good") > 120);
  // 200·0.7·0.5 was saved, and each of these that is let in costs 0.7·2.
  assert.ok(Math.abs(await served(400, "bad") - 35) < 12);
  assert.ok(Math.abs((await guard.status()).metrics[1].slackAtLeast) < 1.5);
});

Deno.test("a caller may rule out a name that has yet to be a candidate", async () => {
  await using guard = await shop({ arms: undefined, learner: "caller" }, { now: testClock().now });
  const answers = await guard.decide([
    ...units(0, 50, { candidate: "new", exclude: ["new"] }),
    ...units(50, 100, { candidate: "other", exclude: ["new", "unseen"] }),
  ]);
  assert.deepEqual(new Set(answers.map(({ arm }) => arm)), new Set(["old", "other"]));
});

Deno.test("a name is ruled out though the same array has only just brought it", async () => {
  const metrics = { orders: { floor: { alpha: 0.1, allowance: 5000 } } };
  await using guard = await shop({ arms: undefined, learner: "caller", metrics });
  const asked = units(0, 20, { candidate: "new" });
  const answers = await guard.decide([
    ...asked,
    ...asked.map((one) => ({ ...one, exclude: ["new"] })),
  ]);
  assert.ok(answers.slice(0, 20).some(({ arm }) => arm === "new"));
  assert.ok(answers.slice(20).every(({ arm }) => arm === "old"));
});

Deno.test("a goal with no floor may be negative", async () => {
  for (const better of ["higher", "lower"]) {
    using place = scratch();
    const metrics = { profit: { range: [-50, 20], better, default: 0 } };
    await using guard = await shop({ metrics }, place.options);
    await play(guard, 0, 300, (_, i) => ({ profit: i % 2 ? -50 : 20 }));
    const { settled, fault, gain } = await guard.status();
    assert.deepEqual([settled, fault], [300, null]);
    assert.ok(gain.low < 0 && gain.high > 0);
  }
});
