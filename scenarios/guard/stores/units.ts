import type { Assignment } from "./store.ts";

const PAGE = 2 ** 12;

interface Page {
  /** The second and third words of each hash. */
  readonly tails: Int32Array;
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

/** Units in memory, at some 35 bytes each. A `Map` takes five times that, and ends at 2²⁴. */
export class UnitTable {
  /** Open addressing. A slot is a decision's number, or 0, and then the first word of its hash. */
  #slots = new Int32Array(PAGE);
  readonly #pages: Page[] = [];

  get(unit: string): Assignment | undefined {
    const first = wordOf(unit, 0);
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = first << 1 & mask; slots[slot] !== 0; slot = slot + 2 & mask) {
      if (slots[slot + 1] !== first) continue;
      const episode = slots[slot];
      const { tails, actions, probabilities } = this.#pages[Math.floor(episode / PAGE)];
      const row = episode % PAGE;
      if (tails[2 * row] !== wordOf(unit, 1) || tails[2 * row + 1] !== wordOf(unit, 2)) continue;
      return { unit, episode, action: actions[row], probability: probabilities[row] };
    }
    return undefined;
  }

  /** Adds the unit of the next decision. */
  add({ unit, episode, action, probability }: Assignment): void {
    const page = this.#pages[Math.floor(episode / PAGE)] ??= {
      tails: new Int32Array(2 * PAGE),
      actions: new Uint16Array(PAGE),
      probabilities: new Float64Array(PAGE),
    };
    const row = episode % PAGE;
    page.tails[2 * row] = wordOf(unit, 1);
    page.tails[2 * row + 1] = wordOf(unit, 2);
    page.actions[row] = action;
    page.probabilities[row] = probability;
    if (episode > 0.7 * this.#slots.length / 2) this.#grow();
    this.#place(episode, wordOf(unit, 0));
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(2 * old.length);
    for (let i = 0; i < old.length; i += 2) if (old[i] !== 0) this.#place(old[i], old[i + 1]);
  }

  #place(episode: number, first: number): void {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = first << 1 & mask;
    while (slots[slot] !== 0) slot = slot + 2 & mask;
    slots[slot] = episode;
    slots[slot + 1] = first;
  }
}
