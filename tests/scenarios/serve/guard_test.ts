import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { lastValueFrom, toArray } from "rxjs";
import * as belay from "../../../mod.ts";
import { createGuard } from "../../../scenarios/serve/mod.ts";
import { settledAfter } from "../../../streams/events/header.ts";
import { control } from "../../../streams/wrappers/control.ts";
import { record } from "../../support.ts";
import { historyOf, HOUR, pays, play, scratch, SHOP, shop, testClock, units } from "./driving.ts";

const pick = (object, ...keys) => keys.map((key) => object[key]);
const refused = (call, kind, message) =>
  assert.rejects(call, { name: "GuardError", kind, message });

const AGENTS = [
  [{ learner: "thompson", wrappers: ["ramp"] }, belay.thompson(), belay.ramp()],
  [{ learner: "thompson", wrappers: ["ratchet"] }, belay.thompson(), belay.ratchet()],
  [{ learner: { kind: "ab-test", episodes: 500 } }, belay.abTest({ episodes: 500 }), belay.ramp()],
  [
    { learner: "ucb", wrappers: [{ kind: "lcbce", bound: "returns" }] },
    belay.ucb(),
    belay.lcbce({ bound: belay.returnsBound() }),
  ],
];

for (const [agent, learner, wrapper] of AGENTS) {
  Deno.test(`the guard makes the simulator's decisions: ${JSON.stringify(agent)}`, async () => {
    for (const feedback of [{ batch: 1, delay: 0 }, { batch: 50, delay: 900 }]) {
      const constraint = { alpha: 0.2, allowance: 10 };
      const { of } = await record({
        environment: belay.bandit({ means: [0.5, 0.1, 0.9] }),
        baseline: belay.deterministic([[0]]),
        ...{ constraint, feedback, wrappers: [wrapper], episodes: 2500, seed: 7 },
        learner: { ...learner, create: (setting) => learner.create({ ...setting, delta: 0.05 }) },
        // The guard adds a control group to any wrapper but ramp. Here that takes half of δ.
        ...agent.wrappers && agent.wrappers[0] !== "ramp" &&
          { wrappers: [wrapper, control()], constraint: { ...constraint, delta: 0.1 } },
      });
      const outcomes = of("EpisodeCompleted");
      await using guard = await shop({ ...agent, constraint, baselineValue: 0.5 }, { seed: 7 });
      const arms = [];
      for (let episode = 1, told = 0; episode <= outcomes.length; episode++) {
        arms.push((await guard.decide({ unit: episode })).arm);
        const due = outcomes.slice(told, told = settledAfter(episode, feedback)).reverse();
        await guard.observe(
          due.map(({ episode, rewards }) => ({ unit: episode, reward: rewards[0], final: true })),
        );
      }
      assert.deepEqual(arms, outcomes.map(({ actions }) => SHOP.arms[actions[0]]));
      assert.equal(new Set(arms).size, 3);
    }
  });
}

Deno.test("a unit is decided once, in one array, at once, and long after it has settled", async () => {
  await using guard = await shop();
  const [[a, b], c] = await Promise.all([
    guard.decide([{ unit: 7 }, { unit: "7" }]),
    guard.decide({ unit: "7" }),
  ]);
  assert.deepEqual([b, c, a.decision], [a, a, 1]);
  const first = await play(guard, 0, 6000, pays, 1000);
  assert.deepEqual(await guard.decide(units(0, 6000)), first);
  assert.equal((await guard.status()).decisions, 6001);
});

Deno.test("an answer has the arm's value, and its chance given the proposal", async () => {
  const arms = { old: { steps: 3 }, bad: null };
  const learner = { kind: "ab-test", episodes: 100 };
  await using guard = await shop({ arms, learner, constraint: { alpha: 0.5 } });
  const answers = await guard.decide(units(0, 40));
  const [old, bad] = ["old", "bad"].map((name) => answers.find(({ arm }) => arm === name));
  assert.deepEqual(pick(old, "value", "probability"), [{ steps: 3 }, 0.75]);
  assert.deepEqual(pick(bad, "value", "probability"), [null, 0.25]);
  old.value.steps = 4;
  assert.deepEqual((await guard.decide({ unit: `u${old.decision - 1}` })).value, { steps: 3 });
});

Deno.test("a reward replaces the last, and decisions settle in order or when windows close", async () => {
  const { now, pass } = testClock();
  const reward = { range: [0, 10], window: "1h", default: 1, clip: true };
  await using guard = await shop({ arms: ["old"], reward }, { now });
  await guard.decide(units(0, 3));
  await guard.observe({ unit: "u0", reward: 9 });
  await guard.observe({ unit: "u0", reward: 4 });
  await guard.observe({ unit: "u1", reward: 25, final: true });
  pass(HOUR - 1);
  assert.deepEqual(pick(await guard.status(), "settled", "pending"), [0, 3]);
  pass(1);
  assert.deepEqual(await guard.observe({ unit: "u2", reward: 7 }), { status: "late" });
  pass(2000);
  const status = await guard.status();
  assert.deepEqual(pick(status, "settled", "pending", "late", "lastRewardAge"), [3, 0, 1, 2]);
  assert.deepEqual(pick(status.arms[0], "mean", "defaults", "defaultShare"), [5, 1, 1 / 3]);
});

Deno.test("a clock that jumps back settles nothing twice, and closes no window early", async () => {
  const { now, pass } = testClock();
  await using guard = await shop({}, { now });
  await guard.decide(units(0, 2));
  pass(HOUR);
  assert.equal((await guard.status()).settled, 2);
  pass(-5 * HOUR);
  await guard.decide({ unit: "later" });
  pass(5 * HOUR);
  assert.deepEqual(pick(await guard.status(), "settled", "pending"), [2, 1]);
});

Deno.test("a leap of the system's clock, either way, neither closes nor stretches a window", async () => {
  const [{ now, pass }, real] = [testClock(), Date.now];
  Date.now = now;
  try {
    await using guard = await shop({ reward: { window: "4s" } });
    await guard.decide({ unit: "a" });
    const settled = [];
    for (const step of [1000, 24 * HOUR, 1000, -100 * HOUR, 1999, 1]) {
      pass(step);
      settled.push((await guard.status()).settled);
    }
    assert.deepEqual(settled, [0, 0, 0, 0, 0, 1]);
  } finally {
    Date.now = real;
  }
});

Deno.test("more decisions fall due than a turn settles, and all are settled before a reward", async () => {
  const { now, pass } = testClock();
  await using guard = await shop({}, { now });
  for (let i = 0; i < 45_000; i += 5000) await guard.decide(units(i, i + 5000));
  pass(HOUR);
  const [observed, decided] = await Promise.all([
    guard.observe({ unit: "u44999", reward: 1 }),
    guard.decide({ unit: "new" }),
  ]);
  assert.deepEqual([observed.status, decided.decision], ["late", 45_001]);
});

Deno.test("at the limit on pending decisions, a new unit gets the baseline unrecorded", async () => {
  await using guard = await shop({ maxPending: 2 });
  const [, , third] = await guard.decide(units(0, 3));
  assert.deepEqual(third, { arm: "old", value: "old", probability: 1, decision: null });
  await refused(guard.observe({ unit: "u2", reward: 1 }), "unknown", /the unit "u2"/);
  const status = await guard.status();
  assert.deepEqual(pick(status, "unrecorded", "baselineShare", "shareCause"), [1, 1, "full"]);
  const observed = await guard.observe(units(0, 3, { reward: 1, final: true }));
  assert.deepEqual(observed.map(({ status }) => status), ["recorded", "recorded", "unknown"]);
  assert.equal((await guard.decide({ unit: "u2" })).decision, 3);
});

Deno.test("a pause gives everyone the baseline, and spoils what is pending on other arms", async () => {
  using place = scratch();
  await using guard = await shop({}, { store: place.store });
  const before = await guard.decide(units(0, 20));
  assert.equal((await guard.pause()).state, "paused");
  const during = await guard.decide(units(0, 21));
  assert.deepEqual(new Set(during.map(({ arm }) => arm)), new Set(["old"]));
  assert.deepEqual([during[0].decision, during[20].decision], [1, null]);
  await guard.resume();
  const after = await guard.decide(units(0, 60));
  assert.deepEqual(after.slice(0, 20), before);
  await guard.observe(units(20, 40, { reward: 0, fallback: true }));
  await guard.observe(units(0, 60, { reward: 1, final: true }));
  const outcomes = (await historyOf(place.store)).filter(({ type }) => type === "EpisodeCompleted");
  assert.deepEqual(
    outcomes.map(({ spoiled = false }) => spoiled),
    after.map(({ arm }, i) => arm !== "old" && i < 40),
  );
});

Deno.test("finish serves one arm for good, freezes the gain and drops what is pending", async () => {
  const { now, pass } = testClock();
  await using guard = await shop({}, { now });
  await play(guard, 0, 500, pays);
  await guard.decide(units(500, 510));
  await refused(guard.finish({ arm: "god" }), "invalid", /did you mean "good"/);
  const status = await guard.finish({ arm: "good" });
  assert.deepEqual(pick(status, "finishedWith", "pending", "dropped"), ["good", 0, 10]);
  const answer = { arm: "good", value: "good", probability: 1, decision: null };
  assert.deepEqual(await guard.decide([{ unit: "u0" }, { unit: "new" }]), [answer, answer]);
  assert.equal((await guard.observe({ unit: "u500", reward: 1, final: true })).status, "late");
  pass(2 * HOUR);
  assert.deepEqual(await guard.finish({ arm: "good" }), { ...status, lastRewardAge: 7200 });
  await refused(guard.finish({ arm: "old" }), "conflict", /has finished with "good"/);
  await refused(guard.pause(), "conflict", /new name/);
});

Deno.test("the status says why the baseline's share is what it is", async () => {
  const { now, pass } = testClock();
  await using guard = await shop({ constraint: { alpha: 0.1 } }, { now });
  const share = async () => pick(await guard.status(), "shareCause", "baselineShare");
  assert.deepEqual(await share(), ["unproven", 0.9]);
  await play(guard, 0, 400, pays);
  assert.equal((await share())[0], "caution");
  for (let i = 400; i < 4000; i += 10) {
    pass(60_000);
    await play(guard, i, i + 10, pays);
  }
  assert.deepEqual(await share(), ["holdout", 0.02]);
  await guard.decide(units(4000, 9000));
  const { shareCause, slackAtLeast, gain, arms, traffic } = await guard.status();
  assert.equal(shareCause, "pending");
  const truth = 0.5 * (arms[2].settled - arms[1].settled);
  assert.ok(slackAtLeast >= 0 && 0 < gain.low && gain.low < truth && truth < gain.high);
  assert.ok(traffic.length >= 60 && traffic.length <= 120);
  assert.equal(traffic.reduce((sum, { decisions }) => sum + decisions, 0), 9000);
  assert.ok(traffic[0].shares[0] > 0.6 && traffic.at(-2).shares[2] > 0.9);
});

Deno.test("a caller names the candidate, and ratchet falls back on the proven one", async () => {
  await using guard = await shop({
    arms: undefined,
    learner: "caller",
    wrappers: ["ratchet"],
    baselineValue: 0.5,
  });
  await refused(guard.decide({ unit: "a" }), "invalid", /^candidate is missing/);
  await play(guard, 0, 2000, pays, 1, { candidate: "checkpoint-1" });
  const answers = await play(guard, 2000, 2200, pays, 1, { candidate: "bad" });
  assert.deepEqual(new Set(answers.map(({ arm }) => arm)), new Set(["checkpoint-1", "bad", "old"]));
  const { arms, gain, guards, assumptions } = await guard.status();
  assert.deepEqual(arms.map(({ arm }) => arm), ["old", "checkpoint-1", "bad"]);
  assert.deepEqual([gain, guards], [null, ["per-episode", "cumulative"]]);
  assert.equal(assumptions.at(-1).name, "stable-candidates");
});

Deno.test("a bad request is refused with its cause, and an array of questions does nothing", async () => {
  await using guard = await shop();
  await using caller = await shop({ learner: "caller" });
  await guard.decide({ unit: "a", context: { undeclared: 1 } });
  for (
    const [call, request, message] of [
      [guard.decide, null, /^the request is missing; give an object with unit/],
      [guard.decide, { unit: "" }, /^unit is ""; it must be text of 1 to 1,000 characters/],
      [guard.decide, { unit: "x".repeat(1001) }, /1,000 characters/],
      [guard.decide, { unit: 2 ** 53 }, /must be text/],
      [guard.decide, { unit: "b", context: [] }, /^context is an array/],
      [guard.decide, { unit: "b", candidate: "good" }, /learner: caller/],
      [guard.decide, [{ unit: "b" }, { unti: "c" }], /^at index 1: .* did you mean "unit"/],
      [guard.decide, units(0, 10_001), /the limit is 10,000/],
      [guard.observe, { unit: "a", reward: "1" }, /^reward is "1"; it must be a finite number/],
      [guard.observe, { unit: "a", reward: NaN }, /finite/],
      [guard.observe, { unit: "a", reward: 1, final: "yes" }, /true or false/],
      [guard.observe, { unit: "a", add: 1 }, /^id is missing; give one with add/],
      [guard.observe, { unit: "a", reward: 1, id: "x" }, /and only then/],
      [guard.observe, { unit: "a", reward: 1, add: 1, id: "x" }, /not both/],
      [caller.decide, ["bad", "bat"].map((unit) => ({ unit, candidate: unit })), /not an arm/],
    ]
  ) await refused(call(request), "invalid", message);
  await refused(guard.guard.status("shops"), "unknown", /did you mean "shop"/);
  assert.deepEqual(pick(await guard.status(), "decisions", "lastRewardAt"), [1, null]);
  assert.equal((await caller.status()).decisions, 0);
});

Deno.test("close answers what it has taken, and refuses the rest", async () => {
  using place = scratch();
  const { guard, decide } = await shop({}, { store: place.store });
  const [answer] = await Promise.all([decide({ unit: "a" }), guard.close(), guard.close()]);
  assert.deepEqual([answer.decision, guard.readiness], [1, "closed"]);
  await refused(decide({ unit: "a" }), "unavailable", /closed/);
});

Deno.test("a file is read with its values as typed, and a fault is named with its line", async () => {
  using place = scratch();
  const path = `${place.folder}/guard.yaml`;
  const open = (...lines) => {
    const text = ["\uFEFFexperiments:", "shop:", ...lines].join("\r\n ").replaceAll("\n ", "\n  ");
    writeFileSync(path, text.replace("  shop", " shop"));
    return createGuard(path, { store: "memory" });
  };
  const usual = ["baseline: a", "constraint: { alpha: 0.1 }"];
  const guard = await open(...usual, "arms: { a: { name: 5, start: true } }");
  assert.deepEqual((await guard.decide("shop", { unit: 1 })).value, { name: 5, start: true });
  await guard.close();
  for (
    const [line, message] of [
      ["arms: [b, c]", /guard.yaml:3: experiments.shop.baseline: "a" is not an arm/],
      ["arms: [a, 1.10]", /:5: experiments.shop.arms.1 is 1.1; expected a name, in quotes/],
      ["arms: [a, a]", /two are named "a"/],
      ["arms: a", /arms is "a"; expected a list of names, or a map/],
      ["learner: ucb", /arms: list them, or use learner: caller/],
      ["arms: [a]\n reward: { window: 24 }", /:6: .*window is 24; expected a time/],
      [
        "arms: [a]\n reward: { range: [1, 5], default: 0 }",
        /default: 0 is outside the reward's range/,
      ],
      ["arms: [a]\n reward: { range: [-1, 5] }", /^experiment "shop": ramp needs returns/],
      ["arms: [a]\n wrapers: []", /did you mean "wrappers"/],
      ["arms: [a]\n wrappers: [lcbce]", /lcbce needs the baseline's value; give baselineValue/],
      ["arms: [a]\n learner: caller\n baselineValue: 1\n wrappers: [clucb2]", /caller gives none/],
      ["arms: [a]\n wrappers: [budget-first]", /cannot be used where feedback is late/],
    ]
  ) await assert.rejects(open(...usual, line), { name: "InputError", message });
  await assert.rejects(shop({}, { stor: "guard.db" }), /no option "stor"; did you mean "store"/);
});

Deno.test("events gives an experiment's stream as the store has it, and completes at close", async () => {
  using place = scratch();
  const guard = await shop({}, place.options);
  const heard = lastValueFrom(guard.guard.events("shop").pipe(toArray()));
  await play(guard, 0, 100, pays);
  await guard.guard.close();
  const [events, stored] = [await heard, await historyOf(place.store)];
  const plain = (list) => JSON.parse(JSON.stringify(list));
  assert.deepEqual(plain(events), plain(stored.slice(-events.length)));
  assert.equal(events.filter(({ type }) => type === "DecisionSettled").length, 100);
});

Deno.test("a user's wrapper that is named ramp keeps its guarantee, and claims no ledger", async () => {
  using place = scratch();
  const module = `${place.folder}/own.ts`;
  writeFileSync(
    module,
    `import { defineWrapper } from "${import.meta.resolve("../../../mod.ts")}";
    export default () => defineWrapper({
      name: "ramp", guards: "cumulative", vetoOnly: true, reserves: true, followsBaseline: true, bounds: [],
      create: ({ baseline }) => ({
        initial: () => null,
        evolve: () => null,
        decide: () => ({ policy: baseline, compared: { have: 0, need: 1, gainLow: 5 } }),
      }),
    });`,
  );
  await using guard = await shop({ wrappers: [module] });
  await play(guard, 0, 100, pays);
  assert.deepEqual(pick(await guard.status(), "guarantee", "gain", "ledger"), [
    "certified",
    null,
    null,
  ]);
});
