// What SQLite leaves to its user: it goes on writing to files that are gone, and cannot read a
// copy of a store without writing beside it.

import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "../../../streams/model/errors.ts";
import { lost } from "./lost.ts";

function statOf(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

/** What became of a file, if it no longer holds what it did. */
function damageTo(before: Stats, now: Stats | undefined): string | undefined {
  if (!now) return "deleted";
  if (now.ino !== before.ino) return "replaced";
  return now.size < before.size ? "cut short" : undefined;
}

/** Tells whether a store's files are still those that the guard wrote to. */
export class StoreFiles {
  readonly #store: string;
  readonly #paths: readonly string[];
  #seen: readonly (Stats | undefined)[] = [];

  constructor(store: string) {
    const real = realpathSync(store);
    this.#store = store;
    this.#paths = [store, `${real}-wal`, `${real}-shm`, `${real}-lock`];
    this.#seen = this.#paths.map(statOf);
  }

  /**
   * Throws an `InputError` if the history is gone, and another error if it may be: a checkpoint by
   * another program looks like an overwritten file. With `written`, the guard has just committed.
   */
  demandUnchanged(written: boolean = false): void {
    const seen = this.#seen;
    // A commit is in the first two files, and the others were looked at just before it.
    const now = this.#paths.map((path, at) => written && at > 1 ? seen[at] : statOf(path));
    const damage = seen.map((before, at) => before && damageTo(before, now[at]));
    if (now[0]?.ino !== seen[0]?.ino || now[0]?.size === 0) {
      throw lost(this.#store, `was ${damage[0]}`);
    }
    if (!written && now[0]?.mtimeMs !== seen[0]?.mtimeMs) damage[0] = "changed";
    const at = damage.findIndex(Boolean);
    if (at >= 0) throw new Error(`${this.#paths[at]} was ${damage[at]} by another program`);
    this.#seen = now;
  }

  /** SQLite maps the -shm file, so that closing would crash the process if it had been cut. */
  prepareToClose(): void {
    const [path, before] = [this.#paths[2], this.#seen[2]];
    if (before && damageTo(before, statOf(path)) === "cut short") truncateSync(path, before.size);
  }
}

/** A store of 0 bytes is new, unless a guard has left its lock there. */
export function demandNotEmptied(store: string): void {
  if (!existsSync(`${realpathSync(store)}-lock`) || statSync(store).size > 0) return;
  throw new InputError(
    `the store ${store} has 0 bytes, though a guard has used it; put a backup in its place, or ` +
      `delete it to start a new history`,
  );
}

/** A copy of a store and its latest commits, in a private folder that can be written to. */
export function temporaryCopy(store: string): { readonly path: string; remove(): void } {
  const folder = mkdtempSync(join(tmpdir(), "belay-store-"));
  const [real, path] = [realpathSync(store), join(folder, "copy")];
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    copyFileSync(real, path);
    if (existsSync(`${real}-wal`)) copyFileSync(`${real}-wal`, `${path}-wal`);
  } catch (error) {
    remove();
    throw error;
  }
  return { path, remove };
}
