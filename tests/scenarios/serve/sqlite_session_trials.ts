// A shared transaction that meets a failure, a reset or a deletion.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { SqliteTables } from "../../../scenarios/serve/stores/sqlite.ts";
import { scratch } from "./driving.ts";

const chunkAt = (seq) => ({ seq, decision: null, body: Uint8Array.of(1) });

/** A commit of one event. */
function rowsAt(seq) {
  const small = [chunkAt(seq)];
  return { expected: seq, next: seq + 1, alive: 0, small, large: [], units: [], snapshot: null };
}

/** A store whose experiments 1 and 2 have an event each. */
async function tablesAt(store) {
  const tables = new SqliteTables(store);
  tables.connect();
  for (const [i, name] of ["shop", "other"].entries()) {
    await tables.enrol(name, `key of ${name}`);
    await tables.write(i + 1, rowsAt(0));
  }
  return Object.assign(tables, { [Symbol.asyncDispose]: () => tables.close() });
}

function lengthsIn(store) {
  using database = new DatabaseSync(store);
  return database.prepare("select next from experiments order by id").all().map(({ next }) => next);
}

Deno.test("after a commit has failed, nothing is written outside a transaction", async () => {
  using place = scratch();
  await using tables = await tablesAt(place.store);
  const run = tables.run.bind(tables);
  // On a full disk, SQLite rolls back by itself, and a small write may still fit.
  tables.run = (sql, ...values) => {
    if (sql === "commit") run("rollback");
    if (/^(commit|insert)/.test(sql)) throw new Error("the disk is full");
    return run(sql, ...values);
  };
  await assert.rejects(tables.write(1, { ...rowsAt(1), small: [] }), /full/);
  await assert.rejects(tables.write(2, rowsAt(1)), /full/);
  assert.deepEqual(lengthsIn(place.store), [1, 1]);
});

Deno.test("a store that is moved during a transaction keeps its earlier commits", async () => {
  using place = scratch();
  await using tables = await tablesAt(place.store);
  const noting = assert.rejects(tables.noteTold("shop", "some news"));
  const moved = `${place.folder}/moved.db`;
  renameSync(place.store, moved);
  assert.throws(() => tables.check(), /while in use/);
  tables.reset();
  await noting;
  assert.deepEqual(lengthsIn(moved), [1, 1]);
});

Deno.test("a merge that ends after its experiment is deleted leaves nothing to the next", async () => {
  using place = scratch();
  await using tables = await tablesAt(place.store);
  await tables.write(2, rowsAt(1));
  await tables.remove("other", { file: null }, 0);
  while (await tables.purge());
  assert.equal(await tables.merge(2, chunkAt(1), 2), false);
  await tables.enrol("next", "key of next");
  assert.deepEqual(tables.chunksFrom(tables.experiment("next").id, 0, 9), []);
});
