// The least that a durable decision takes: Hono, a keyed hash, a look-up and two inserts, committed
// in groups, with no learner and no ledger.
import { createHmac, randomBytes } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { Hono } from "hono";

const database = new DatabaseSync("bare.sqlite");
database.exec(`
  pragma journal_mode = wal;
  pragma synchronous = full;
  create table events (sequence integer primary key, event text);
  create table units (hash blob primary key, decision integer) without rowid;
`);
const find = database.prepare("select decision from units where hash = ?");
const addEvent = database.prepare("insert into events values (?, ?)");
const addUnit = database.prepare("insert into units values (?, ?)");
const key = randomBytes(32);
let decisions = 0;
let group: Promise<void> | undefined;

/** Joins the open transaction, which commits once the requests at hand are in it. */
function committed(): Promise<void> {
  return group ??= new Promise((resolve) => {
    database.exec("begin");
    setImmediate(() => {
      database.exec("commit");
      group = undefined;
      resolve();
    });
  });
}

const app = new Hono().post("/v1/experiments/:name/decide", async (c) => {
  const { unit } = await c.req.json<{ unit: string }>();
  const hash = createHmac("sha256", key).update(unit).digest().subarray(0, 16);
  const durable = committed();
  const known = find.get(hash)?.decision;
  const answer = {
    arm: "control",
    value: "control",
    probability: 1,
    decision: known ?? ++decisions,
  };
  if (!known) {
    addEvent.run(decisions, JSON.stringify({ ...answer, at: Date.now() }));
    addUnit.run(hash, decisions);
  }
  await durable;
  return c.json(answer);
});

Deno.serve({
  hostname: "127.0.0.1",
  port: 0,
  onListen: ({ port }) => console.log(`http://127.0.0.1:${port}`),
}, app.fetch);
