/** The dot product of `b` with as many entries of `a`, from `offset` on. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>, offset: number = 0): number {
  let sum = 0;
  for (let i = 0; i < b.length; i++) sum += a[offset + i] * b[i];
  return sum;
}

export function clamp(value: number, low: number, high: number): number {
  return value < low ? low : value > high ? high : value;
}

/** The index, among `open`, of the highest score from `offset` on. Ties go to the first. */
export function argmax(
  scores: ArrayLike<number>,
  open: readonly number[],
  offset: number = 0,
): number {
  let best = open[0];
  let top = scores[offset + best];
  for (let i = 1; i < open.length; i++) {
    const score = scores[offset + open[i]];
    if (score > top) {
      top = score;
      best = open[i];
    }
  }
  return best;
}
