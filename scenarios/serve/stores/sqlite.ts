import * as SQL from "./sqlite_schema.ts";
import { SqliteSession } from "./sqlite_session.ts";
import type { Listing, MaybePromise, StoredDefinition, Survey } from "./store.ts";
import {
  type Chunk,
  type ExperimentRow,
  PURGED,
  PURGED_PARTS,
  type Rows,
  STORE_FORMAT,
  type Tables,
  type UnitRow,
} from "./tables.ts";

/** A store in one SQLite file. */
export class SqliteTables extends SqliteSession implements Tables {
  readonly shared = false;

  /** The file's lock covers every experiment. */
  acquire(): boolean {
    return true;
  }

  release(): void {}

  survey(): Survey {
    const sql = "select name, file, deleted is not null as deleted, null as owner from definitions";
    return { listings: this.format() < STORE_FORMAT ? [] : this.all<Listing>(sql), servers: 0 };
  }

  definition(name: string): StoredDefinition | undefined {
    const sql = "select file, body, deleted is not null as deleted from definitions where name = ?";
    return this.format() < STORE_FORMAT ? undefined : this.all<StoredDefinition>(sql, name)[0];
  }

  async remove(name: string, { file }: StoredDefinition, at: number): Promise<void> {
    const { id, key } = this.experiment(name)!;
    await this.transact(() => {
      this.run("update experiments set name = ?, next = -1 where id = ?", key, id);
      this.run("insert or replace into definitions values (?, ?, null, ?)", name, file, at);
    });
    this.written.delete(id);
  }

  purge(): MaybePromise<boolean> {
    const [{ id } = {}] = this.all<{ id: number }>("select id from experiments where next < 0");
    if (id === undefined) return false;
    return this.transact(() => {
      for (const [table, key, rows] of PURGED) {
        const sql = `delete from ${table} where experiment = ?1 and ${key} in (
          select ${key} from ${table} where experiment = ?1 limit ${rows})`;
        if (this.run(sql, id) > 0) return true;
      }
      this.run("delete from experiments where id = ?", id);
      return true;
    });
  }

  wasTold(id: string): boolean {
    return this.all("select 1 from news where id = ?", id).length > 0;
  }

  async noteTold(name: string, id: string): Promise<void> {
    const sql = "insert or ignore into news select ?, id from experiments where name = ?";
    await this.transact(() => this.run(sql, id, name));
  }

  names(): string[] {
    if (this.isEmpty()) return [];
    return this.all<{ name: string }>("select name from experiments where next > 0 order by id")
      .map(({ name }) => name);
  }

  async enrol(name: string, key: string): Promise<void> {
    const sql = "insert or ignore into experiments (name, key) values (?, ?)";
    await this.transact(() => this.run(sql, name, key));
  }

  experiment(name: string): ExperimentRow | undefined {
    const sql = "select id, key, next, alive from experiments where name = ?";
    return this.all<ExperimentRow>(sql, name)[0];
  }

  units(id: number, units: readonly string[]): UnitRow[] {
    this.demandSameFilesOnce();
    return this.all(SQL.UNITS, id, JSON.stringify(units));
  }

  chunksFrom(id: number, seq: number, limit: number): Chunk[] {
    const sql = this.format() < STORE_FORMAT ? SQL.SMALL_CHUNKS : SQL.CHUNKS_FROM;
    return this.all(sql, id, seq, limit);
  }

  chunksDeciding(id: number, from: number, to: number): Chunk[] {
    return this.all(SQL.CHUNKS_DECIDING, id, from, to);
  }

  smallChunks(id: number, after: number, limit: number): Chunk[] {
    return this.all(SQL.SMALL_CHUNKS, id, after + 1, limit);
  }

  merge(id: number, { seq, decision, body }: Chunk, end: number): Promise<boolean> {
    // Its experiment may have been purged meanwhile, and the next one to be made gets the same id.
    const add = `insert or ignore into large_events
      select experiment, seq, ?3, ?4 from events where experiment = ?1 and seq = ?2`;
    const drop = "delete from events where experiment = ? and seq >= ? and seq < ?";
    return this.transact(() =>
      this.run(add, id, seq, decision, body) > 0 && this.run(drop, id, seq, end) > 0
    );
  }

  snapshot(id: number): Uint8Array | undefined {
    if (this.format() < STORE_FORMAT) return undefined;
    return this.all<Chunk>("select body from snapshots where experiment = ?", id)[0]?.body;
  }

  async saveSnapshot(id: number, body: Uint8Array): Promise<void> {
    await this.transact(() => this.run("insert or replace into snapshots values (?, ?)", id, body));
  }

  part(id: number, hash: string): Uint8Array | undefined {
    const sql = "select body from snapshot_parts where experiment = ? and hash = ?";
    return this.all<Chunk>(sql, id, hash)[0]?.body;
  }

  async savePart(id: number, hash: string, body: Uint8Array): Promise<void> {
    const sql = "insert or replace into snapshot_parts values (?, ?, ?)";
    await this.transact(() => this.run(sql, id, hash, body));
  }

  dropParts(id: number, kept: readonly string[]): Promise<boolean> {
    const sql = `delete from snapshot_parts where rowid in (select rowid from snapshot_parts
      where experiment = ? and hash not in (select value from json_each(?)) limit ${PURGED_PARTS})`;
    return this.transact(() => this.run(sql, id, JSON.stringify(kept)) > 0);
  }

  async write(id: number, rows: Rows): Promise<boolean> {
    const sql = "update experiments set next = ?, alive = ? where id = ? and next = ?";
    const ours = await this.transact(() => {
      if (this.run(sql, rows.next, rows.alive, id, rows.expected) !== 1) return false;
      this.#insert(id, rows);
      return true;
    });
    if (ours) this.written.set(id, rows.next);
    return ours;
  }

  #insert(id: number, { small, large, units, snapshot, definition }: Rows): void {
    if (definition) {
      const sql =
        "insert or replace into definitions select name, ?, ?, null from experiments where id = ?";
      this.run(sql, definition.file, definition.body, id);
    }
    for (const { seq, decision, body } of small) {
      this.run("insert into events values (?, ?, ?, ?)", id, seq, decision, body);
    }
    for (const { seq, decision, body } of large) {
      this.run("insert into large_events values (?, ?, ?, ?)", id, seq, decision, body);
    }
    for (const { unit, decision, report } of units) {
      this.run(SQL.PUT_UNIT, id, unit, decision, report);
    }
    if (snapshot) this.run("insert or replace into snapshots values (?, ?)", id, snapshot);
  }
}
