import { lost } from "./lost.ts";
import * as SQL from "./postgres_schema.ts";
import { PostgresSession } from "./postgres_session.ts";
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

function columns<Row>(rows: readonly Row[], ...keys: (keyof Row)[]): unknown[][] {
  return keys.map((key) => rows.map((row) => row[key]));
}

/** A store in PostgreSQL. Its one connection holds a lock on each experiment that it writes. */
export class PostgresTables implements Tables {
  readonly name: string;
  readonly #session: PostgresSession;
  readonly shared = true;
  #hadTables = false;
  #canShare = false;
  #isUpgraded = false;
  /** What this session last said of itself as a server. */
  #joined = "";

  constructor(url: string) {
    this.#session = new PostgresSession(url);
    this.name = this.#session.name;
  }

  async connect(): Promise<void> {
    await this.visit();
    await this.#query(SQL.SESSION);
    if (!await this.#hasTables()) await this.#query(SQL.SCHEMA);
    if (!await this.#has("belay_news")) await this.#query(SQL.SHARING);
    [this.#hadTables, this.#canShare, this.#isUpgraded, this.#joined] = [true, true, false, ""];
  }

  async visit(): Promise<void> {
    await this.#session.open();
    if (await this.#hasTables()) demandFormat(this.name, await this.#format());
    this.#canShare = await this.#has("belay_servers");
  }

  async survey(team: string, address?: string): Promise<Survey> {
    if (!this.#canShare) return { listings: [], servers: 0 };
    if (address && this.#joined !== team + address) await this.#query(SQL.JOIN, [team, address]);
    this.#joined = team + address;
    type Found = { listings: Listing[]; servers: number };
    return (await this.#query<Found>(SQL.SURVEY, [team], "survey"))[0];
  }

  async acquire(experiments: readonly string[]): Promise<boolean> {
    const sql = `select pg_try_advisory_lock(${SQL.lockOf("$1")}) as ours`;
    // In one order, so that two guards that start together do not each take half.
    const names = [...experiments].sort();
    for (const [i, name] of names.entries()) {
      if ((await this.#query<{ ours: boolean }>(sql, [name]))[0].ours) continue;
      for (const taken of names.slice(0, i)) await this.release(taken);
      return false;
    }
    // Only now, so that a standby leaves an earlier release's writer alone.
    if (await this.#isEarlier()) await this.#query(SQL.UPGRADE);
    return this.#isUpgraded = true;
  }

  async release(experiment: string): Promise<void> {
    await this.#query(`select pg_advisory_unlock(${SQL.lockOf("$1")})`, [experiment]);
  }

  async definition(name: string): Promise<StoredDefinition | undefined> {
    const sql =
      "select file, body, deleted is not null as deleted from belay_definitions where name = $1";
    return this.#canShare ? (await this.#query<StoredDefinition>(sql, [name]))[0] : undefined;
  }

  async remove(name: string, { file }: StoredDefinition, at: number): Promise<void> {
    await this.#query(SQL.REMOVE, [name, file, at]);
  }

  async purge(): Promise<boolean> {
    const removed = "select id from belay_experiments where next < 0 limit 1";
    const [{ id } = {}] = await this.#query<{ id: number }>(removed);
    if (id === undefined) return false;
    for (const [table, , rows] of PURGED) {
      // It goes by the rows found, since another server may be first to delete them.
      const sql = `with found as materialized (
          select ctid as place from belay_${table} where experiment = $1 limit ${rows}
        ), gone as (delete from belay_${table} where ctid = any(array(table found)))
        select 1 from found limit 1`;
      if ((await this.#query(sql, [id])).length > 0) return true;
    }
    await this.#query("delete from belay_experiments where id = $1", [id]);
    return true;
  }

  async wasTold(id: string): Promise<boolean> {
    return (await this.#query("select 1 from belay_news where id = $1", [id])).length > 0;
  }

  async noteTold(name: string, id: string): Promise<void> {
    const sql = `insert into belay_news select $1, id from belay_experiments where name = $2
      on conflict do nothing`;
    await this.#query(sql, [id, name]);
  }

  async #format(): Promise<number> {
    return (await this.#query<{ version: number }>("table belay_format"))[0].version;
  }

  /** Whether the tables are still those of format 1. Another guard may upgrade them at any time. */
  async #isEarlier(): Promise<boolean> {
    return !(this.#isUpgraded ||= await this.#format() >= STORE_FORMAT);
  }

  async #has(table: string): Promise<boolean> {
    return (await this.#query("select 1 where to_regclass($1) is not null", [table])).length > 0;
  }

  async #hasTables(): Promise<boolean> {
    const found = await this.#has("belay_format");
    if (found || !this.#hadTables) return found;
    throw lost(this.name, "lost its tables");
  }

  #query<Row>(text: string, values?: unknown[], name?: string): Promise<Row[]> {
    return this.#session.query(text, values, name);
  }

  async names(): Promise<string[]> {
    if (!await this.#hasTables()) return [];
    const sql = "select name from belay_experiments where next > 0 order by id";
    return (await this.#query<{ name: string }>(sql)).map(({ name }) => name);
  }

  async enrol(name: string, key: string): Promise<void> {
    const sql = "insert into belay_experiments (name, key) values ($1, $2) on conflict do nothing";
    await this.#query(sql, [name, key]);
  }

  async experiment(name: string): Promise<ExperimentRow | undefined> {
    if (!this.#hadTables && !await this.#hasTables()) return undefined;
    const sql = "select id, key, next, alive from belay_experiments where name = $1";
    return (await this.#query<ExperimentRow>(sql, [name]))[0];
  }

  units(id: number, units: readonly string[]): Promise<UnitRow[]> {
    return this.#query(SQL.UNITS, [id, units], "units");
  }

  async chunksFrom(id: number, seq: number, limit: number): Promise<Chunk[]> {
    return this.#query(await this.#isEarlier() ? SQL.SMALL_CHUNKS : SQL.CHUNKS_FROM, [
      id,
      seq,
      limit,
    ]);
  }

  chunksDeciding(id: number, from: number, to: number): Promise<Chunk[]> {
    return this.#query(SQL.CHUNKS_DECIDING, [id, from, to]);
  }

  smallChunks(id: number, after: number, limit: number): Promise<Chunk[]> {
    return this.#query(SQL.SMALL_CHUNKS, [id, after + 1, limit]);
  }

  async merge(id: number, { seq, decision, body }: Chunk, end: number): Promise<boolean> {
    return (await this.#query(SQL.MERGE, [id, seq, decision, body, end])).length > 0;
  }

  async snapshot(id: number): Promise<Uint8Array | undefined> {
    if (await this.#isEarlier()) return undefined;
    const sql = "select body from belay_snapshots where experiment = $1";
    return (await this.#query<Chunk>(sql, [id]))[0]?.body;
  }

  async saveSnapshot(id: number, body: Uint8Array): Promise<void> {
    const sql = `insert into belay_snapshots values ($1, $2)
      on conflict (experiment) do update set body = excluded.body`;
    await this.#query(sql, [id, body]);
  }

  async part(id: number, hash: string): Promise<Uint8Array | undefined> {
    const sql = "select body from belay_snapshot_parts where experiment = $1 and hash = $2";
    return (await this.#query<Chunk>(sql, [id, hash]))[0]?.body;
  }

  async savePart(id: number, hash: string, body: Uint8Array): Promise<void> {
    const sql = `insert into belay_snapshot_parts values ($1, $2, $3)
      on conflict (experiment, hash) do update set body = excluded.body`;
    await this.#query(sql, [id, hash, body]);
  }

  async dropParts(id: number, kept: readonly string[]): Promise<boolean> {
    const sql = `delete from belay_snapshot_parts where ctid = any(array(
      select ctid from belay_snapshot_parts where experiment = $1 and hash <> all($2::text[])
      limit ${PURGED_PARTS})) returning 1`;
    return (await this.#query(sql, [id, kept])).length > 0;
  }

  async write(id: number, rows: Rows): Promise<boolean> {
    const values = [
      ...[id, rows.expected, rows.next, rows.alive],
      ...columns(rows.small, "seq", "decision", "body"),
      ...columns(rows.large, "seq", "decision", "body"),
      ...columns(rows.units, "unit", "decision", "report"),
      ...[rows.snapshot, !!rows.definition, rows.definition?.file, rows.definition?.body],
    ];
    return (await this.#query(SQL.WRITE, values, "write")).length === 1;
  }

  async check(): Promise<void> {
    await this.#query("select 1");
  }

  reset(): Promise<void> {
    return this.#session.close();
  }

  close(): Promise<void> {
    return this.reset();
  }
}
