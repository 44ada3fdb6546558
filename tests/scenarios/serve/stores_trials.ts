import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import pg from "pg";
import * as fc from "fast-check";
import { guardOn } from "../../../scenarios/serve/guard.ts";
import { createGuard } from "../../../scenarios/serve/mod.ts";
import { loadGuardFile } from "../../../scenarios/define/experiment/file.ts";
import { hasherFor } from "../../../scenarios/serve/stores/hash.ts";
import { readHistory, storeAt } from "../../../scenarios/serve/stores/open.ts";
import { evolveExperiment } from "../../../actors/experiment/state.ts";
import { statusOf } from "../../../actors/experiment/summary.ts";
import { until } from "../../machine.ts";
import * as driving from "./driving.ts";
import { NO_POSTGRES, PASSWORD, startPostgres } from "./postgres.ts";

const { historyOf, HOUR, pays, play, scratch, SHOP, shop, shopOf, testClock, units } = driving;
const unavailable = { name: "GuardError", kind: "unavailable" };

function sql(store, text) {
  const database = new DatabaseSync(store);
  try {
    return database.prepare(text).all();
  } finally {
    database.close();
  }
}

/** Runs steps of traffic, with `between` giving the guard for each, and gives every answer. */
async function answersTo(steps, clock, between) {
  const answers = [];
  let [guard, made] = [undefined, 0];
  for (const [kind, size] of steps) {
    guard = await between(guard);
    if (kind === "decide") {
      answers.push(await guard.decide(units(Math.max(0, made - 3), made += size)));
    } else if (kind === "wait") clock.pass(size * HOUR / 1000);
    else if (kind === "pause" || kind === "resume") await guard[kind]();
    else {
      const flags = { final: kind === "final", fallback: kind === "fallback" };
      const rewards = units(Math.max(0, made - 2 * size), made + 1, flags)
        .map((one, i) => ({ ...one, reward: (i + size) % 3 / 2 }));
      answers.push(await guard.observe(rewards.reverse()));
    }
    answers.push(await guard.status());
  }
  await guard.guard.close();
  return answers;
}

const STEPS = [
  ...[["decide", 1500], ["observe", 700], ["fallback", 20], ["wait", 600], ["decide", 900]],
  ...[["final", 100], ["wait", 500], ["pause", 1], ["decide", 5], ["resume", 1], ["decide", 700]],
  ...[["final", 2000], ["decide", 100]],
];

async function demandAsInMemory(steps, changes, store, meddle = () => {}) {
  const [first, second] = [testClock(), testClock()];
  const expected = await answersTo(steps, first, (one) => one ?? shop(changes, { now: first.now }));
  const restart = async (old) => {
    await old?.guard.close();
    if (old) meddle();
    return await shop(changes, { store, now: second.now });
  };
  assert.deepEqual(await answersTo(steps, second, restart), expected);
  const standing = (await historyOf(store)).reduce(evolveExperiment, undefined);
  assert.deepEqual(statusOf(standing, second.now()), expected.at(-1));
}

Deno.test("SQLite, restarted at every step, answers as memory does, and folds to the status", async () => {
  const kinds = ["decide", "decide", "observe", "final", "fallback", "wait", "pause", "resume"];
  const step = fc.tuple(fc.constantFrom(...kinds), fc.integer({ min: 1, max: 900 }));
  const property = fc.asyncProperty(fc.array(step, { minLength: 6 }), async (steps) => {
    using place = scratch();
    await demandAsInMemory(steps, {}, place.store);
  });
  await fc.assert(property, { seed: 13, numRuns: 6, examples: [[STEPS]] });
});

Deno.test("a snapshot is a cache: deleted or spoilt, it changes no answer", async () => {
  for (
    const [wrappers, change] of [
      [["ramp", "lcbce"], "delete from snapshots"],
      [["ratchet"], "update snapshots set body = x'00'"],
    ]
  ) {
    using place = scratch();
    const changes = { wrappers, baselineValue: 0.5 };
    await demandAsInMemory(STEPS, changes, place.store, () => sql(place.store, change));
  }
});

Deno.test("the files as a crash leaves them hold every answer, and windows wait out the outage", async () => {
  using place = scratch();
  const [{ now, pass }, copy] = [testClock(), `${place.folder}/copy.db`];
  await using first = await shop({}, { store: place.store, now });
  const answers = await first.decide(units(0, 1000));
  pass(HOUR / 2);
  await first.observe(units(0, 600, { reward: 1 }));
  for (const ending of ["", "-wal"]) copyFileSync(place.store + ending, copy + ending);
  pass(100 * HOUR);
  await using second = await shop({}, { store: copy, now, seed: 2 });
  assert.deepEqual(await second.decide(units(0, 1000)), answers);
  pass(HOUR / 2 - 1);
  assert.equal((await second.observe({ unit: "u999", reward: 1 })).status, "recorded");
  pass(1);
  const { settled, arms } = await second.status();
  assert.deepEqual([settled, arms.reduce((sum, { defaults }) => sum + defaults, 0)], [1000, 399]);
});

Deno.test("a store that fails gives no answer, and the guard is rebuilt from it", async () => {
  for (const written of [false, true]) {
    using place = scratch();
    const [store, heard, { now }] = [await storeAt(place.store), [], testClock()];
    let full = false;
    const sound = store.journal;
    store.journal = async (name) => {
      const journal = await sound(name);
      const append = journal.append.bind(journal);
      journal.append = async (change) => {
        if (!full || written) await append(change);
        if (full) throw new Error("database or disk is full");
      };
      return journal;
    };
    const file = loadGuardFile({ experiments: { shop: SHOP } });
    const notify = (message) => heard.push(message);
    await using guard = shopOf(await guardOn(file, store, { seed: 1, now, notify }));
    await using control = await shop({}, { now });
    assert.deepEqual(await play(guard, 0, 100, pays), await play(control, 0, 100, pays));
    full = true;
    await assert.rejects(guard.decide(units(100, 150)), {
      ...unavailable,
      message: /disk is full/,
    });
    await assert.rejects(guard.status(), unavailable);
    await assert.rejects(shop({}, { store: place.store }), /another guard is writing/);
    assert.equal(guard.guard.readiness, "recovering");
    full = false;
    await until(() => guard.guard.readiness === "ready");
    assert.equal((await guard.status()).decisions, written ? 150 : 100);
    assert.deepEqual(await play(guard, 100, 300, pays), await play(control, 100, 300, pays));
    assert.deepEqual(heard.map((text) => text.slice(0, 16)), [
      "the guard made a",
      '"shop" has dropp',
      "the guard cannot",
      "the guard is rea",
    ]);
  }
});

Deno.test("a writer whose history has moved on cannot append", async () => {
  using place = scratch();
  await using guard = await shop({}, { store: place.store });
  sql(place.store, "update experiments set next = next + 1");
  await assert.rejects(guard.decide({ unit: "a" }), /another guard has written/);
  assert.deepEqual(sql(place.store, "select * from units"), []);
});

Deno.test("history can be read while the guard writes, with no unit and no key in it", async () => {
  using place = scratch();
  await using guard = await shop({}, { store: place.store });
  await play(guard, 0, 1000, pays, 500);
  await guard.decide({ unit: "ada@example.com" });
  const events = [];
  for await (const batch of readHistory(place.store, "shop")) {
    events.push(...batch);
    await guard.decide({ unit: `while ${events.length}` });
  }
  assert.equal(events.filter(({ type }) => type === "ArmServed").length, 1001);
  const [{ key }] = sql(place.store, "select key from experiments");
  assert.doesNotMatch(JSON.stringify(events), new RegExp(`${key}|ada@`));
  await guard.guard.close();
  assert.ok(!readFileSync(place.store, "latin1").includes("ada@"));
  await assert.rejects(readHistory(place.store, "shops").next(), /did you mean "shop"/);
});

Deno.test("a place that is no store is refused, and left as it was", async () => {
  using place = scratch();
  const at = (name) => `${place.folder}/${name}`;
  writeFileSync(
    at("notes.txt"),
    "Not a database, but long enough to be taken for one.\n".repeat(9),
  );
  sql(at("other.db"), "create table orders (id)");
  await (await shop({}, { store: at("newer.db") })).guard.close();
  sql(at("newer.db"), "pragma user_version = 4");
  const before = ["notes.txt", "other.db"].map((name) => readFileSync(at(name)));
  for (
    const [store, message] of [
      [at("notes.txt"), /not a database/],
      [at("other.db"), /another program's database/],
      [at("newer.db"), /has format 4.*upgrade Belay/],
      [at("missing/guard.db"), /no such file or folder/],
      [place.folder, /is a folder/],
      ["mysql://me:secret@localhost/db", /^the store is "mysql:\/\/…"/],
    ]
  ) await assert.rejects(shop({}, { store }), { name: "InputError", message });
  assert.deepEqual(["notes.txt", "other.db"].map((name) => readFileSync(at(name))), before);
});

Deno.test("PostgreSQL", { ignore: NO_POSTGRES }, async (t) => {
  await using server = await startPostgres();
  const store = server.url;
  const query = async (text) => {
    const client = new pg.Client(store);
    await client.connect();
    await client.query(text).finally(() => client.end());
  };

  await t.step("answers as memory does", () => demandAsInMemory(STEPS, {}, store));

  await t.step(
    "a second guard stands by and takes over; one with other experiments works",
    async () => {
      await using first = await shop({}, { store });
      await using second = await shop({}, { store });
      const name = "'); drop table belay_units; --";
      const other = await createGuard({ experiments: { [name]: SHOP } }, { store });
      assert.equal((await other.decide(name, { unit: name })).decision, 1);
      await other.close();
      const answers = await first.decide(units(5000, 5050));
      assert.equal(second.guard.readiness, "standby");
      await assert.rejects(second.decide({ unit: "a" }), unavailable);
      await first.guard.close();
      await until(() => second.guard.readiness === "ready");
      assert.deepEqual(await second.decide(units(5000, 5050)), answers);
    },
  );

  await t.step(
    "a guard outlasts a crash of the database, and never tells its password",
    async () => {
      const heard = [];
      await using guard = await shop({}, { store, notify: (message) => heard.push(message) });
      const answers = await guard.decide(units(6000, 6050));
      await server.stop();
      await assert.rejects(guard.decide({ unit: "a" }), unavailable);
      await assert.rejects(shop({}, { store }), /cannot use the store postgres:\/\/127.0.0.1/);
      await server.start();
      await until(() => guard.guard.readiness === "ready");
      assert.deepEqual(await guard.decide(units(6000, 6050)), answers);
      assert.ok(heard.length >= 2 && !heard.join().includes(PASSWORD.slice(0, 4)));
    },
  );

  await t.step("a deposed writer cannot append", async () => {
    await using guard = await shop({}, { store });
    const { length } = await historyOf(store);
    await query("update belay_experiments set next = next + 1");
    await assert.rejects(guard.decide({ unit: "deposed" }), /another guard has written/);
    await query("update belay_experiments set next = next - 1");
    await until(() => guard.guard.readiness === "ready");
    await guard.status();
    assert.deepEqual((await historyOf(store)).slice(length).map(({ type }) => type), [
      "GuardRestarted",
    ]);
  });
});

Deno.test("a unit's hash is SipHash-2-4, as OpenSSL works it out", () => {
  const hash = hasherFor("000102030405060708090a0b0c0d0e0f");
  assert.deepEqual(["", "a", "ab", "abc", "abcd", "żółw 🐢", "x".repeat(300)].map(hash), [
    "a3817f04ba25a8e66df67214",
    "3835477681c2262f25e57e12",
    "eedac3aa1b708ce119e5f796",
    "0510e52810478f5b2531174a",
    "8d366039c4671198eba91471",
    "c478375cc57e7075ccad5c66",
    "a1deaa7bac17d2d03dd79db7",
  ]);
});
