// What the guarantee comes to when windows, limits and definitions change under it.
import assert from "node:assert/strict";
import { randomStream } from "../../../streams/runtime/random.ts";
import { HOUR, play, scratch, SHOP, shop, testClock, units } from "./driving.ts";

const CALLER = { arms: ["old", "new"], learner: "caller" };
const NEW = { candidate: "new" };
const limited = (baselineAtMost) => ({ wrappers: [{ kind: "ramp", baselineAtMost }] });

/**
 * The baseline earns 0.2 at once, and 0.4 more just after its window. The other arm earns 0.3 at once.
 * Over a stretch of batches the guard is down for an hour in each, so the slow rewards count, and the
 * other arm is the worse. Gives the least slack in expected counted rewards, and the last status.
 */
async function playLengthened(changes, seed) {
  using place = scratch();
  const clock = testClock();
  const definition = { ...CALLER, constraint: { alpha: 0.1 }, tolerance: "none", ...changes };
  const open = () => shop(definition, { ...place.options, now: clock.now, seed });
  const luck = randomStream(seed, "rewards");
  let [guard, slack, least] = [await open(), 0, 0];
  for (let batch = 0; batch < 16; batch++) {
    const isLengthened = batch >= 4;
    const asked = units(200 * batch, 200 * (batch + 1), NEW);
    const answers = await guard.decide(asked);
    const paid = (rates) =>
      asked.filter((_, i) => luck(200 * batch + i).uniform() < rates[answers[i].arm])
        .map(({ unit }) => ({ unit, reward: 1 }));
    await guard.observe(paid({ old: 0.2, new: 0.3 }));
    if (isLengthened) await guard.guard.close();
    clock.pass(HOUR);
    if (isLengthened) {
      guard = await open();
      const statuses = await guard.observe(paid({ old: 0.6, new: 0 }));
      assert.ok(statuses.every(({ status }) => status === "recorded"));
      clock.pass(HOUR);
    }
    const baseline = isLengthened ? 0.6 : 0.2;
    for (const { arm, probability } of answers) {
      const chance = arm === "new" ? probability : 1 - probability;
      slack += chance * 0.3 + (1 - chance - 0.9) * baseline;
      least = Math.min(least, slack);
    }
  }
  const status = await guard.status();
  await guard.guard.close();
  return { least, status };
}

Deno.test("the floor holds on what is counted while windows lengthen", async () => {
  assert.ok((await playLengthened({ wrappers: [] }, 1)).least < 0);
  for (const seed of [1, 2]) {
    const { least, status } = await playLengthened(limited(0.6), seed);
    assert.deepEqual([least, status.guarantee], [0, "certified"]);
  }
});

Deno.test("a baselineAtMost that holds only within the usual window is refuted", async () => {
  const { status } = await playLengthened(limited(0.25), 1);
  assert.ok(status.assumptions.find(({ name }) => name === "baselineAtMost").refuted);
});

Deno.test("a limit that is raised stays among the assumptions, for the decisions made under it", async () => {
  const named = (baselineAtMost) => ({
    reward: undefined,
    constraint: undefined,
    metrics: { visits: {}, orders: { floor: { alpha: 0.1, allowance: 50, baselineAtMost } } },
  });
  for (const under of [limited, named]) {
    await using guard = await shop({ ...CALLER, ...under(0.001) });
    const statementUnder = async (limit) => {
      const definition = JSON.parse(JSON.stringify({ ...SHOP, ...CALLER, ...under(limit) }));
      await guard.guard.define("shop", definition);
      const { assumptions } = await guard.status();
      return assumptions.find(({ name }) => name.startsWith("baselineAtMost")).statement;
    };
    assert.doesNotMatch(await statementUnder(0.01), /Earlier/);
    // If the baseline earns 0.5 and this arm nothing, these break the floor, and none has settled.
    const answers = await guard.decide(units(0, 1000, NEW));
    assert.ok(50 + 0.5 * answers.filter(({ arm }) => arm === "old").length < 0.9 * 500);
    assert.match(await statementUnder(0.6), /above 0\.6 .* Earlier decisions assumed 0\.01\.$/);
    assert.match(await statementUnder(undefined), /Earlier decisions assumed 0\.01\.$/);
    assert.doesNotMatch(await statementUnder(0.005), /Earlier/);
  }
});

Deno.test("no change gives back the allowance, a refuted limit or a dropped arm", async () => {
  const first = { ...SHOP, ...CALLER, ...limited(0.2), tolerance: 0.1 };
  await using guard = await shop(first);
  await play(guard, 0, 400, (arm) => Number(arm === "old"), 200, NEW);
  const factsOf = ({ guarantee, slackAtLeast, arms }) => [guarantee, slackAtLeast, arms[1].verdict];
  const before = factsOf(await guard.status());
  assert.ok(before[0] === "none" && before[1] < 0 && before[2] === "dropped", `${before}`);
  for (
    const change of [
      limited(undefined),
      { arms: ["old", "other"] },
      { arms: ["new", "other", "old"] },
      { tolerance: "none", until: "no-worse", retain: "1d" },
      {},
    ]
  ) {
    await guard.guard.define("shop", JSON.parse(JSON.stringify({ ...first, ...change })));
    assert.deepEqual(factsOf(await guard.status()), before, JSON.stringify(change));
  }
});

Deno.test("a name that is deleted and defined again inherits no proof and no unit", async () => {
  using place = scratch();
  await using guard = await shop(CALLER, place.options);
  await play(guard, 0, 200, (arm) => Number(arm === "new"), 50, NEW);
  assert.equal((await guard.finish({ arm: "new" })).verdict, "pass");
  await guard.guard.remove("shop");
  await guard.guard.define("shop", { ...SHOP, ...CALLER });
  const expected = { verdict: "wait", winner: null, decisions: 0, slackAtLeast: 50 };
  assert.partialDeepStrictEqual(await guard.status(), expected);
  await assert.rejects(guard.observe({ unit: "u0", reward: 1 }), { kind: "unknown" });
});
