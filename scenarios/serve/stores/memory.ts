import { Buffer } from "node:buffer";
import type { Assignment, Waiting } from "../../../actors/experiment/serve.ts";
import type { GuardStarted, LiveEvent } from "../../../streams/events/live.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import { chunkFrom, decisionsIn, eventsIn } from "./chunks.ts";
import { newKey } from "./hash.ts";
import { CHUNK_EVENTS } from "./merge.ts";
import type { Change, Journal, Store, StoredDefinition } from "./store.ts";
import type { Chunk } from "./tables.ts";
import { assignmentIn, packDecision, packReport, reportIn } from "./unit_rows.ts";

function bytesOf(packed: string | undefined): Uint8Array | null {
  return packed === undefined ? null : Buffer.from(packed, "latin1");
}

/**
 * Keeps each unit's row, and the history back to the oldest pending decision. Both are packed as in a
 * database, since as objects they would take ten times the room.
 */
class MemoryJournal implements Journal {
  readonly key = newKey();
  readonly length = 0;
  alive = 0;
  isAhead = false;
  #snapshot: Uint8Array | undefined;
  definition: StoredDefinition | undefined;
  /** Each unit's place in the rows. By the first digit of the hash, since one `Map` ends at 2²⁴ entries. */
  readonly #places: Record<string, Map<string, number>> = {};
  /** In the order of the decisions. A string is the smallest thing that holds bytes. */
  readonly #decisions: string[] = [];
  readonly #reports: (string | undefined)[] = [];
  #header: GuardStarted | undefined;
  readonly #chunks: Chunk[] = [];
  /** The events after the chunks. */
  #latest: LiveEvent[] = [];

  find(units: readonly string[]): Assignment[] {
    const found: Assignment[] = [];
    for (const unit of units) {
      const place = this.#places[unit[0]]?.get(unit);
      if (place === undefined) continue;
      const [decision, report] = [bytesOf(this.#decisions[place]), bytesOf(this.#reports[place])];
      found.push(assignmentIn({ unit, decision, report }));
    }
    return found;
  }

  async waiting(episode: number): Promise<Waiting[]> {
    const chunk = this.#chunks.find(({ decision }) => decision! >= episode);
    const events = chunk ? await eventsIn(chunk, this.#header, new TimeSlice()) : this.#latest;
    const waiting = decisionsIn(events, episode);
    waiting.forEach((one, i) => one.report = reportIn(bytesOf(this.#reports[episode - 1 + i])));
    return waiting;
  }

  append(change: Change): void {
    const { units, reports, events, snapshot } = change;
    this.alive = change.alive;
    this.definition = change.definition ?? this.definition;
    this.#snapshot = snapshot ?? this.#snapshot;
    if (snapshot || events.length > 0) this.isAhead = !snapshot;
    for (const one of units) {
      (this.#places[one.unit[0]] ??= new Map()).set(one.unit, this.#decisions.length);
      this.#decisions.push(packDecision(one).toString("latin1"));
      this.#reports.push(undefined);
    }
    for (const [unit, report] of reports) {
      this.#reports[this.#places[unit[0]].get(unit)!] = packReport(report).toString("latin1");
    }
    if (events[0]?.type === "GuardStarted") this.#header = events[0];
    this.#keepPending(change);
  }

  #keepPending({ units, events, settled }: Change): void {
    const chunks = this.#chunks;
    while (chunks.length > 0 && chunks[0].decision! <= settled) chunks.shift();
    if (settled === this.#decisions.length) return void (this.#latest = []);
    if (units.length === 0) return;
    for (const event of events) if (event.type !== "LedgerRead") this.#latest.push(event);
    if (this.#latest.length < CHUNK_EVENTS) return;
    const isSettled = (one: LiveEvent): boolean =>
      one.type === "ArmServed" && one.episode <= settled;
    let start = this.#latest.findLastIndex(isSettled) + 1;
    while (this.#latest.length - start >= CHUNK_EVENTS) {
      const { chunk, end } = chunkFrom(this.#latest, start, this.#header!);
      if (chunk.decision !== null) chunks.push(chunk);
      start = end;
    }
    this.#latest = this.#latest.slice(start);
  }

  snapshot(): Uint8Array | undefined {
    return this.#snapshot;
  }

  compact(): boolean {
    return false;
  }

  async *read(): AsyncGenerator<LiveEvent[]> {}
}

/** A store that lasts as long as its guard. */
export function memoryStore(): Store {
  const nothing = (): void => {};
  const journals = new Map<string, MemoryJournal>();
  const removed = new Map<string, StoredDefinition>();
  return {
    name: "memory",
    durable: false,
    shared: false,
    connect: nothing,
    visit: nothing,
    survey: () => ({
      listings: Array.from(removed, ([name, one]) => ({ ...one, name, owner: null })),
      servers: 0,
    }),
    acquire: () => true,
    release: nothing,
    journal(name: string): Journal {
      removed.delete(name);
      if (!journals.has(name)) journals.set(name, new MemoryJournal());
      return journals.get(name)!;
    },
    peek: (name) => Promise.resolve(journals.get(name)),
    definition: (name) => journals.get(name)?.definition,
    remove: (name, tombstone) => void (journals.delete(name), removed.set(name, tombstone)),
    purge: () => false,
    wasTold: () => false,
    noteTold: nothing,
    check: nothing,
    reset: nothing,
    close: nothing,
  };
}
