// Which experiments a guard takes, where several use one store.

/** A guard that is at its share takes an experiment that has had no writer for this long. */
const UNWANTED_MS = 3000;

/** It hands over at most this many each second, since each makes its callers wait a moment. */
const HANDED_OVER = 20;

export interface Moves {
  readonly take: readonly string[];
  readonly give: readonly string[];
}

/** Spreads the experiments evenly over the servers, each of which decides for itself. */
export class Sharing {
  #freeSince = new Map<string, number>();
  /** By experiment: this server's definition, and the store's when this server first compared them. */
  readonly #first = new Map<string, { own: string; stored: string | null | undefined }>();
  readonly #outdated = new Set<string>();

  /**
   * Compares the hashes of an experiment's definition in this server's file and in the store. Where
   * another server has since stored a different one, taking the experiment would undo that change,
   * so it is left to the others for as long as they will have it.
   */
  see(name: string, own: string | undefined, stored: string | null | undefined): void {
    this.#outdated.delete(name);
    // An upgrade lists each experiment as from no known file, which is no other server's change.
    if (own === undefined || stored === "") return void this.#first.delete(name);
    if (this.#first.get(name)?.own !== own || stored === own) {
      this.#first.set(name, { own, stored });
    }
    if (stored !== this.#first.get(name)!.stored) this.#outdated.add(name);
  }

  /** `held` are those that it could hand over, of `holding`; `free` have no writer. */
  moves(
    { total, holding, servers }: { total: number; holding: number; servers: number },
    held: readonly string[],
    free: readonly string[],
    now: number = performance.now(),
  ): Moves {
    const since = new Map(free.map((name) => [name, this.#freeSince.get(name) ?? now]));
    this.#freeSince = since;
    const room = Math.ceil(total / servers) - holding;
    const wanted = new Set(
      free.filter((name) => !this.#outdated.has(name)).slice(0, Math.max(0, room)),
    );
    return {
      take: free.filter((name) => wanted.has(name) || now - since.get(name)! >= UNWANTED_MS),
      give: free.length > 0 ? [] : held.slice(0, Math.min(HANDED_OVER, Math.max(0, -room))),
    };
  }
}
