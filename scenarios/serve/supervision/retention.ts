import { TimeSlice } from "../../support/time_slice.ts";
import { remove } from "./amendments.ts";
import type { Roster } from "./roster.ts";

/** Rows that a guard left behind as it stopped are looked for this often, in milliseconds. */
const PURGE_EVERY = 60_000;

/** Deletes the experiments that have been kept long enough, and the rows of all that are deleted. */
export class Retention {
  #purging: Promise<void> = Promise.resolve();
  #purgedAt = -Infinity;

  constructor(readonly roster: Roster) {}

  /** Called each second, within a step. `retain` is the file's. */
  async tick(retain: number | undefined): Promise<void> {
    const { roster } = this;
    const expired = [...roster.held].map((name) => roster.all.get(name)!)
      .filter((one) => one.hasFinishedFor(one.planned?.given.retain ?? retain ?? Infinity));
    for (const one of expired) if (one.isOpen) await remove(roster, one.name);
    if (expired.length > 0 || performance.now() - this.#purgedAt > PURGE_EVERY) this.purge();
  }

  /** Deletes rows a few at a time, so that nothing is held up. What fails is done by a later one. */
  purge(): Promise<void> {
    const { roster } = this;
    this.#purgedAt = performance.now();
    return this.#purging = this.#purging.then(async () => {
      const timeSlice = new TimeSlice();
      while (await roster.asking(() => roster.host.store.purge())) await timeSlice.giveWay();
    }).catch(() => {});
  }
}
