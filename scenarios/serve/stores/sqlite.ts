import { existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { InputError } from "../../../streams/model/errors.ts";
import { asInputError } from "../../support/files/system.ts";
import { lost } from "./lost.ts";
import { demandNotEmptied, StoreFiles, temporaryCopy } from "./sqlite_files.ts";
import * as SQL from "./sqlite_schema.ts";
import type { Listing, StoredDefinition, Survey } from "./store.ts";
import {
  type Chunk,
  demandFormat,
  type ExperimentRow,
  PURGED,
  PURGED_PARTS,
  type Rows,
  STORE_FORMAT,
  type Tables,
  type UnitRow,
} from "./tables.ts";

/** SQLite's words for a folder in which it cannot make the -wal and -shm files. */
const CANNOT_WRITE = /unable to open database|readonly database/;

/** A store in one SQLite file. */
export class SqliteTables implements Tables {
  readonly shared = false;
  #database: DatabaseSync | undefined;
  #lock: DatabaseSync | undefined;
  readonly #statements = new Map<string, StatementSync>();
  #files: StoreFiles | undefined;
  /** The `seq` that each experiment's history has come to, by its id, as this guard wrote it. */
  readonly #written = new Map<number, number>();
  /** Whether another program has touched the files since they were last found whole. */
  #suspect = false;
  #loss: InputError | undefined;
  #copy: ReturnType<typeof temporaryCopy> | undefined;

  constructor(readonly name: string) {}

  connect(): void {
    if (this.#files && !existsSync(this.name)) this.#loss ??= lost(this.name, "was deleted");
    if (this.#loss) throw this.#loss;
    if (existsSync(this.name)) demandNotEmptied(this.name);
    try {
      // It holds the key of the units' hashes.
      if (!existsSync(this.name)) writeFileSync(this.name, "", { mode: 0o600, flag: "a" });
    } catch (error) {
      throw asInputError(error, `create the store ${this.name}`);
    }
    if (this.#files) this.#demandWhole();
    const database = this.#open(false);
    // This writes the header, so that a file which has a lock is never empty.
    database.exec("pragma journal_mode = wal; pragma synchronous = full");
    this.#lock ??= this.#takeLock();
    database.exec("pragma cache_size = -32768; pragma wal_autocheckpoint = 8192");
    if (this.#isEmpty()) database.exec(SQL.SCHEMA);
    if (this.#format() < STORE_FORMAT) database.exec(`begin; ${SQL.SINCE_FORMAT_1}; commit`);
    database.exec(SQL.NEWS);
    this.#files = new StoreFiles(this.name);
  }

  /** The file's lock covers every experiment. */
  acquire(): boolean {
    return true;
  }

  release(): Promise<void> {
    return Promise.resolve();
  }

  survey(): Survey {
    const sql = "select name, file, deleted is not null as deleted, null as owner from definitions";
    return { listings: this.#format() < STORE_FORMAT ? [] : this.#all<Listing>(sql), servers: 0 };
  }

  definition(name: string): StoredDefinition | undefined {
    const sql = "select file, body, deleted is not null as deleted from definitions where name = ?";
    return this.#format() < STORE_FORMAT ? undefined : this.#all<StoredDefinition>(sql, name)[0];
  }

  remove(name: string, { file }: StoredDefinition, at: number): void {
    const { id, key } = this.experiment(name)!;
    this.#transact(() => {
      this.#run("update experiments set name = ?, next = -1 where id = ?", key, id);
      this.#run("insert or replace into definitions values (?, ?, null, ?)", name, file, at);
    });
    this.#written.delete(id);
  }

  purge(): boolean {
    const [{ id } = {}] = this.#all<{ id: number }>("select id from experiments where next < 0");
    if (id === undefined) return false;
    return this.#transact(() => {
      for (const [table, key, rows] of PURGED) {
        const sql = `delete from ${table} where experiment = ?1 and ${key} in (
          select ${key} from ${table} where experiment = ?1 limit ${rows})`;
        if (this.#run(sql, id) > 0) return true;
      }
      this.#run("delete from experiments where id = ?", id);
      return true;
    });
  }

  wasTold(id: string): boolean {
    return this.#all("select 1 from news where id = ?", id).length > 0;
  }

  noteTold(name: string, id: string): void {
    const sql = "insert or ignore into news select ?, id from experiments where name = ?";
    this.#transact(() => this.#run(sql, id, name));
  }

  /** If it throws, the `reset` that follows rolls the transaction back. */
  #transact<Result>(work: () => Result): Result {
    this.#demandSameFiles();
    this.#run("begin immediate");
    const result = work();
    this.#run("commit");
    this.#demandSameFiles(true);
    return result;
  }

  /** After a failure, the guard goes on only from a store that holds all that it has answered. */
  #demandWhole(): void {
    try {
      this.#open(true);
      const sql = "select 1 from experiments where id = ? and next >= ?";
      const isWhole = !this.#isEmpty() &&
        [...this.#written].every((head) => this.#all(sql, ...head).length > 0) &&
        (!this.#suspect ||
          this.#all<{ quick_check: string }>("pragma quick_check(1)")[0].quick_check === "ok");
      if (!isWhole) throw this.#loss = lost(this.name, "lost some of its history");
      this.#suspect = false;
    } catch (error) {
      if (!/malformed|not a database/.test((error as Error).message)) throw error;
      throw this.#loss = lost(this.name, "was damaged");
    } finally {
      this.#disconnect();
    }
  }

  #demandSameFiles(written: boolean = false): void {
    try {
      this.#files?.demandUnchanged(written);
    } catch (error) {
      this.#suspect = true;
      if (error instanceof InputError) this.#loss = error;
      throw error;
    }
  }

  visit(): void {
    if (!existsSync(this.name)) throw new InputError(`there is no store at ${this.name}`);
    try {
      this.#open(true);
    } catch (error) {
      if (!CANNOT_WRITE.test((error as Error).message)) throw error;
      this.#disconnect();
      this.#copy = temporaryCopy(this.name);
      this.#open(true, this.#copy.path);
    }
  }

  #open(readOnly: boolean, path: string = this.name): DatabaseSync {
    if (statSync(this.name).isDirectory()) {
      throw new InputError(`${this.name} is a folder; give the store a file's name`);
    }
    this.#database = new DatabaseSync(path, { readOnly });
    this.#database.exec("pragma busy_timeout = 1000");
    const [{ application_id }] = this.#all<{ application_id: number }>("pragma application_id");
    if (application_id !== SQL.APPLICATION && !this.#isEmpty()) {
      throw new InputError(`${this.name} is another program's database; give the store a new file`);
    }
    demandFormat(this.name, this.#format());
    return this.#database;
  }

  #format(): number {
    return this.#all<{ user_version: number }>("pragma user_version")[0].user_version;
  }

  #isEmpty(): boolean {
    return this.#all("select 1 from sqlite_schema limit 1").length === 0;
  }

  /** A lock on the store itself would keep readers out. The system frees this one on any exit. */
  #takeLock(): DatabaseSync {
    const lock = new DatabaseSync(`${realpathSync(this.name)}-lock`);
    try {
      lock.exec("pragma journal_mode = memory; begin exclusive");
      return lock;
    } catch (error) {
      lock.close();
      if (!/locked/.test((error as Error).message)) throw error;
      throw new InputError(
        `another guard is writing to ${this.name}, and SQLite allows one; stop that one, give ` +
          `this one a store of its own, or use PostgreSQL, where it would stand by`,
      );
    }
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#database!.prepare(sql));
    return statement;
  }

  #all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  #run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepared(sql).run(...values).changes);
  }

  names(): string[] {
    if (this.#isEmpty()) return [];
    return this.#all<{ name: string }>("select name from experiments where next > 0 order by id")
      .map(({ name }) => name);
  }

  enrol(name: string, key: string): void {
    this.#run("insert or ignore into experiments (name, key) values (?, ?)", name, key);
    this.#demandSameFiles(true);
  }

  experiment(name: string): ExperimentRow | undefined {
    const sql = "select id, key, next, alive from experiments where name = ?";
    return this.#all<ExperimentRow>(sql, name)[0];
  }

  units(id: number, units: readonly string[]): UnitRow[] {
    this.#demandSameFiles();
    return this.#all(SQL.UNITS, id, JSON.stringify(units));
  }

  chunksFrom(id: number, seq: number, limit: number): Chunk[] {
    const sql = this.#format() < STORE_FORMAT ? SQL.SMALL_CHUNKS : SQL.CHUNKS_FROM;
    return this.#all(sql, id, seq, limit);
  }

  chunksDeciding(id: number, from: number, to: number): Chunk[] {
    return this.#all(SQL.CHUNKS_DECIDING, id, from, to);
  }

  smallChunks(id: number, after: number, limit: number): Chunk[] {
    return this.#all(SQL.SMALL_CHUNKS, id, after + 1, limit);
  }

  merge(id: number, { seq, decision, body }: Chunk, end: number): boolean {
    const add = "insert or ignore into large_events values (?, ?, ?, ?)";
    const drop = "delete from events where experiment = ? and seq >= ? and seq < ?";
    return this.#transact(() =>
      this.#run(add, id, seq, decision, body) > 0 && this.#run(drop, id, seq, end) > 0
    );
  }

  snapshot(id: number): Uint8Array | undefined {
    if (this.#format() < STORE_FORMAT) return undefined;
    return this.#all<Chunk>("select body from snapshots where experiment = ?", id)[0]?.body;
  }

  saveSnapshot(id: number, body: Uint8Array): void {
    this.#transact(() => this.#run("insert or replace into snapshots values (?, ?)", id, body));
  }

  part(id: number, hash: string): Uint8Array | undefined {
    const sql = "select body from snapshot_parts where experiment = ? and hash = ?";
    return this.#all<Chunk>(sql, id, hash)[0]?.body;
  }

  savePart(id: number, hash: string, body: Uint8Array): void {
    const sql = "insert or replace into snapshot_parts values (?, ?, ?)";
    this.#transact(() => this.#run(sql, id, hash, body));
  }

  dropParts(id: number, kept: readonly string[]): boolean {
    const sql = `delete from snapshot_parts where rowid in (select rowid from snapshot_parts
      where experiment = ? and hash not in (select value from json_each(?)) limit ${PURGED_PARTS})`;
    return this.#transact(() => this.#run(sql, id, JSON.stringify(kept)) > 0);
  }

  write(id: number, rows: Rows): boolean {
    const sql = "update experiments set next = ?, alive = ? where id = ? and next = ?";
    const ours = this.#transact(() => {
      if (this.#run(sql, rows.next, rows.alive, id, rows.expected) !== 1) return false;
      this.#insert(id, rows);
      return true;
    });
    if (ours) this.#written.set(id, rows.next);
    return ours;
  }

  #insert(id: number, { small, large, units, snapshot, definition }: Rows): void {
    if (definition) {
      const sql =
        "insert or replace into definitions select name, ?, ?, null from experiments where id = ?";
      this.#run(sql, definition.file, definition.body, id);
    }
    for (const { seq, decision, body } of small) {
      this.#run("insert into events values (?, ?, ?, ?)", id, seq, decision, body);
    }
    for (const { seq, decision, body } of large) {
      this.#run("insert into large_events values (?, ?, ?, ?)", id, seq, decision, body);
    }
    for (const { unit, decision, report } of units) {
      this.#run(SQL.PUT_UNIT, id, unit, decision, report);
    }
    if (snapshot) this.#run("insert or replace into snapshots values (?, ?)", id, snapshot);
  }

  check(): Promise<void> {
    return new Promise((resolve) => resolve(this.#demandSameFiles()));
  }

  #disconnect(): void {
    const database = this.#database;
    this.#database = undefined;
    this.#statements.clear();
    database?.close();
  }

  #unlock(): void {
    this.#lock?.close();
    this.#lock = undefined;
  }

  reset(): Promise<void> {
    if (this.#database) this.#files?.prepareToClose();
    try {
      // Closing leaves the -wal of a file that has moved, and it would corrupt the file now there.
      if (this.#loss) this.#database?.exec("pragma wal_checkpoint(truncate)");
    } catch {
      // The loss has been reported, and there is no more to save.
    }
    this.#disconnect();
    // The lock's own file may be gone, so it is taken again.
    if (this.#suspect) this.#unlock();
    return Promise.resolve();
  }

  async close(): Promise<void> {
    await this.reset();
    this.#unlock();
    this.#copy?.remove();
  }
}
