import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createGuard } from "../../../scenarios/serve/mod.ts";
import { until } from "../../machine.ts";
import { historyOf, scratch, SHOP, shop, units } from "./driving.ts";

/** It takes a millisecond over each outcome. */
const SLOW = `export default () => ({ name: "slow", create: () => ({
  initial: () => 0,
  evolve() { for (const end = performance.now() + 1; performance.now() < end;); return 0; },
  decide: () => ({ policy: { kind: "deterministic", actions: [[0]] } }) }) });`;

Deno.test("an array of final rewards has settled when it is answered", async () => {
  using place = scratch();
  await using guard = await shop({}, { store: place.store });
  await guard.decide(units(0, 3000));
  await guard.observe(units(0, 3000, { reward: 1, final: true }));
  assert.equal((await guard.guard.overview())[0].standing.settled, 3000);
});

Deno.test("a status waits for a short run of settlements", async () => {
  using place = scratch();
  await using guard = await shop({}, { store: place.store });
  await guard.decide(units(0, 500));
  await guard.observe(units(1, 500, { reward: 1, final: true }));
  await guard.observe({ unit: "u0", reward: 1, final: true });
  assert.equal((await guard.status()).settled, 500);
});

Deno.test("one that is far behind takes rewards, and finishes, before it has caught up", async () => {
  using place = scratch();
  const learner = join(place.folder, "slow.js");
  writeFileSync(learner, SLOW);
  await using guard = await shop({ learner, wrappers: [] }, { store: place.store });
  await guard.decide(units(0, 10_000));
  await guard.observe(units(1, 9999, { reward: 1, final: true }));
  await guard.observe({ unit: "u0", reward: 1, final: true });
  assert.deepEqual(await guard.observe({ unit: "u9999", reward: 1 }), { status: "recorded" });
  const { settled, state } = await guard.finish({ arm: "old" });
  assert.ok(settled < 9999, `${settled} had settled`);
  assert.equal(state, "finished");
});

Deno.test("in memory, a change of arms that meets the end of a backlog loses nothing", async () => {
  await using guard = await shop();
  await guard.decide(units(0, 1001));
  await guard.observe(units(1, 1000, { reward: 1, final: true }));
  await guard.observe({ unit: "u0", reward: 1, final: true });
  // The reward waits, and the array of units lets the turn that ends this life catch up.
  const observing = guard.observe({ unit: "u1000", reward: 1, final: true });
  const deciding = guard.decide(units(1001, 2000));
  const { roster } = guard.guard;
  const arms = [...SHOP.arms, "new"];
  const planned = await roster.host.planner.ofRequest("shop", { ...SHOP, arms });
  assert.equal(await roster.all.get("shop").start(planned), undefined);
  assert.deepEqual(await observing, { status: "recorded" });
  await deciding;
  const { decisions, settled } = await guard.status();
  assert.deepEqual([decisions, settled], [2000, 1001]);
});

Deno.test("experiments that share a commit are all answered, or none is", async () => {
  using place = scratch();
  const file = { experiments: { shop: SHOP, other: SHOP } };
  await (await createGuard(file, { store: place.store })).close();
  {
    using database = new DatabaseSync(place.store);
    database.exec(`create trigger full before insert on units
      when new.experiment = (select id from experiments where name = 'other')
      begin select raise(abort, 'the disk is full'); end`);
  }
  const guard = await createGuard(file, { store: place.store });
  try {
    const answers = await Promise.allSettled(
      ["shop", "other"].map((name) => guard.decide(name, { unit: "first" })),
    );
    assert.deepEqual(answers.map(({ reason }) => reason?.kind), ["unavailable", "unavailable"]);
    assert.ok((await historyOf(place.store)).every(({ type }) => type !== "ArmServed"));
    await until(() => guard.readiness === "ready");
    assert.equal((await guard.decide("shop", { unit: "second" })).decision, 1);
  } finally {
    await guard.close();
  }
});
