import { pack, type Packed, unpack } from "./packing.ts";
import {
  type Assignment,
  type Change,
  flagsOf,
  type Journal,
  merged,
  type Report,
  reportOf,
  type Store,
  type Waiting,
} from "./store.ts";
import { newKey, UnitTable } from "./units.ts";

const PAGE = 512;

/** The bit beside a report's flags that says there is one. */
const REPORTED = 4;

interface Page {
  readonly decisions: Packed;
  reports?: { readonly rewards: Float64Array; readonly flags: Uint8Array };
}

/** Keeps each unit's arm and the pending decisions, and no history. */
class MemoryJournal implements Journal {
  readonly key = newKey();
  readonly alive = 0;
  readonly snapshot = undefined;
  readonly #units = new UnitTable();
  /** The shelved decisions, which follow each other: full pages, and then the rest. */
  readonly #pages: Page[] = [];
  #rest: Waiting[] = [];

  find(units: readonly string[]): Promise<Assignment[]> {
    return Promise.resolve(units.map((unit) => this.#units.get(unit)).filter((one) => !!one));
  }

  waiting(): Promise<Waiting[]> {
    const page = this.#pages.shift();
    if (!page) return Promise.resolve(this.#rest.splice(0));
    const waiting = unpack(page.decisions);
    page.reports?.flags.forEach((flags, row) => {
      if (flags > 0) waiting[row].report = reportOf(page.reports!.rewards[row], flags);
    });
    return Promise.resolve(waiting);
  }

  append({ units, shelved, reports }: Change): Promise<void> {
    for (const assignment of units) this.#units.add(assignment);
    for (const waiting of shelved) if (this.#rest.push(waiting) === PAGE) this.#seal();
    reports.forEach((report, episode) => this.#report(episode, report));
    return Promise.resolve();
  }

  read(): [] {
    return [];
  }

  #seal(): void {
    const rest = this.#rest;
    this.#rest = [];
    this.#pages.push({ decisions: pack(rest) });
    for (const { decision, report } of rest) {
      if (report) this.#report(decision.proposed.episode, report);
    }
  }

  #report(episode: number, report: Report): void {
    const first = this.#pages[0]?.decisions.first ?? this.#rest[0]?.decision.proposed.episode;
    if (!(episode >= first)) return;
    const page = this.#pages[Math.floor((episode - first) / PAGE)];
    const row = (episode - first) % PAGE;
    if (!page) return void (this.#rest[row].report = merged(this.#rest[row].report, report));
    page.reports ??= { rewards: new Float64Array(PAGE), flags: new Uint8Array(PAGE) };
    page.reports.rewards[row] = report.reward;
    page.reports.flags[row] |= REPORTED | flagsOf(report);
  }
}

/** A store that lasts as long as its guard. */
export function memoryStore(): Store {
  const done = (): Promise<void> => Promise.resolve();
  return {
    name: "memory",
    durable: false,
    acquire: () => Promise.resolve(true),
    journal: () => Promise.resolve(new MemoryJournal()),
    check: done,
    reset: done,
    close: done,
  };
}
