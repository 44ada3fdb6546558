const utf8 = new TextEncoder();

/** Text that is written often, encoded once, in words of eight bytes. No UTF-8 spells a NaN. */
export interface Phrase {
  readonly words: readonly number[];
  readonly length: number;
}

export function phrase(text: string): Phrase {
  const bytes = utf8.encode(text);
  const padded = new DataView(new ArrayBuffer(bytes.length + 7));
  new Uint8Array(padded.buffer).set(bytes);
  const length = Math.ceil(bytes.length / 8);
  const words = Array.from({ length }, (_, word) => padded.getFloat64(8 * word, true));
  return { words, length: bytes.length };
}

const ZERO = 0x30;

/** The four digits of each number under 10,000, as one word. */
const DIGITS = Int32Array.from(
  { length: 10_000 },
  (_, n) =>
    0x30303030 + (n / 1000 | 0) + ((n / 100 | 0) % 10 << 8) + ((n / 10 | 0) % 10 << 16) +
    (n % 10 << 24),
);

/**
 * UTF-8 that grows as it is written to. A log is mostly short numbers between fixed words, and
 * joining those as strings and then encoding them cost more than playing a bandit's round.
 */
export class Bytes {
  length = 0;
  #bytes = new Uint8Array(1024);
  #view = new DataView(this.#bytes.buffer);

  /** All that has been written since the last call. The next write overwrites it. */
  take(): Uint8Array {
    const taken = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return taken;
  }

  phrase({ words, length }: Phrase): void {
    this.#makeRoom(length + 7);
    const view = this.#view;
    for (let i = 0, at = this.length; i < words.length; i++, at += 8) {
      view.setFloat64(at, words[i], true);
    }
    this.length += length;
  }

  /** One ASCII character, by its code. */
  byte(code: number): void {
    this.#makeRoom(1);
    this.#bytes[this.length++] = code;
  }

  text(text: string): void {
    this.#makeRoom(3 * text.length);
    this.length += utf8.encodeInto(text, this.#bytes.subarray(this.length)).written;
  }

  /** Text that is known to be ASCII, which is quicker when it is short. */
  ascii(text: string): void {
    this.#makeRoom(text.length);
    const bytes = this.#bytes;
    for (let i = 0, at = this.length; i < text.length; i++) bytes[at++] = text.charCodeAt(i);
    this.length += text.length;
  }

  /** A number, as `String` writes it. */
  number(value: number): void {
    const whole = value | 0;
    if (whole !== value || whole < 0 || whole >= 1e8) return this.ascii(`${value}`);
    if (whole < 10) return this.byte(ZERO + whole);
    this.#makeRoom(8);
    const high = whole / 10_000 | 0;
    const first = high > 0 ? high : whole;
    const zeros = first < 100 ? (first < 10 ? 3 : 2) : first < 1000 ? 1 : 0;
    this.#view.setInt32(this.length, DIGITS[first] >> 8 * zeros, true);
    this.length += 4 - zeros;
    if (high === 0) return;
    this.#view.setInt32(this.length, DIGITS[whole - 10_000 * high], true);
    this.length += 4;
  }

  #makeRoom(more: number): void {
    if (this.length + more > this.#bytes.length) this.#grow(more);
  }

  #grow(more: number): void {
    const larger = new Uint8Array(2 * (this.length + more));
    larger.set(this.#bytes);
    this.#bytes = larger;
    this.#view = new DataView(larger.buffer);
  }
}
