import assert from "node:assert/strict";
import { join } from "node:path";
import { loadGuardFile } from "../../../scenarios/define/experiment/file.ts";
import { rehearse } from "../../../scenarios/simulate/rehearsal.ts";
import { quiet } from "../../../scenarios/support/files/context.ts";
import { Files } from "../../../scenarios/support/files/files.ts";
import { fixedTestOf } from "../../../scenarios/sweep/planning/fixed_design.ts";
import { forecast } from "../../../scenarios/sweep/planning/forecast.ts";
import { guardFileOf } from "../../../scenarios/sweep/planning/guard_file.ts";
import { questionOf } from "../../../scenarios/sweep/planning/question.ts";
import { momentsOf, ordersOf, timesMean } from "../../../scenarios/sweep/planning/rewards.ts";
import { compression, daysTo, playWorld } from "../../../scenarios/sweep/planning/world.ts";
import { ROOT, testIn } from "../../machine.ts";
import { near } from "../../support.ts";

const DAY = 86_400_000;
const SHOP = { rate: 0.03, lift: 0.1, perDay: 20_000, arms: [..."abcd"], window: 3 * DAY };
const TOTALS = join(ROOT, "examples/data/ab-test/totals.csv");
const ask = (given) => questionOf({ days: 365, ...given }, quiet(Files.under(".")));

Deno.test("a fixed test has the textbook's sample size", async () => {
  // (2.39398 + 0.84162)² × (0.03 × 0.97 + 0.033 × 0.967) / 0.003² = 70,970.
  const { perArm, days } = fixedTestOf(await ask(SHOP));
  near(perArm, 70_970, 2);
  near(days, 4 * 70_970 / 20_000 + 3, 1e-3);
});

Deno.test("a run with no winner counts as the longest wait, however soon it ended", () => {
  const won = (days) => ({ ending: "winner", days });
  const runs = [won(9), { ending: "all-dropped", days: 1 }, won(3), { ending: "limit" }, won(5)];
  assert.deepEqual([0.5, 0.8].map((share) => daysTo("winner", runs, share)), [9, null]);
});

Deno.test("orders have the mean and the deviation that were given", () => {
  const { mean, variance } = momentsOf(ordersOf(1, 80, 60, 1e6).rewards);
  near(mean, 80, 0.01);
  near(Math.sqrt(variance), 60, 0.05);
  near(momentsOf(ordersOf(0.03, 80, 60).rewards).mean, 2.4, 0.01);
});

Deno.test("an arm has its lift even where every visitor brings a reward", () => {
  assert.deepEqual(timesMean([[2, 1]], 1.5, 6), [[2, 0.75], [6, 0.25]]);
});

Deno.test("a compressed decision tells as much as the visitors that it stands for", () => {
  const odds = (rate) => rate / (1 - rate);
  const { boost, visitors } = compression([[1, 0.001]], 20, 1);
  near(visitors, 20);
  near(odds(0.001 * boost), 20 * odds(0.001));
  near(compression([[1, 0.001]], 1e6, 2).boost, 125);
  assert.deepEqual(compression([[1, 0.5]], 20, 1), { boost: 1, visitors: 1 });
});

Deno.test("huge traffic keeps within the budget, and the window's rest is added", async () => {
  const question = await ask({ ...SHOP, rate: 0.5, perDay: 1e9 });
  const asked = [];
  const world = { question, factors: [0.5, 0.5, 0.5], budget: 1500, wanted: 15 };
  const { runs, skippedDays } = await playWorld(world, { seed: 1, runs: 40 }, (rehearsal) => {
    asked.push([rehearsal.seed, rehearsal.delay, rehearsal.episodes]);
    return { episodes: 300, ending: "limit", gain: -5, leastGain: -5, blindGain: -1 };
  });
  assert.deepEqual(asked, [1, 2, 3, 4, 5].map((seed) => [seed, 100, 300]));
  near(skippedDays, 3 - 1e-7);
  near(runs[0].loss, 5 + (3e9 - 100) / 100, 1e-3);
  assert.equal(question.experiment.maxPending, 6e9);
});

const SMALL = { rate: 0.3, lift: 1, perDay: 100, window: DAY, days: 30 };

Deno.test("a plan finds the better arm, and loses less than the floor allows", async () => {
  const { daysToWinner: { median, p80 }, worlds: { better, equal, worse }, ...rest } =
    await forecast(await ask(SMALL), { seed: 1, runs: 3, jobs: 1 });
  assert.ok(1 < median && median <= p80 && p80 < 30);
  assert.deepEqual([better.winners, equal.falseWinners, equal.gain], [3, 0, 0]);
  assert.ok(better.gain > 0);
  assert.ok(worse.worstLoss > 0 && worse.worstLoss <= 0.1 * 0.3 * 100 * 30);
  assert.deepEqual([worse.brokenFloors, rest.reasons], [0, []]);
  assert.ok(rest.changes[0].median < median);
});

testIn("a guard's file with no wrapper breaks its floor, and the plan says so", async (dir) => {
  const file = join(dir, "guard.yaml");
  const experiment = "{ arms: [a, b], baseline: a, constraint: { alpha: 0.1 }, wrappers: [] }";
  Deno.writeTextFileSync(file, `experiments: { bare: ${experiment} }`);
  const question = await ask({ ...SMALL, days: 3, file });
  const { worlds, reasons } = await forecast(question, { seed: 1, runs: 2, jobs: 1 });
  assert.equal(worlds.worse.brokenFloors, 2);
  assert.ok(reasons.length > 0);
});

testIn("the guard loads the very experiment that was rehearsed", async (dir) => {
  const [first, second] = [join(dir, "1.yaml"), join(dir, "2.yaml")];
  const arms = "{ '007': { price: [1, 2] }, 'no': 9.5 }";
  Deno.writeTextFileSync(
    first,
    `experiments: { 2024: { arms: ${arms}, baseline: '007', constraint: { alpha: 0.2 } } }`,
  );
  for (
    const [given, atMost] of [
      [SHOP, 0.05],
      [{ ...SHOP, arms: ["007", "true", "a: b"], orderMean: 80, orderDeviation: 60 }, 4],
      [{ ...SHOP, arms: undefined, file: first }, 0.05],
      [{
        perDay: 500,
        file: TOTALS,
        set: {
          columns: { arm: "variant", trials: "visitors", successes: "signups" },
          where: { experiment: "spring" },
        },
      }, 0.096],
    ]
  ) {
    const question = await ask(given);
    Deno.writeTextFileSync(second, guardFileOf(question, dir));
    assert.deepEqual([...loadGuardFile(second).experiments], [[
      question.name,
      question.experiment,
    ]]);
    assert.deepEqual(question.experiment.wrappers, [{ kind: "ramp", baselineAtMost: atMost }]);
  }
});

Deno.test("a question that cannot be planned gets its cause", async () => {
  for (
    const [change, message] of [
      [{ rate: undefined }, /give --rate/],
      [{ lift: undefined }, /give --lift/],
      [{ rate: 0.95 }, /more than the greatest reward/],
      [{ orderMean: 80 }, /both --order-mean and --order-deviation/],
      [{ baselineAtMost: 0.02 }, /under the baseline's mean/],
      [{ baseline: "e" }, /"e" is not an arm/],
      [{ file: TOTALS, rate: undefined }, /no column "arm"[^]*with --set/],
      [{ days: 2 }, /no reward settles within 2 days/],
      [{ file: TOTALS }, /gives the rates; drop --rate/],
    ]
  ) await assert.rejects(ask({ ...SHOP, ...change }), message);
});

testIn("a plan with metrics rehearses each by its own window, and writes them", async (dir) => {
  const file = join(ROOT, "examples/shop/guard.yaml");
  const given = { file, perDay: 100, rate: 0.3, lift: 1, orderMean: 50, orderDeviation: 0 };
  await assert.rejects(ask(given), /--metric orders=/);
  await assert.rejects(ask({ ...given, metric: new Map([["order", 0.3]]) }), /no metric "order"/);
  const question = await ask({ ...given, metric: new Map([["orders", 0.3], ["refunds", 0.5]]) });
  const delays = [];
  const world = { question, factors: [2, 1], budget: 200_000, wanted: 1 };
  const { runs } = await playWorld(world, { seed: 1, runs: 1 }, (rehearsal) => {
    delays.push(...Object.values(rehearsal.agent.metrics).map(({ feedback }) => feedback.delay));
    return rehearse(rehearsal);
  });
  assert.deepEqual(delays, [300, 4, 1400]);
  assert.deepEqual([runs[0].ending, runs[0].brokeFloor, runs[0].reasons], ["winner", false, []]);
  assert.ok(runs[0].days > 14);
  Deno.writeTextFileSync(join(dir, "guard.yaml"), guardFileOf(question, dir));
  const { metrics } = loadGuardFile(join(dir, "guard.yaml")).experiments.get("checkout");
  assert.deepEqual(metrics, question.experiment.metrics);
});

testIn("where lower is better, a plan's better arm is the lower one", async (dir) => {
  const file = join(dir, "guard.yaml");
  const errors = { better: "lower", default: 0, window: "1m", tolerance: 0.2 };
  const experiment = { arms: ["old", "new"], baseline: "old", metrics: { errors } };
  Deno.writeTextFileSync(file, JSON.stringify({ experiments: { experiment } }));
  await assert.rejects(ask({ file, rate: 0.4, lift: 1.5 }), /less than 0/);
  const question = await ask({ file, perDay: 1000, rate: 0.4, lift: 0.5 });
  // (1.95996 + 0.84162)² × (0.24 + 0.16) / 0.2²
  assert.equal(fixedTestOf(question).perArm, 79);
  const played = async (factor) => {
    const world = { question, factors: [factor], budget: 50_000, wanted: 1 };
    const { runs: [{ ending, gain }] } = await playWorld(world, { seed: 1, runs: 1 }, rehearse);
    return [ending === "winner", Math.sign(gain)];
  };
  assert.deepEqual([await played(0.5), await played(2)], [[true, 1], [false, -1]]);
});

testIn("a limit from a past test allows for its noise, and for its best day", async (dir) => {
  const limitOf = async (rows) => {
    const file = join(dir, "past.csv");
    Deno.writeTextFileSync(file, ["date,arm,trials,successes", ...rows].join("\n"));
    return (await ask({ file, perDay: 500, lift: 0.1 })).experiment.wrappers[0].baselineAtMost;
  };
  // Wilson's interval for 3 of 200 ends at 0.04317.
  assert.equal(await limitOf(["2026-03-01,control,200,3", "2026-03-01,new,200,7"]), 0.072);
  const days = [100, 104, 96, 400, 99, 101, 103, 97].flatMap((won, day) =>
    ["control", "new"].map((arm, i) => `2026-03-0${day + 1},${arm},1000,${won + i}`)
  );
  assert.ok(await limitOf(days) > 0.4);
});

async function askOfGuard(dir, changes, given = {}, top = {}) {
  const file = join(dir, "guard.yaml");
  const constraint = changes.metrics ? {} : { alpha: 0.1 };
  const experiment = { arms: ["a", "b"], baseline: "a", constraint, ...changes };
  Deno.writeTextFileSync(file, JSON.stringify({ ...top, experiments: { experiment } }));
  return await ask({ ...SMALL, window: undefined, days: 3, file, ...given });
}

testIn("a plan promises no floor that the guard would not", async (dir) => {
  const silent = await askOfGuard(dir, { reward: { default: 1 } });
  const { reasons } = await forecast(silent, { seed: 1, runs: 1, jobs: 1 });
  assert.match(reasons[0], /a unit with no report earns 1/);
  const understated = { wrappers: ["lcbce"], baselineValue: 0.2 };
  await assert.rejects(askOfGuard(dir, understated), /baselineValue is 0.2.* 0.3/);
  await assert.rejects(askOfGuard(dir, {}, { baselineAtMost: 50 }), /no reward is over 1/);
});

testIn("a written file keeps its history and its retention, in any folder", async (dir) => {
  const question = await askOfGuard(dir, { history: "past.csv" }, {}, { retain: "30d" });
  const text = guardFileOf(question, join(dir, "elsewhere"));
  assert.match(text, /file: \.\.[\\/]past.csv/);
  assert.match(text, /retain: 30d/);
});

testIn("a plan allows for a goal that is graded, or too high to get much worse", async (dir) => {
  const errors = { better: "lower", default: 0, window: "1m", tolerance: 0.2 };
  const given = { rate: 0.8, lift: 0.5 };
  const graded = await askOfGuard(dir, { metrics: { errors: { ...errors, graded: 0.1 } } }, given);
  // (1.95996 + 0.84162)² × (0.16 + 0.24) / 0.4² / 0.1
  assert.equal(fixedTestOf(graded).perArm, 197);
  const whole = await askOfGuard(dir, { metrics: { errors } }, given);
  const { fixedTest } = await forecast(whole, { seed: 1, runs: 1, jobs: 1 });
  near(fixedTest.worstLoss, 20 * 0.2);
});

Deno.test("a compressed rehearsal ends an ab-test after as many visitors", async () => {
  const question = await ask({ ...SHOP, rate: 0.001 });
  question.experiment.learner = { kind: "ab-test", episodes: 100_000 };
  let episodes;
  const world = { question, factors: [1, 1, 1], budget: 1e6, wanted: 20 };
  const { visitorsPerDecision } = await playWorld(world, { seed: 1, runs: 1 }, ({ agent }) => {
    episodes = agent.learner.episodes;
    return { episodes: 1, ending: "limit", gain: 0, leastGain: 0, blindGain: 0 };
  });
  assert.ok(visitorsPerDecision > 10);
  near(episodes * visitorsPerDecision, 100_000, visitorsPerDecision);
});
