// Evaluating the guard's export, where reports were late, missing or left out.
import assert from "node:assert/strict";
import { join } from "node:path";
import { evaluate } from "../../../../mod.ts";
import { readArms } from "../../../../scenarios/define/data/arms/read.ts";
import { writeCsv } from "../../../../scenarios/inspect/explain/csv_file.ts";
import { decisionRows } from "../../../../scenarios/inspect/live/decision_csv.ts";
import { exportLog } from "../../../../scenarios/serve/export.ts";
import { createGuard } from "../../../../scenarios/serve/mod.ts";
import { quiet } from "../../../../scenarios/support/files/context.ts";
import { Files } from "../../../../scenarios/support/files/files.ts";
import { testIn } from "../../../machine.ts";
import { near } from "../../../support.ts";
import { HOUR, shopOf, testClock, units } from "../../serve/driving.ts";

/** An even test of "new" and "old", with a window of a minute. Gives its log and its CSV. */
async function exported(dir, changes, onTime, late = () => undefined, meanwhile?) {
  const [store, log, csv] = ["guard.db", "log.jsonl", "rows.csv"].map((name) => join(dir, name));
  const clock = testClock();
  const learner = { kind: "ab-test", episodes: 9999 };
  const shop = { arms: ["old", "new"], baseline: "old", learner, ...changes };
  await using guard = shopOf(
    await createGuard({ experiments: { shop } }, { seed: 1, store, now: clock.now }),
  );
  const answers = await guard.decide(units(0, 4000));
  const report = (reportOf) =>
    guard.observe(answers.flatMap(({ arm }, i) => {
      const one = reportOf(arm, i);
      return one ? { unit: `u${i}`, ...one } : [];
    }));
  await meanwhile?.(guard);
  await report(onTime);
  for (let step = 0; step < 90; step++) {
    clock.pass(HOUR / 3600);
    await guard.status();
  }
  if (answers.some(({ arm }, i) => late(arm, i))) await report(late);
  await exportLog(store, "shop", log);
  await writeCsv(csv, (sink) => decisionRows(log, sink));
  return [log, csv];
}

const PLAIN = { reward: { window: "1m" }, constraint: { alpha: 0.1, allowance: 5000 } };

async function verdictOnNew(log, options = {}) {
  const [one] = (await evaluate(log, { policies: ["new"], ...options })).policies;
  return one.unprovenOn ?? one.verdict;
}

testIn("an arm is not safe because the baseline's rewards came late", async (dir) => {
  // The baseline earns 1, of which half is late, and the new arm 0.6.
  const isLate = (arm, i) => arm === "old" && i % 4 < 2;
  const files = await exported(
    dir,
    PLAIN,
    (arm, i) => !isLate(arm, i) && { reward: arm === "old" ? 1 : 0.6 },
    (arm, i) => isLate(arm, i) && { reward: 1 },
  );
  for (const file of files) assert.equal(await verdictOnNew(file), "late or clipped rewards");
  const { arms } = readArms({ file: files[1] }, quiet(Files.under(dir)));
  near(arms.find(({ name }) => name === "old").mean, 1);
  near(arms.find(({ name }) => name === "new").mean, 0.6, 1e-9);
});

testIn("an outage of reports does not make a costlier arm safe", async (dir) => {
  const cost = {
    better: "lower",
    default: 1,
    window: "1m",
    floor: { alpha: 0.3, allowance: 5000 },
  };
  // Each arm is silent for three quarters of its units, and otherwise the new one costs four times.
  const files = await exported(
    dir,
    { metrics: { cost } },
    (arm, i) => i < 1000 && { metrics: { cost: arm === "old" ? 0.1 : 0.4 } },
  );
  for (const file of files) assert.equal(await verdictOnNew(file), "missing reports");
});

testIn("nor does an outage of a guardrail's reports", async (dir) => {
  const cost = { better: "lower", default: 1, window: "1m", tolerance: 0.3 };
  const orders = { window: "1m", floor: { alpha: 0.1, allowance: 5000 } };
  const files = await exported(dir, { metrics: { orders, cost } }, (arm, i) => ({
    metrics: { orders: 1, ...i < 1000 && { cost: arm === "old" ? 0.1 : 0.4 } },
  }));
  for (const file of files) {
    assert.equal(await verdictOnNew(file, { reward: "orders" }), "safe");
    assert.equal(await verdictOnNew(file), "cost");
  }
});

testIn("fallbacks on both arms leave each its weight, and its bound true", async (dir) => {
  const files = await exported(dir, PLAIN, (_, i) => ({ reward: 0.5, fallback: i % 10 < 4 }));
  for (const file of files) {
    const { rows, policies } = await evaluate(file);
    assert.equal(rows, 2400);
    for (const { meanWeight, atLeast, verdict } of policies) {
      // Its standard error is 0.02. With the baseline's fallbacks kept, they would be 1.25 and 0.75.
      near(meanWeight, 1, 0.07);
      assert.ok(atLeast > 0.4 && atLeast <= 0.5 && verdict === "safe");
    }
  }
});

testIn("a pause leaves out the baseline's units as it does any arm's", async (dir) => {
  const [log] = await exported(dir, PLAIN, () => ({ reward: 0.5 }), undefined, async (guard) => {
    await guard.pause();
    await guard.decide(units(0, 1600));
    await guard.resume();
  });
  const { rows, policies } = await evaluate(log);
  assert.equal(rows, 2400);
  for (const { meanWeight } of policies) near(meanWeight, 1, 0.07);
});
