import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import pg from "pg";
import * as fc from "fast-check";
import { Columns, linesIn } from "../../../scenarios/serve/stores/columns.ts";
import { readHistory, storeAt } from "../../../scenarios/serve/stores/open.ts";
import * as rows from "../../../scenarios/serve/stores/unit_rows.ts";
import { until } from "../../machine.ts";
import { historyOf, HOUR, play, scratch, shop, testClock, units } from "./driving.ts";
import { NO_POSTGRES, startPostgres } from "./postgres.ts";

const named = ({ seq, type, unit, reward, compared }) => [seq, type, unit, reward, compared?.have];
const value = (_, i) => i % 3 / 2;

/** Runs a statement, in which `$` stands before a table's name. */
async function sql(store, text) {
  if (!store.startsWith("postgres:")) {
    using database = new DatabaseSync(store);
    return database.prepare(text.replaceAll("$", "")).all();
  }
  const client = new pg.Client(store);
  await client.connect();
  return (await client.query(text.replaceAll("$", "belay_")).finally(() => client.end())).rows;
}

const count = async (store, table) => (await sql(store, `select 1 from $${table}`)).length;

async function demandMergedAlike(store, crash = () => store) {
  const { now, pass } = testClock();
  await using guard = await shop({}, { store, now });
  await using control = await shop({}, { now });
  const heard = [];
  guard.guard.events("shop").subscribe((event) => heard.push(event));
  const both = async (work) => assert.deepEqual(await work(guard), await work(control));
  await both((one) => play(one, 0, 60, value, 3));
  const early = await historyOf(store);
  // An export that began before the merges ends where the history then did.
  const reader = await storeAt(store);
  await reader.visit();
  const journal = await reader.peek("shop");
  await both((one) => play(one, 60, 160, value, 100));
  for (let i = 160; i < 1300; i += 6) await both((one) => one.decide(units(i, i + 6)));
  await both((one) => one.observe(units(300, 500, { reward: 1 })));
  await until(() => count(store, "large_events where decision > 401"));
  for (const from of [0, 7, early.length - 1]) {
    assert.deepEqual((await Array.fromAsync(journal.read(from))).flat(), early.slice(from));
  }
  const waiting = await journal.waiting(401);
  assert.deepEqual([waiting[0].served.episode, waiting[0].report], [401, { reward: 1 }]);
  await reader.close();
  const history = await historyOf(store);
  assert.deepEqual(history.slice(heard[0].seq).map(named), heard.map(named));

  const left = crash();
  await guard.guard.close();
  await using next = await shop({}, { store: left, now });
  pass(HOUR);
  assert.deepEqual(await play(next, 650, 800, value), await play(control, 650, 800, value));
  assert.deepEqual((await next.status()).arms, (await control.status()).arms);
}

/** Its three arms' models take about 1 MB. */
const WIDE = {
  learner: "lin-ucb",
  features: { page: Array.from({ length: 300 }, (_, i) => `p${i}`) },
};

async function demandPartsAlike(store) {
  const { now } = testClock();
  await using control = await shop(WIDE, { now });
  const damage = [
    "select 1",
    "update $snapshot_parts set body = 'x'",
    "delete from $snapshot_parts",
  ];
  for (const [i, change] of [...damage, "select 1"].entries()) {
    const some = (one) => play(one, 30 * i, 30 * i + 30, value, 10, { context: { page: `p${i}` } });
    const guard = await shop(WIDE, { store, now });
    assert.deepEqual(await some(guard), await some(control));
    await guard.guard.close();
    const parts = await count(store, "snapshot_parts");
    assert.ok(parts >= 3 && parts <= 7, `${parts} parts`);
    const [{ size }] = await sql(store, "select length(body) as size from $snapshots");
    assert.ok(size < 50_000);
    await sql(store, change);
  }
  // Only the parts can give this start its agent.
  await sql(store, "update $events set body = 'x' where seq > 0");
  await using guard = await shop(WIDE, { store, now });
  const last = (one) => play(one, 200, 230, value, 10, { context: { page: "p1" } });
  assert.deepEqual(await last(guard), await last(control));
}

Deno.test("merged commits read as before, from any event, and after a crash", async () => {
  using place = scratch();
  await demandMergedAlike(place.store, () => {
    const copy = `${place.folder}/copy.db`;
    for (const ending of ["", "-wal"]) copyFileSync(place.store + ending, copy + ending);
    return copy;
  });
});

Deno.test("decisions settle from the largest merges, which are of format 1's chunks", async () => {
  using place = scratch();
  const { now, pass } = testClock();
  const open = () => shop({ wrappers: [] }, { store: place.store, now });
  const first = await open();
  for (const [from, to] of [[0, 330], [330, 1100]]) await first.decide(units(from, to));
  await first.guard.close();
  // That format kept chunks of every size in the one table.
  await sql(place.store, "insert into events select * from large_events");
  for (const table of ["large_events", "snapshots"]) await sql(place.store, `delete from ${table}`);
  const second = await open();
  await until(() => count(place.store, "large_events where seq = 1 and decision > 600"));
  await second.guard.close();
  await using guard = await open();
  pass(HOUR);
  const { settled, fault } = await guard.status();
  assert.deepEqual([settled, fault], [1100, null]);
});

Deno.test("a large agent is saved in parts, and rebuilt if they are damaged", async () => {
  using place = scratch();
  await demandPartsAlike(place.store);
});

Deno.test("an export reads no snapshot", async () => {
  using place = scratch();
  await (await shop({}, place.options)).guard.close();
  await sql(place.store, "drop table snapshots");
  assert.equal(
    (await Array.fromAsync(readHistory(place.store, "shop")))[0][0].type,
    "GuardStarted",
  );
});

Deno.test("PostgreSQL merges commits, and keeps parts", { ignore: NO_POSTGRES }, async () => {
  await using server = await startPostgres();
  await demandMergedAlike(server.url);
  await sql(server.url, "drop schema public cascade; create schema public");
  await demandPartsAlike(server.url);
});

Deno.test("lines come back from their columns letter for letter", () => {
  const piece = fc.oneof(
    fc.double().map(String),
    fc.oneof(fc.integer({ min: -9, max: 9 }), fc.maxSafeInteger()).map(String),
    fc.constantFrom(".0", "-0", "0.25", "-1.5", "1e-7", "007", "1.00", "e", "-", ".", ",", ","),
    fc.stringMatching(/^"[0-9a-f]{24}"$/),
    fc.string({ unit: "binary", maxLength: 4 }).map((text) => JSON.stringify(text)),
  );
  const line = fc.array(piece).chain((all) =>
    fc.constantFrom(all.join(""), all.join(), all[0] ?? "")
  );
  const property = fc.property(fc.array(line, { minLength: 1 }), (some) => {
    const [lines, columns] = [[...some, ...some], new Columns()];
    for (const one of lines) columns.add(one);
    assert.deepEqual(linesIn(columns.bytes()), lines);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

Deno.test("a unit's row gives back what was packed", () => {
  const real = fc.oneof(fc.nat(), fc.maxSafeInteger(), fc.double({ noNaN: true }))
    .map((one) => one + 0).filter(Number.isFinite);
  const chance = fc.integer({ min: 1, max: 1e4 }).map((one) => one / 1e4);
  const yes = fc.constant(true);
  const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const own = { reward: real, final: yes };
  const report = fc.oneof(
    some({ ...own, fallback: yes, total: real, added: fc.constant({ id: 2 }) }),
    fc.tuple(some(own), some(own)).map(([a, b]) => ({ metrics: { 0: a, 3: b } })),
  );
  const decision = fc.record({
    episode: fc.maxSafeNat(),
    action: fc.nat(9999),
    probability: chance,
    weight: fc.oneof(fc.constantFrom(0, 1, 2), chance.map((one) => 1 / one)),
    due: real,
    segment: fc.option(fc.nat(500)),
    matches: fc.array(fc.tuple(fc.integer({ min: -1, max: 9999 }), chance, fc.nat(1))),
  });
  const property = fc.property(decision, report, (one, report) => {
    const row = { unit: "ab", decision: rows.packDecision(one), report: rows.packReport(report) };
    assert.deepEqual(rows.assignmentIn(row), { ...one, unit: "ab", report });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
