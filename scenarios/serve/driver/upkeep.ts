import { CHUNK_EVENTS } from "../stores/merge.ts";
import type { Journal } from "../stores/store.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import type { Restored } from "./restore.ts";
import { decodeSnapshot, encodeAgent, encodeSnapshot, PART_BYTES, writeParts } from "./snapshot.ts";

/** A restart replays at most about this many events. */
const SNAPSHOT_EVERY = 100_000;

/**
 * An experiment's snapshots, and the merging of its small commits. No answer waits for the slow
 * parts or depends on them, and the journal reports its own failures, so they are let pass here.
 */
export class Upkeep {
  readonly #restored: Restored;
  readonly #journal: Journal;
  #snapshotAt: number;
  /** The parts that the store is known to hold. */
  #parts: readonly string[];
  /** A snapshot that must wait until its events have been committed. */
  #large: { readonly rest: Uint8Array; readonly agent: Uint8Array } | undefined;
  #hasUnusedParts = false;
  #saving: Promise<void> | undefined;
  #compactedAt: number;
  #compacting: Promise<void> | undefined;
  #isEnding = false;

  constructor(restored: Restored, journal: Journal) {
    const { standing: { next }, opening, saved } = restored;
    [this.#restored, this.#journal, this.#snapshotAt] = [restored, journal, next];
    this.#parts = saved?.isUsed ? saved.parts : [];
    this.#hasUnusedParts = (saved?.parts.length ?? 0) > 0;
    this.#compactedAt = saved ? next - opening.length : 0;
  }

  /** While a large snapshot is being written, no other may be taken. */
  get saving(): Promise<void> | undefined {
    return this.#saving;
  }

  get isSnapshotDue(): boolean {
    const { standing, durable } = this.#restored;
    return durable && !this.#saving && standing.next - this.#snapshotAt >= SNAPSHOT_EVERY;
  }

  /** Takes a snapshot, and gives it if it is small enough to go with the commit. */
  snapshot(): Uint8Array | undefined {
    const { standing, fingerprint, live, armEvidence } = this.#restored;
    this.#snapshotAt = standing.next;
    const agent = standing.state === "finished" ? undefined : live.agent.saveAs(encodeAgent);
    const isLarge = this.#journal.parts && agent && agent.length > PART_BYTES;
    const rest = { standing, fingerprint, armEvidence };
    if (isLarge) {
      this.#large = { rest: encodeSnapshot({ ...rest, agent: undefined }), agent };
      return undefined;
    }
    this.#hasUnusedParts ||= this.#parts.length > 0;
    this.#parts = [];
    return encodeSnapshot({ ...rest, agent });
  }

  /** Starts what is due, once the history has been committed up to `next`. */
  committed(next: number): void {
    if (!this.#saving && (this.#large || this.#hasUnusedParts)) {
      this.#saving = this.#save().catch(() => {}).finally(() => this.#saving = undefined);
    }
    // It looks at each multiple of a chunk, however brief its lives.
    const isDue = Math.floor(next / CHUNK_EVENTS) > Math.floor(this.#compactedAt / CHUNK_EVENTS);
    if (!isDue || this.#compacting) return;
    this.#compactedAt = next;
    // A chunk that cannot be read would fail every later try, so `#compacting` then stays set.
    this.#compacting = this.#compact().then(() => this.#compacting = undefined, () => {});
  }

  /** Waits for the snapshot that is being written, and for one merge at most. */
  async end(): Promise<void> {
    this.#isEnding = true;
    await Promise.all([this.#saving, this.#compacting]);
  }

  async #compact(): Promise<void> {
    while (await this.#journal.compact() && !this.#isEnding);
  }

  /** The last snapshot stays whole until the next one is. */
  async #save(): Promise<void> {
    const [large, parts, timeSlice] = [this.#large, this.#journal.parts!, new TimeSlice()];
    [this.#large, this.#hasUnusedParts] = [undefined, false];
    if (large) {
      const agent = await writeParts(large.agent, parts, this.#parts);
      await parts.complete(encodeSnapshot({ ...decodeSnapshot(large.rest)!, agent }));
      this.#parts = agent;
    }
    while (await parts.dropAllBut(this.#parts)) await timeSlice.giveWay();
  }
}
