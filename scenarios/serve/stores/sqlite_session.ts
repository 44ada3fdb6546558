import { existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../../../streams/model/errors.ts";
import { asInputError } from "../../support/files/system.ts";
import { lost } from "./lost.ts";
import { demandNotEmptied, StoreFiles, temporaryCopy } from "./sqlite_files.ts";
import * as SQL from "./sqlite_schema.ts";
import { demandFormat, STORE_FORMAT } from "./tables.ts";

/** SQLite's words for a folder in which it cannot make the -wal and -shm files. */
const CANNOT_WRITE = /unable to open database|readonly database/;

/** For a new store. Each unit changes a page of its own, so half the usual size halves a commit. */
const PAGE_BYTES = 2048;

/**
 * Commits. Every caller waits for a checkpoint, so small commits get short ones. Large commits reach
 * SQLite's own limit first, which is set high, since they change the same pages again and again.
 */
const CHECKPOINT_EVERY = 200;

/** An open transaction. */
interface Group {
  readonly committed: Promise<void>;
  failure?: unknown;
}

/** One connection to an SQLite file at a time, with its lock and its transactions. */
export class SqliteSession {
  #database: DatabaseSync | undefined;
  #lock: DatabaseSync | undefined;
  readonly #statements = new Map<string, StatementSync>();
  #files: StoreFiles | undefined;
  /** The `seq` that each experiment's history has come to, by its id, as this guard wrote it. */
  protected readonly written = new Map<number, number>();
  /** Whether another program has touched the files since they were last found whole. */
  #suspect = false;
  #justLooked = false;
  #commits = 0;
  #group: Group | undefined;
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
    database.exec(`pragma page_size = ${PAGE_BYTES}; pragma journal_mode = wal`);
    database.exec("pragma synchronous = full");
    this.#lock ??= this.#takeLock();
    database.exec("pragma cache_size = -32768; pragma wal_autocheckpoint = 8192");
    if (this.isEmpty()) database.exec(SQL.SCHEMA);
    if (this.format() < STORE_FORMAT) database.exec(`begin; ${SQL.SINCE_FORMAT_1}; commit`);
    database.exec(SQL.NEWS);
    this.#files = new StoreFiles(this.name);
  }

  /**
   * All the work of one pass of the event loop shares a transaction, so that many experiments wait
   * for the disk once. If any of it throws, all of it fails, and the `reset` that follows rolls it back.
   */
  protected async transact<Result>(work: () => Result): Promise<Result> {
    this.demandSameFilesOnce();
    const group = this.#group ??= this.#begin();
    let result!: Result;
    try {
      if (!group.failure) result = work();
    } catch (error) {
      group.failure = error;
    }
    await group.committed;
    return result;
  }

  #begin(): Group {
    this.run("begin immediate");
    const group: Group = {
      committed: setImmediate().then(() => {
        if (group.failure) throw group.failure;
        try {
          this.run("commit");
        } catch (error) {
          // SQLite may have rolled back, and each statement of later work would then stand alone.
          throw group.failure = error;
        }
        this.#group = undefined;
        if (++this.#commits % CHECKPOINT_EVERY === 0) this.all("pragma wal_checkpoint(passive)");
        this.#demandSameFiles(true);
      }),
    };
    return group;
  }

  /** After a failure, the guard goes on only from a store that holds all that it has answered. */
  #demandWhole(): void {
    try {
      this.#open(true);
      const sql = "select 1 from experiments where id = ? and next >= ?";
      const isWhole = !this.isEmpty() &&
        [...this.written].every((head) => this.all(sql, ...head).length > 0) &&
        (!this.#suspect ||
          this.all<{ quick_check: string }>("pragma quick_check(1)")[0].quick_check === "ok");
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

  /** A turn reads and then writes, in one pass of the event loop, and one look does for both. */
  protected demandSameFilesOnce(): void {
    if (this.#justLooked) return;
    this.#demandSameFiles();
    this.#justLooked = true;
    setImmediate().then(() => this.#justLooked = false);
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
    const [{ application_id }] = this.all<{ application_id: number }>("pragma application_id");
    if (application_id !== SQL.APPLICATION && !this.isEmpty()) {
      throw new InputError(`${this.name} is another program's database; give the store a new file`);
    }
    demandFormat(this.name, this.format());
    return this.#database;
  }

  protected format(): number {
    return this.all<{ user_version: number }>("pragma user_version")[0].user_version;
  }

  protected isEmpty(): boolean {
    return this.all("select 1 from sqlite_schema limit 1").length === 0;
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
          `this one a store of its own, or use PostgreSQL, which several can share`,
      );
    }
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#database!.prepare(sql));
    return statement;
  }

  protected all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  protected run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepared(sql).run(...values).changes);
  }

  check(): void {
    this.#demandSameFiles();
  }

  #disconnect(): void {
    const database = this.#database;
    if (this.#group) this.#group.failure ??= new Error("it was closed before the commit");
    this.#database = this.#group = undefined;
    this.#statements.clear();
    database?.close();
  }

  #unlock(): void {
    this.#lock?.close();
    this.#lock = undefined;
  }

  reset(): void {
    if (this.#database) this.#files?.prepareToClose();
    try {
      // No checkpoint runs within a transaction.
      if (this.#loss && this.#database?.isTransaction) this.#database.exec("rollback");
      // Closing leaves the -wal of a file that has moved, and it would corrupt the file now there.
      if (this.#loss) this.#database?.exec("pragma wal_checkpoint(truncate)");
    } catch {
      // The loss has been reported, and there is no more to save.
    }
    this.#disconnect();
    // The lock's own file may be gone, so it is taken again.
    if (this.#suspect) this.#unlock();
  }

  close(): void {
    this.reset();
    this.#unlock();
    this.#copy?.remove();
  }
}
