// Logs whose rows would prove what is not so.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate } from "../../../../mod.ts";
import { readArms } from "../../../../scenarios/define/data/arms/read.ts";
import { quiet, refuse } from "../../../../scenarios/support/files/context.ts";
import { Files } from "../../../../scenarios/support/files/files.ts";
import { randomStream } from "../../../../streams/runtime/random.ts";
import { testIn } from "../../../machine.ts";

const HEADER = "arm,reward,propensity";
const rows = (length, rowAt) => Array.from({ length }, (_, i) => rowAt(i));
const verdictsOf = ({ policies }) => policies.map(({ verdict }) => verdict);

function saved(dir, header, lines, name = "log.csv") {
  writeFileSync(join(dir, name), [header, ...lines].join("\n"));
  return join(dir, name);
}

function coins() {
  const random = randomStream(1, "test")(0);
  return (chance) => +(random.uniform() < chance);
}

testIn(
  "one arm's wrong propensities prove nothing of a policy whose weights even out",
  async (dir) => {
    // The file says 50/50 of a split that was 80/20. Uniform earns 0.4, and the log 0.64.
    const log = saved(
      dir,
      HEADER,
      rows(2000, (i) => i % 5 ? `old,${+(i % 25 > 5)},0.5` : "new,0,0.5"),
    );
    const [uniform] = (await evaluate(log, { policies: ["uniform"] })).policies;
    assert.deepEqual([uniform.meanWeight, uniform.verdict, uniform.atLeast], [1, "unproven", 0]);
    assert.match(uniform.gaps[0], /"old" was served 1.6 times as often/);
  },
);

testIn("a split that is even only in total is not taken for even", async (dir) => {
  const toss = coins();
  const lines = rows(3000, (i) => {
    const isNew = toss(i % 2 ? 0.8 : 0.2);
    return `${i % 2},${isNew ? "new" : "old"},${toss((i % 2 ? 0.8 : 0.1) * (isNew ? 0.7 : 1))}`;
  });
  const judged = (first) => evaluate(saved(dir, `${first},arm,reward`, lines), { split: "even" });
  assert.deepEqual(verdictsOf(await judged("unread")), ["safe", "unproven"]);
  assert.deepEqual(verdictsOf(await judged("segment")), ["unproven", "unproven"]);
});

testIn(
  "a learner refuses a log that is sorted, and an arm's verdict does not mind",
  async (dir) => {
    const toss = coins();
    const lines = rows(1500, (i) => [i % 3, "ab"[toss(0.5)]])
      .map(([segment, arm]) => [segment, arm, toss(arm === "a" ? 0.7 : 0.3), 0.5]);
    for (const [keys, by] of [[[1], "arm"], [[0], "segment"], [[0, 2], "reward"]]) {
      const keyOf = (line) => keys.map((at) => line[at]).join();
      const sorted = lines.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
      const log = saved(dir, `segment,${HEADER}`, sorted);
      await assert.rejects(evaluate(log, { policies: ["ucb"] }), new RegExp(`sorted by ${by}`));
      assert.deepEqual(verdictsOf(await evaluate(log)), ["safe", "unproven"]);
    }
  },
);

testIn("users who keep their arm over many rows are refused, and others are not", async (dir) => {
  const toss = coins();
  const logOf = (userAt, armAt) =>
    saved(
      dir,
      `User ID,${HEADER}`,
      rows(1000, (i) => `u${userAt(i)},${armAt(i)},${toss(0.5)},0.5`),
    );
  const rehearse = (file) => readArms({ file }, { ...quiet(Files.under(dir)), refuse });
  const sticky = logOf((i) => i % 50, (i) => "ab"[i % 2]);
  await assert.rejects(evaluate(sticky), /same User ID keep the same arm/);
  assert.throws(() => rehearse(sticky), /same User ID keep the same arm/);
  assert.equal((await evaluate(sticky, { accept: ["User ID"] })).rows, 1000);
  const afresh = [(i) => i % 50, () => "ab"[toss(0.5)]];
  const fewRepeats = [(i) => i % 970, (i) => "ab"[i % 2]];
  for (const [userAt, armAt] of [afresh, fewRepeats]) {
    assert.equal((await evaluate(logOf(userAt, armAt))).rows, 1000);
    assert.equal(rehearse(logOf(userAt, armAt)).arms.length, 2);
  }
});

testIn("a policy's arm that only looks like the log's is asked about", async (dir) => {
  const log = saved(dir, `${HEADER},pick`, rows(400, (i) => `${i % 2},${i % 2},0.5,1.0`));
  for (const policy of ["column:pick", saved(dir, "arm", ["1.0"], "policy.csv")]) {
    await assert.rejects(evaluate(log, { policies: [policy] }), /"1" and "1.0" may be two arms/);
    const [judged] = (await evaluate(log, { policies: [policy], lookalikes: "same" })).policies;
    assert.deepEqual([judged.estimate, judged.verdict], [1, "safe"]);
  }
});
