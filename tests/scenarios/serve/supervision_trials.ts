import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import { createGuard } from "../../../scenarios/serve/mod.ts";
import { Sharing } from "../../../scenarios/serve/supervision/sharing.ts";
import { until } from "../../machine.ts";
import { historyOf, HOUR, pays, play, scratch, SHOP, shopOf, testClock, units } from "./driving.ts";

async function open(experiments, options, rest = {}) {
  const heard = [];
  const notify = (message) => heard.push(message);
  const guard = await createGuard({ experiments, ...rest }, { seed: 1, notify, ...options });
  return Object.assign(guard, { heard, [Symbol.asyncDispose]: guard.close });
}

function sql(store, text) {
  using database = new DatabaseSync(store);
  return database.prepare(text).all();
}

function learnerIn({ folder }, decide, evolve = "() => 0") {
  const path = `${folder}/learner.js`;
  writeFileSync(
    path,
    `const arm = { policy: { kind: "deterministic", actions: [[2]] } };
    export default () => ({ name: "odd", create: () => ({
      initial: () => 0, evolve: ${evolve}, decide: ${decide} }) });`,
  );
  return { ...SHOP, learner: path, wrappers: [] };
}

const BASELINE = { arm: "old", value: "old", probability: 1, decision: null };

Deno.test("a learner that hangs keeps its units, its clock and its neighbours going", async () => {
  using place = scratch();
  const clock = testClock();
  const odd = learnerIn(place, "(_, episode) => episode > 1 ? new Promise(() => {}) : arm");
  await using guard = await open({ odd, shop: SHOP }, { ...place.options, now: clock.now });
  const first = await guard.decide("odd", { unit: "a" });
  const hanging = guard.decide("odd", { unit: "b" });
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
  assert.deepEqual(await hanging, BASELINE);
  assert.deepEqual(await guard.decide("odd", [{ unit: "a" }, { unit: "c" }]), [first, BASELINE]);
  clock.pass(2 * HOUR);
  const { fault, settled } = await guard.status("odd");
  assert.deepEqual([fault, settled], ["its learner took over 2 seconds to answer", 1]);
  await until(() => guard.heard.some((text) => /"odd" gives the baseline.*learner/.test(text)));
});

Deno.test("nobody waits for a learner that was late, until it is in time", async () => {
  using place = scratch();
  const answers = globalThis.heldAnswers = [];
  const odd = learnerIn(place, "() => new Promise((go) => heldAnswers.push(() => go(arm)))");
  await using guard = await open({ odd }, place.options);
  const decide = (unit) => guard.decide("odd", { unit });
  const answer = () => (answers.shift()(), setTimeout(10));
  assert.deepEqual(await decide("a"), BASELINE);
  await answer();
  assert.deepEqual(await Promise.race([decide("b"), setTimeout(1000, "waiting")]), BASELINE);
  await answer();
  const deciding = decide("c");
  await setTimeout(50).then(answer);
  assert.equal((await deciding).decision, 1);
});

Deno.test("finishing ends a learner's fault", async () => {
  using place = scratch();
  const odd = learnerIn(place, `() => { throw Error("oops"); }`);
  await using guard = await open({ odd }, place.options);
  await guard.decide("odd", { unit: "a" });
  assert.match((await guard.status("odd")).fault, /oops/);
  assert.equal((await guard.finish("odd", { arm: "old" })).fault, null);
});

Deno.test("a module that throws as it learns stops its own experiment alone", async () => {
  using place = scratch();
  const evolve = `(_, { type }) => { if (type === "EpisodeCompleted") throw Error("oops"); }`;
  await using guard = await open(
    { odd: learnerIn(place, "() => arm", evolve), shop: SHOP },
    place.options,
  );
  await guard.decide("odd", { unit: "a" });
  await assert.rejects(guard.observe("odd", { unit: "a", reward: 1, final: true }), /"odd".*oops/);
  assert.deepEqual(await guard.decide("odd", { unit: "b" }), BASELINE);
  assert.match((await guard.status("odd")).fault, /oops/);
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
  assert.deepEqual((await guard.overview()).map(({ fault }) => fault !== null), [true, false]);
});

Deno.test("a module that loops as it decides is stopped, and then seldom tried", async () => {
  using place = scratch();
  const odd = learnerIn(place, "(_, episode) => { while (episode > 1); return arm; }");
  await using guard = await open({ odd, shop: SHOP }, place.options);
  const first = await guard.decide("odd", { unit: "a" });
  assert.deepEqual(await guard.decide("odd", { unit: "b" }), BASELINE);
  assert.match((await guard.status("odd")).fault, /ran for 5 seconds without returning/);
  await until(() => guard.heard.includes('"odd" decides again'));
  assert.deepEqual(await guard.decide("odd", { unit: "a" }), first);
  assert.deepEqual(await guard.decide("odd", { unit: "b" }), BASELINE);
  await setTimeout(3500);
  assert.match((await guard.status("odd")).fault, /without returning/);
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
});

Deno.test("so is one that loops as it learns, from a reward or from its history", async () => {
  using place = scratch();
  const evolve = `(_, { type }) => { while (type === "EpisodeCompleted" && globalThis.loops); }`;
  const experiments = { odd: learnerIn(place, "() => arm", evolve), shop: SHOP };
  using _ = { [Symbol.dispose]: () => delete globalThis.loops };
  await using guard = await open(experiments, place.options);
  await guard.decide("odd", [{ unit: "a" }, { unit: "b" }]);
  await guard.observe("odd", { unit: "a", reward: 1, final: true });
  globalThis.loops = true;
  await assert.rejects(guard.observe("odd", { unit: "b", reward: 1, final: true }), /returning/);
  await guard.close();
  await using again = await open(experiments, place.options);
  assert.deepEqual(await again.decide("odd", { unit: "c" }), BASELINE);
  assert.match(again.heard.join(), /"odd" gives the baseline.*without returning/);
  assert.equal((await again.decide("shop", { unit: "a" })).decision, 1);
});

Deno.test("a damaged history stops its own experiment alone", async () => {
  using place = scratch();
  await (await open({ odd: SHOP, shop: SHOP }, place.options)).close();
  sql(place.store, "update events set body = x'00ff' where experiment = 1");
  await using guard = await open({ odd: SHOP, shop: SHOP }, place.options);
  assert.deepEqual(await guard.decide("odd", { unit: "b" }), BASELINE);
  await assert.rejects(guard.status("odd"), /"odd".*damaged at event 0/);
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
});

Deno.test("so does an event that cannot be stored", async () => {
  using place = scratch();
  const module = `${place.folder}/wrapper.js`;
  writeFileSync(
    module,
    `import { defineWrapper } from "${import.meta.resolve("../../../mod.ts")}";
    const ledger = { compared: { have: NaN, need: 0 }, report: {}, alpha: 0, shareCause: "floor" };
    export default () => defineWrapper({
      name: "odd", guards: null, vetoOnly: true, reserves: true, bounds: [],
      create: ({ baseline }) => ({
        initial: () => false, evolve: (state) => state, reserve: () => true, settle: () => true,
        decide: () => ({ policy: baseline, compared: { have: 0, need: 1 } }),
        report: (hasDecided) => hasDecided ? { ledger } : {},
      }),
    });`,
  );
  const odd = { ...SHOP, wrappers: [{ kind: "module", module }] };
  await using guard = await open({ odd, shop: SHOP }, place.options);
  assert.deepEqual(await guard.decide("odd", { unit: "a" }), BASELINE);
  assert.match((await guard.status("odd")).fault, /LedgerRead cannot be stored/);
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
});

Deno.test("a listener that throws harms nothing", async () => {
  using place = scratch();
  const notify = () => assert.fail("the listener's own fault");
  await using guard = await open({ shop: SHOP }, { ...place.options, notify });
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
});

Deno.test("a guard that is opened for a moment at a time settles, and loses no reward", async () => {
  using place = scratch();
  const clock = testClock();
  let status;
  for (let run = 0; run < 4; run++, clock.pass(2 * HOUR)) {
    await using guard = await open({ shop: SHOP }, { ...place.options, now: clock.now });
    await guard.decide("shop", { unit: run });
    if (run > 0) await guard.observe("shop", { unit: run - 1, reward: 1 });
    status = await guard.status("shop");
  }
  assert.deepEqual([status.settled, status.late], [2, 0]);
  assert.ok(status.arms.every(({ defaults }) => defaults === 0));
});

Deno.test("the definition that changed last stands, the file's or a request's", async () => {
  using place = scratch();
  const armsAfter = async (experiments, change = () => {}) => {
    await using guard = await open(experiments, place.options);
    await change(guard);
    const statuses = await Promise.all(guard.experiments.map((name) => guard.status(name)));
    return statuses.map(({ experiment, arms }) =>
      `${experiment}: ${arms.filter(({ retired }) => !retired).map(({ arm }) => arm)}`
    );
  };
  const put = await armsAfter({ shop: SHOP }, async (guard) => {
    const before = await play(shopOf(guard), 0, 100, () => 1);
    await guard.define("shop", { ...SHOP, arms: ["old", "bad", "good", "new"] });
    await guard.define("more", SHOP);
    assert.deepEqual(await guard.decide("shop", units(0, 100)), before);
    assert.deepEqual(await guard.definition("more"), SHOP);
  });
  assert.deepEqual(put, ["shop: old,bad,good,new", "more: old,bad,good"]);
  assert.deepEqual(await armsAfter({ shop: SHOP }), put);
  assert.deepEqual(await armsAfter({ shop: { ...SHOP, arms: ["old"] } }), ["shop: old", put[1]]);
  assert.deepEqual(await armsAfter({}), [put[1]]);
  const puts = (await historyOf(place.store)).filter(({ type }) => type === "DefinitionPut");
  assert.deepEqual(puts.map(({ definition }) => definition.arms.length), [4]);
});

Deno.test("a request that is refused changes nothing, and runs nothing", async () => {
  using place = scratch();
  await using guard = await open({ shop: SHOP }, place.options);
  const before = await historyOf(place.store);
  const module = `${place.folder}/module.js`;
  writeFileSync(module, "globalThis.wasRun = true;");
  for (
    const [changes, kind, message] of [
      [{ baseline: "good" }, "conflict", /baseline has changed/],
      [{ baselin: "good" }, "invalid", /baselin/],
      [{ learner: module }, "invalid", /cannot name a module/],
      [{ wrappers: [{ module }] }, "invalid", /cannot name a module/],
      [{ learner: { command: ["true"] } }, "invalid", /command/],
    ]
  ) await assert.rejects(guard.define("shop", { ...SHOP, ...changes }), { kind, message });
  await assert.rejects(guard.remove("shop"), { kind: "conflict", message: /finish it first/ });
  assert.equal(globalThis.wasRun, undefined);
  assert.deepEqual(await historyOf(place.store), before);
});

Deno.test("what is deleted, by a call or by retain, leaves no rows and stays deleted", async () => {
  using place = scratch();
  const clock = testClock();
  const reopen = () =>
    open({ shop: SHOP, kept: SHOP, old: SHOP }, { ...place.options, now: clock.now }, {
      retain: "30d",
    });
  {
    await using guard = await reopen();
    await play(shopOf(guard), 0, 1200, pays, 600);
    for (const name of ["shop", "old"]) await guard.finish(name, { arm: "old" });
    await guard.remove("shop");
    assert.deepEqual(sql(place.store, "select 1 from units"), []);
    clock.pass(30 * 24 * HOUR);
    await until(() => guard.experiments.length === 1);
  }
  await using guard = await reopen();
  assert.deepEqual(guard.experiments, ["kept"]);
  await assert.rejects(guard.decide("shop", { unit: "a" }), { kind: "unknown" });
  assert.equal((await guard.define("shop", SHOP)).decisions, 0);
});

Deno.test("a server takes its share, hands over the rest, and takes what nobody wants", () => {
  const sharing = new Sharing();
  const counts = (holding) => ({ total: 6, holding, servers: 3 });
  assert.deepEqual(sharing.moves(counts(3), [..."abc"], [], 0), { take: [], give: ["a"] });
  assert.deepEqual(sharing.moves(counts(1), ["a"], [..."xy"], 0), { take: ["x"], give: [] });
  assert.deepEqual(sharing.moves(counts(2), [..."ax"], ["y"], 2999).take, []);
  assert.deepEqual(sharing.moves(counts(2), [..."ax"], ["y"], 3000).take, ["y"]);
});

Deno.test("a server leaves an experiment to others once they have stored a newer definition", () => {
  const sharing = new Sharing();
  const taken = (now) => sharing.moves({ total: 2, holding: 0, servers: 2 }, [], ["x"], now).take;
  sharing.see("x", "mine", "older");
  assert.deepEqual(taken(0), ["x"]);
  sharing.see("x", "mine", "newer");
  assert.deepEqual([taken(2999), taken(3000)], [[], ["x"]]);
});

Deno.test("changes that come together are made in order, and change no answer", async () => {
  using place = scratch();
  await using guard = await open({ shop: SHOP }, place.options);
  const before = await play(shopOf(guard), 0, 50, () => 1);
  const adding = (...more) => ({ ...SHOP, arms: ["old", "bad", "good", ...more] });
  const changes = ["shop", "more"].flatMap((name) =>
    [adding("x"), adding("x", "y"), adding("x", "y", "z")].map((one) => guard.define(name, one))
  );
  let isOver = false;
  const changing = Promise.all(changes).finally(() => isOver = true);
  while (!isOver) assert.deepEqual(await guard.decide("shop", units(0, 50)), before);
  await changing;
  for (const name of ["shop", "more"]) {
    assert.deepEqual(await guard.definition(name), adding("x", "y", "z"));
  }
  assert.deepEqual(guard.heard.slice(1), []);
});

Deno.test("a change that meets a close is refused, and the store opens again", async () => {
  using place = scratch();
  const guard = await open({ shop: SHOP }, place.options);
  const changing = guard.define("shop", { ...SHOP, arms: ["old"] });
  await Promise.all([assert.rejects(changing, /has been closed/), guard.close()]);
  await using again = await open({ shop: SHOP }, place.options);
  assert.deepEqual(await again.definition("shop"), SHOP);
});

Deno.test("a change to a damaged experiment is refused, and stops no other", async () => {
  using place = scratch();
  await (await open({ odd: SHOP, shop: SHOP }, place.options)).close();
  sql(place.store, "update events set body = x'00ff' where experiment = 1");
  await using guard = await open({ odd: SHOP, shop: SHOP }, place.options);
  await assert.rejects(guard.define("odd", SHOP), { kind: "conflict", message: /damaged/ });
  assert.equal((await guard.decide("shop", { unit: "a" })).decision, 1);
});
