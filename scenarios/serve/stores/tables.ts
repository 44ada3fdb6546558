import { InputError } from "../../../streams/model/errors.ts";
import type { MaybePromise, Store, StoredDefinition } from "./store.ts";

/** The version of the tables' layout, which docs/guard.md describes. */
export const STORE_FORMAT = 3;

export interface ExperimentRow {
  readonly id: number;
  readonly key: string;
  /** The `seq` that is due. */
  readonly next: number;
  readonly alive: number;
}

/** How many rows of a removed experiment are deleted at a time, from each table. */
const PURGED_ROWS = 500;

/** The same for a snapshot's parts. */
export const PURGED_PARTS = 8;

/** The tables that hold an experiment's rows, each with its key and that number. */
export const PURGED: readonly (readonly [table: string, key: string, rows: number])[] = [
  ["events", "seq", PURGED_ROWS],
  ["large_events", "seq", 100],
  ["units", "unit", PURGED_ROWS],
  ["snapshot_parts", "hash", PURGED_PARTS],
  ["news", "id", PURGED_ROWS],
  ["snapshots", "experiment", 1],
];

/** Some lines of the log, deflated. Each chunk can be read by itself. */
export interface Chunk {
  readonly seq: number;
  /** The last decision that it makes, if it makes any. */
  readonly decision: number | null;
  readonly body: Uint8Array;
}

/** Packed as in unit_rows.ts. */
export interface UnitRow {
  readonly unit: string;
  /** Null in a row that is written leaves the one that is there. */
  readonly decision: Uint8Array | null;
  readonly report: Uint8Array | null;
}

/** One transaction. */
export interface Rows {
  readonly expected: number;
  readonly next: number;
  readonly alive: number;
  /**
   * The small chunks will be merged into large ones. They have a table of their own, since
   * PostgreSQL frees a page of an index only when all its entries have gone.
   */
  readonly small: readonly Chunk[];
  readonly large: readonly Chunk[];
  /** These replace any that are there. */
  readonly units: readonly UnitRow[];
  readonly definition: StoredDefinition | undefined;
  readonly snapshot: Uint8Array | null;
}

/** What a database does for a store. Ranges of decisions include both ends. */
export interface Tables extends Omit<Store, "durable" | "journal" | "peek"> {
  /** The experiments that have a history. */
  names(): MaybePromise<string[]>;
  /** Adds an experiment, unless it is there. */
  enrol(name: string, key: string): MaybePromise<void>;
  experiment(name: string): MaybePromise<ExperimentRow | undefined>;
  units(id: number, units: readonly string[]): MaybePromise<UnitRow[]>;
  /** In order, from the last large chunk that starts at or before `seq`, and any small one at it. */
  chunksFrom(id: number, seq: number, limit: number): MaybePromise<Chunk[]>;
  chunksDeciding(id: number, from: number, to: number): MaybePromise<Chunk[]>;
  smallChunks(id: number, after: number, limit: number): MaybePromise<Chunk[]>;
  /** Puts a chunk in the place of the small ones up to `end`, at once. False if that was done before. */
  merge(id: number, chunk: Chunk, end: number): MaybePromise<boolean>;
  /** These do as a journal's do. */
  snapshot(id: number): MaybePromise<Uint8Array | undefined>;
  saveSnapshot(id: number, body: Uint8Array): MaybePromise<void>;
  part(id: number, hash: string): MaybePromise<Uint8Array | undefined>;
  savePart(id: number, hash: string, body: Uint8Array): MaybePromise<void>;
  dropParts(id: number, kept: readonly string[]): MaybePromise<boolean>;
  /** False, with nothing written, unless the history stands where it was `expected` to. */
  write(id: number, rows: Rows): MaybePromise<boolean>;
}

export function demandFormat(store: string, format: number): void {
  if (format <= STORE_FORMAT) return;
  throw new InputError(
    `the store ${store} has format ${format}, and this Belay reads up to ${STORE_FORMAT}; ` +
      `upgrade Belay`,
  );
}
