import type { GuardStarted, LiveEvent } from "../../../streams/events/live.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import { newKey } from "./hash.ts";
import { DamagedHistory } from "./lost.ts";
import type { Assignment, Waiting } from "../../../actors/experiment/serve.ts";
import { chunkFrom, decisionsIn, eventsIn } from "./chunks.ts";
import { CHUNK_EVENTS, mergeOldest } from "./merge.ts";
import type { Change, Journal, SnapshotParts, Store, StoredDefinition } from "./store.ts";
import type { Chunk, ExperimentRow, Tables, UnitRow } from "./tables.ts";
import { assignmentIn, packDecision, packReport, reportIn } from "./unit_rows.ts";

/**
 * More than a usual chunk makes, since a decision takes three events at least. Many more would
 * outlive a collection, and make every caller wait for the next.
 */
const DECISIONS_READ = 400;

/** More than any chunk makes. Format 1 kept full chunks among the small, so a merge can join two. */
const MOST_DECISIONS = CHUNK_EVENTS;

const UNITS_READ = 128;
const CHUNKS_READ = 128;

/** A chunk of this many events gains too little from being merged. */
const LARGE_CHUNK = 128;

/** Each database's latest merge. They take turns, so that many experiments slow it as little as one. */
const merges = new WeakMap<Tables, Promise<unknown>>();

/** An experiment in a database. Pending decisions are read back from the history when due. */
export class DurableJournal implements Journal {
  readonly key: string;
  readonly alive: number;
  readonly parts: SnapshotParts;
  readonly length: number;
  definition: StoredDefinition | undefined;
  readonly #tables: Tables;
  readonly #id: number;
  #header: GuardStarted | undefined;

  /** How many events there are by now. */
  #next: number;

  private constructor(tables: Tables, { id, key, next, alive }: ExperimentRow) {
    [this.#tables, this.#id, this.length, this.#next] = [tables, id, next, next];
    [this.key, this.alive] = [key, alive];
    this.parts = {
      read: (hash) => tables.part(id, hash),
      write: (hash, body) => tables.savePart(id, hash, body),
      complete: (snapshot) => tables.saveSnapshot(id, snapshot),
      dropAllBut: (kept) => tables.dropParts(id, kept),
    };
  }

  static async open(tables: Tables, experiment: string): Promise<DurableJournal | undefined> {
    const row = await tables.experiment(experiment);
    if (!row) return undefined;
    const journal = new DurableJournal(tables, row);
    journal.definition = await tables.definition(experiment);
    const [first] = await tables.chunksFrom(journal.#id, 0, 1);
    if (first) {
      journal.#header = (await eventsIn(first, undefined, new TimeSlice()))[0] as GuardStarted;
    }
    return journal;
  }

  async find(units: readonly string[]): Promise<Assignment[]> {
    return (await this.#rowsOf(units, new TimeSlice())).map(assignmentIn);
  }

  async #rowsOf(units: readonly string[], timeSlice: TimeSlice): Promise<UnitRow[]> {
    const rows: UnitRow[] = [];
    for (let i = 0; i < units.length; i += UNITS_READ) {
      if (timeSlice.isDue) await timeSlice.giveWay();
      rows.push(...await this.#tables.units(this.#id, units.slice(i, i + UNITS_READ)));
    }
    return rows;
  }

  async snapshot(): Promise<Uint8Array | undefined> {
    return await this.#tables.snapshot(this.#id);
  }

  compact(): Promise<boolean> {
    const tables = this.#tables;
    const merging = Promise.resolve(merges.get(tables))
      .then(() => mergeOldest(tables, this.#id, this.#next));
    merges.set(
      tables,
      merging.then((merged) => merged ? new TimeSlice().giveWay() : undefined, () => {}),
    );
    return merging;
  }

  async waiting(from: number): Promise<Waiting[]> {
    const [waiting, timeSlice]: [Waiting[], TimeSlice] = [[], new TimeSlice()];
    for (const span of [DECISIONS_READ, MOST_DECISIONS]) {
      for (const chunk of await this.#tables.chunksDeciding(this.#id, from, from + span)) {
        waiting.push(...decisionsIn(await eventsIn(chunk, this.#header, timeSlice), from));
      }
      if (waiting.length > 0) break;
    }
    const to = from + waiting.length - 1;
    if (waiting.at(-1)?.decision.proposed.episode !== to) {
      throw new DamagedHistory(`its history lacks decision ${from}, or one soon after`);
    }
    const byUnit = new Map(waiting.map((one) => [one.served.unit, one]));
    for (const { unit, report } of await this.#rowsOf([...byUnit.keys()], timeSlice)) {
      byUnit.get(unit)!.report = reportIn(report);
    }
    return waiting;
  }

  async append(change: Change): Promise<void> {
    const { expected, events, alive, snapshot = null, definition } = change;
    if (events[0]?.type === "GuardStarted") this.#header = events[0];
    const written = await this.#tables.write(this.#id, {
      expected,
      next: expected + events.length,
      alive,
      ...await this.#encode(events),
      units: rowsOf(change),
      snapshot,
      definition,
    });
    if (!written) throw new Error("another guard has written to it");
    this.#next = expected + events.length;
  }

  async *read(seq: number): AsyncGenerator<LiveEvent[]> {
    const timeSlice = new TimeSlice();
    while (seq < this.length) {
      const from = seq;
      for (const chunk of await this.#tables.chunksFrom(this.#id, seq, CHUNKS_READ)) {
        if (chunk.seq > seq || seq >= this.length) break;
        // A merge may have joined events from before the start, or after the end.
        const events = (await eventsIn(chunk, this.#header, timeSlice)).slice(
          seq - chunk.seq,
          this.length - chunk.seq,
        );
        seq += events.length;
        if (events.length > 0) yield events;
      }
      if (seq === from) throw new DamagedHistory(`its history lacks event ${seq}`);
    }
  }

  async #encode(events: readonly LiveEvent[]): Promise<{ small: Chunk[]; large: Chunk[] }> {
    const [small, large]: Chunk[][] = [[], []];
    const timeSlice = new TimeSlice();
    for (let start = 0; start < events.length;) {
      if (start > 0 && timeSlice.isDue) await timeSlice.giveWay();
      const { chunk, end } = chunkFrom(events, start, this.#header!);
      (end - start < LARGE_CHUNK ? small : large).push(chunk);
      start = end;
    }
    return { small, large };
  }
}

function rowsOf({ units, reports }: Change): UnitRow[] {
  const rows = new Map<string, UnitRow>();
  for (const one of units) {
    rows.set(one.unit, { unit: one.unit, decision: packDecision(one), report: null });
  }
  for (const [unit, report] of reports) {
    rows.set(unit, {
      unit,
      decision: rows.get(unit)?.decision ?? null,
      report: packReport(report),
    });
  }
  return [...rows.values()];
}

export function durableStore(tables: Tables): Store {
  return Object.assign(tables, {
    durable: true,
    async journal(experiment: string): Promise<Journal> {
      await tables.enrol(experiment, newKey());
      return (await DurableJournal.open(tables, experiment))!;
    },
    async peek(experiment: string): Promise<Journal | undefined> {
      const journal = await DurableJournal.open(tables, experiment);
      return journal?.length ? journal : undefined;
    },
  });
}
