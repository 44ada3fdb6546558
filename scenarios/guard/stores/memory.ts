import type { RewardReported } from "../../../streams/events/live.ts";
import { newKey } from "./hash.ts";
import { type Packed, Packer, unpack } from "./packing.ts";
import {
  type Assignment,
  type Change,
  flagsOf,
  type Journal,
  reportOf,
  type Store,
  type Waiting,
} from "./store.ts";
import { UnitTable } from "./units.ts";

const PAGE = 2048;

/** The bit beside a report's flags that says there is one. */
const REPORTED = 4;

interface Page {
  decisions: Packed | Packer;
  reports?: { readonly rewards: Float64Array; readonly flags: Uint8Array };
}

/** Keeps each unit's arm and the pending decisions, and no history. */
class MemoryJournal implements Journal {
  readonly key = newKey();
  readonly alive = 0;
  readonly snapshot = undefined;
  readonly #units = new UnitTable();
  /** The shelved decisions, which follow each other. Every page but the last is full. */
  readonly #pages: Page[] = [];

  find(units: readonly string[]): Assignment[] {
    const found: Assignment[] = [];
    for (const unit of units) {
      const assignment = this.#units.get(unit);
      if (assignment) found.push(assignment);
    }
    return found;
  }

  waiting(): Waiting[] {
    const { decisions, reports } = this.#pages.shift()!;
    const waiting = unpack(decisions instanceof Packer ? decisions.pack() : decisions);
    reports?.flags.forEach((flags, row) => {
      if (flags > 0) waiting[row].report = reportOf(reports.rewards[row], flags);
    });
    return waiting;
  }

  append({ units, shelved, reports }: Change): void {
    for (const assignment of units) this.#units.add(assignment);
    for (const waiting of shelved) this.#shelve(waiting);
    for (const report of reports) this.#report(report);
  }

  read(): [] {
    return [];
  }

  #shelve(waiting: Waiting): void {
    const pages = this.#pages;
    if (!(pages.at(-1)?.decisions instanceof Packer)) {
      pages.push({ decisions: new Packer(waiting.decision.proposed.episode) });
    }
    const page = pages[pages.length - 1];
    const packer = page.decisions as Packer;
    packer.add(waiting);
    if (packer.rows === PAGE) page.decisions = packer.pack();
  }

  #report(report: RewardReported): void {
    const index = report.episode - (this.#pages[0]?.decisions.first ?? Infinity);
    if (index < 0) return;
    const page = this.#pages[Math.floor(index / PAGE)];
    page.reports ??= { rewards: new Float64Array(PAGE), flags: new Uint8Array(PAGE) };
    page.reports.rewards[index % PAGE] = report.reward;
    page.reports.flags[index % PAGE] |= REPORTED | flagsOf(report);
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
