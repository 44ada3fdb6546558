/** The dot product of `b` with as many entries of `a`, from `offset` on. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>, offset: number = 0): number {
  let sum = 0;
  for (let i = 0; i < b.length; i++) sum += a[offset + i] * b[i];
  return sum;
}

/**
 * Writes to `out` the dot product of `vector` with each row of a row-major matrix. Linear methods
 * spend their time here; four rows a turn share each load of the vector, and sum as `dot` does.
 */
export function project(rows: Float64Array, vector: Float64Array, out: Float64Array): void {
  const d = vector.length;
  let row = 0;
  for (; row + 3 < out.length; row += 4) {
    let a = 0;
    let b = 0;
    let c = 0;
    let e = 0;
    for (let i = 0, at = row * d; i < d; i++, at++) {
      const entry = vector[i];
      a += rows[at] * entry;
      b += rows[at + d] * entry;
      c += rows[at + 2 * d] * entry;
      e += rows[at + 3 * d] * entry;
    }
    out[row] = a;
    out[row + 1] = b;
    out[row + 2] = c;
    out[row + 3] = e;
  }
  for (; row < out.length; row++) out[row] = dot(rows, vector, row * d);
}

export function clamp(value: number, low: number, high: number): number {
  return value < low ? low : value > high ? high : value;
}

/** The index, among `open`, of the highest score. Ties go to the first. */
export function argmax(scores: ArrayLike<number>, open: readonly number[]): number {
  let best = open[0];
  let top = scores[best];
  for (let i = 1; i < open.length; i++) {
    if (scores[open[i]] > top) top = scores[best = open[i]];
  }
  return best;
}
