import * as crypto from "node:crypto";
import type { Assignment } from "./store.ts";

export function newKey(): string {
  return crypto.randomBytes(16).toString("hex");
}

/**
 * A unit's keyed hash: 96 bits, in hexadecimal. Cutting the digest short rules out the length
 * extension that HMAC guards against, at a fraction of its cost.
 */
export function hashOf(key: string, unit: string): string {
  return crypto.hash("sha256", key + unit).slice(0, 24);
}

const PAGE = 2 ** 12;

interface Page {
  readonly hashes: Int32Array;
  readonly actions: Uint16Array;
  readonly probabilities: Float64Array;
}

function wordOf(hash: string, word: number): number {
  let value = 0;
  for (let i = 8 * word; i < 8 * word + 8; i++) {
    const code = hash.charCodeAt(i);
    value = value << 4 | (code & 15) + 9 * (code >> 6);
  }
  return value;
}

/** Units in memory, at some 30 bytes each. A `Map` takes five times that, and ends at 2²⁴. */
export class UnitTable {
  /** Open addressing: each slot holds a decision's number, or 0. */
  #slots = new Uint32Array(PAGE);
  readonly #pages: Page[] = [];

  get(hash: string): Assignment | undefined {
    const first = wordOf(hash, 0);
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = first & mask; slots[slot] > 0; slot = slot + 1 & mask) {
      const episode = slots[slot];
      const { hashes, actions, probabilities } = this.#pages[Math.floor(episode / PAGE)];
      const row = episode % PAGE;
      const same = hashes[3 * row] === first && hashes[3 * row + 1] === wordOf(hash, 1) &&
        hashes[3 * row + 2] === wordOf(hash, 2);
      if (same) {
        return { unit: hash, episode, action: actions[row], probability: probabilities[row] };
      }
    }
    return undefined;
  }

  /** Adds the unit of the next decision. */
  add({ unit: hash, episode, action, probability }: Assignment): void {
    const page = this.#pages[Math.floor(episode / PAGE)] ??= {
      hashes: new Int32Array(3 * PAGE),
      actions: new Uint16Array(PAGE),
      probabilities: new Float64Array(PAGE),
    };
    const row = episode % PAGE;
    for (let word = 0; word < 3; word++) page.hashes[3 * row + word] = wordOf(hash, word);
    page.actions[row] = action;
    page.probabilities[row] = probability;
    if (episode > 0.6 * this.#slots.length) {
      this.#slots = new Uint32Array(2 * this.#slots.length);
      for (let earlier = 1; earlier < episode; earlier++) this.#place(earlier);
    }
    this.#place(episode);
  }

  #place(episode: number): void {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = this.#pages[Math.floor(episode / PAGE)].hashes[3 * (episode % PAGE)] & mask;
    while (slots[slot] > 0) slot = slot + 1 & mask;
    slots[slot] = episode;
  }
}
