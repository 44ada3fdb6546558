import { BLOCK, type Kernels, padded, rowStart, simdMemory } from "./simd.ts";

/** A matrix that is multiplied by many vectors, laid out for that. Planning spends its time here. */
export class Projector {
  /** The last result, an entry a row. */
  readonly out: Float64Array;
  readonly #columns: number;
  readonly #numbers: Float64Array;
  readonly #kernels: Kernels;
  /** Where the parts of the memory start. `out` is first, and is padded to whole blocks. */
  readonly #variance: number;
  readonly #vector: number;
  readonly #matrix: number;

  /** `rows` holds the matrix, row after row. */
  constructor(rows: Float64Array, columns: number) {
    const count = rows.length / columns;
    this.#columns = columns;
    this.#variance = padded(count);
    this.#matrix = 2 * padded(count);
    this.#vector = this.#matrix + padded(count) * columns;
    const { numbers, kernels } = simdMemory(this.#vector + columns);
    this.#kernels = kernels;
    this.#numbers = numbers;
    this.out = numbers.subarray(0, count);
    rows.forEach((entry, at) => {
      numbers[this.#matrix + rowStart(at / columns | 0, columns) + at % columns * BLOCK] = entry;
    });
  }

  /** Each row's dot product with the vector, summed as `dot` does. */
  project(vector: Float64Array): Float64Array {
    const [start, numbers] = [this.#vector, this.#numbers];
    for (let i = 0; i < this.#columns; i++) numbers[start + i] = vector[i];
    const end = start + this.#columns;
    this.#kernels.project(8 * this.#matrix, 8 * start, 8 * end, 0, 8 * this.#variance);
    return this.out;
  }

  /** `means + beta·√variance` for each row, kept between `low` and `high`. */
  widen(
    means: Float64Array,
    variance: Float64Array,
    beta: number,
    low: number = -Infinity,
    high: number = Infinity,
  ): Float64Array {
    if (means !== this.out) this.out.set(means);
    this.#numbers.set(variance, this.#variance);
    this.#kernels.widen(0, 8 * this.#variance, 8 * this.#variance, beta, low, high);
    return this.out;
  }
}
