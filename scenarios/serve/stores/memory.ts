import { newKey } from "./hash.ts";
import type { Assignment, Waiting } from "../../../actors/experiment/serve.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { Change, Journal, Store, StoredDefinition } from "./store.ts";

const DECISIONS_READ = 1024;

/** Keeps each unit's arm and reward, and the pending decisions, but no history. */
class MemoryJournal implements Journal {
  readonly key = newKey();
  readonly length = 0;
  alive = 0;
  isAhead = false;
  #snapshot: Uint8Array | undefined;
  definition: StoredDefinition | undefined;
  /** By the first digit of the hash, since one `Map` ends at 2²⁴ entries. */
  readonly #units: Record<string, Map<string, Assignment>> = {};
  readonly #byDecision: Assignment[] = [];
  /** The pending decisions that the guard does not keep at hand, by their numbers. */
  readonly #shelved = new Map<number, Waiting>();
  #settled = 0;

  find(units: readonly string[]): Assignment[] {
    return units.flatMap((unit) => this.#units[unit[0]]?.get(unit) ?? []);
  }

  waiting(episode: number): Waiting[] {
    return this.#byDecision.slice(episode - 1, episode - 1 + DECISIONS_READ)
      .map(({ episode, report }) => ({ ...this.#shelved.get(episode)!, report }));
  }

  append(change: Change): void {
    const { units, shelved, reports, settled, events, snapshot } = change;
    this.alive = change.alive;
    this.definition = change.definition ?? this.definition;
    this.#snapshot = snapshot ?? this.#snapshot;
    if (snapshot || events.length > 0) this.isAhead = !snapshot;
    for (const assignment of units) {
      (this.#units[assignment.unit[0]] ??= new Map()).set(assignment.unit, assignment);
      this.#byDecision.push(assignment);
    }
    for (const waiting of shelved) this.#shelved.set(waiting.served.episode, waiting);
    while (this.#settled < settled) this.#shelved.delete(++this.#settled);
    for (const [unit, report] of reports) this.#units[unit[0]].get(unit)!.report = report;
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
  const done = (): Promise<void> => Promise.resolve();
  const journals = new Map<string, Journal>();
  const removed = new Map<string, StoredDefinition>();
  return {
    name: "memory",
    durable: false,
    shared: false,
    connect: done,
    visit: done,
    survey: () =>
      Promise.resolve({
        listings: Array.from(removed, ([name, one]) => ({ ...one, name, owner: null })),
        servers: 0,
      }),
    acquire: () => Promise.resolve(true),
    release: done,
    journal(name: string): Promise<Journal> {
      removed.delete(name);
      if (!journals.has(name)) journals.set(name, new MemoryJournal());
      return Promise.resolve(journals.get(name)!);
    },
    peek: (name) => Promise.resolve(journals.get(name)),
    definition: (name) => Promise.resolve(journals.get(name)?.definition),
    remove: (name, tombstone) => (journals.delete(name), removed.set(name, tombstone), done()),
    purge: () => Promise.resolve(false),
    wasTold: () => Promise.resolve(false),
    noteTold: done,
    check: done,
    reset: done,
    close: done,
  };
}
