/** A vector, by its entries that are not 0. */
export interface Sparse {
  readonly indices: ArrayLike<number>;
  readonly values: ArrayLike<number>;
}

/** How many rank-one updates wait, to be applied in one pass over the matrix. */
const BATCH = 4;

/**
 * Ridge regression on features that are new in every round. With k of d features not 0, a
 * prediction costs O(k) and its width O(k²). A sample costs O(d²) at most, and only O(d) where
 * features never occur together, as segments do not.
 */
export interface SparseRidge {
  /** The lower triangle of Λ⁻¹, row after row, before the updates that wait. */
  readonly inverse: Float64Array;
  /** Each of those is a vector w, and Λ⁻¹ is `inverse` less Σ wwᵀ. */
  readonly updates: readonly Float64Array[];
  waiting: number;
  /** θ̂ = Λ⁻¹·Σ φ·y. */
  readonly weights: Float64Array;
  /** ln det(Λ/λ). */
  logDet: number;
}

function rowStart(row: number): number {
  return row * (row + 1) >> 1;
}

export function emptySparseRidge(dimension: number, lambda: number): SparseRidge {
  // Rows are updated in pairs, so an odd last one gets a neighbour of zeros.
  const size = dimension + dimension % 2;
  const inverse = new Float64Array(rowStart(size));
  for (let i = 0; i < dimension; i++) inverse[rowStart(i) + i] = 1 / lambda;
  const updates = Array.from({ length: BATCH }, () => new Float64Array(size));
  return { inverse, updates, waiting: 0, weights: new Float64Array(dimension), logDet: 0 };
}

export function sparseDot({ indices, values }: Sparse, dense: Float64Array): number {
  let sum = 0;
  for (let a = 0; a < indices.length; a++) sum += values[a] * dense[indices[a]];
  return sum;
}

/** ‖x‖ in Λ⁻¹. */
export function widthAt({ inverse, updates, waiting }: SparseRidge, x: Sparse): number {
  const { indices, values } = x;
  let square = 0;
  for (let a = 0; a < indices.length; a++) {
    const i = indices[a];
    const row = rowStart(i);
    let sum = 0;
    for (let b = 0; b < a; b++) {
      const j = indices[b];
      sum += values[b] * inverse[j <= i ? row + j : rowStart(j) + i];
    }
    square += values[a] * (2 * sum + values[a] * inverse[row + i]);
  }
  for (let w = 0; w < waiting; w++) square -= sparseDot(x, updates[w]) ** 2;
  return square > 0 ? Math.sqrt(square) : 0;
}

/** Takes in the sample y at x (Sherman and Morrison's update). */
export function addSparse(ridge: SparseRidge, x: Sparse, y: number): void {
  const { weights } = ridge;
  const u = timesInverse(ridge, x, ridge.updates[ridge.waiting]);
  const leverage = Math.max(0, sparseDot(x, u));
  const step = (y - sparseDot(x, weights)) / (1 + leverage);
  const shrink = 1 / Math.sqrt(1 + leverage);
  for (let i = 0; i < weights.length; i++) {
    weights[i] += step * u[i];
    u[i] *= shrink;
  }
  ridge.logDet += Math.log1p(leverage);
  if (++ridge.waiting === BATCH) applyUpdates(ridge);
}

function timesInverse(ridge: SparseRidge, x: Sparse, out: Float64Array): Float64Array {
  const { inverse, updates, waiting } = ridge;
  const d = out.fill(0).length;
  const { indices, values } = x;
  let a = 0;
  for (; a + 3 < indices.length; a += 4) addFourRows(inverse, x, a, out);
  for (; a < indices.length; a++) addRow(inverse, indices[a], values[a], 0, d, out);
  for (let w = 0; w < waiting; w++) {
    const update = updates[w];
    const overlap = sparseDot(x, update);
    for (let i = 0; i < d; i++) out[i] -= overlap * update[i];
  }
  return out;
}

/** Adds a multiple of row k to `out`, from one column up to another. */
function addRow(
  inverse: Float64Array,
  k: number,
  times: number,
  from: number,
  to: number,
  out: Float64Array,
): void {
  const row = rowStart(k);
  let i = from;
  for (; i < k && i < to; i++) out[i] += times * inverse[row + i | 0];
  for (let at = rowStart(i) + k; i < to; at = at + ++i | 0) out[i] += times * inverse[at];
}

/** The same for four of x's rows. Outside the columns that they span, one pass serves them all. */
function addFourRows(inverse: Float64Array, x: Sparse, first: number, out: Float64Array): void {
  const { indices, values } = x;
  const k = indices[first], l = indices[first + 1], m = indices[first + 2], n = indices[first + 3];
  const a = values[first], b = values[first + 1], c = values[first + 2], d = values[first + 3];
  const low = Math.min(k, l, m, n), high = Math.max(k, l, m, n);
  const p = rowStart(k), q = rowStart(l), r = rowStart(m), s = rowStart(n);
  for (let i = 0; i < low; i++) {
    out[i] += a * inverse[p + i | 0] + b * inverse[q + i | 0] +
      (c * inverse[r + i | 0] + d * inverse[s + i | 0]);
  }
  for (let at = first; at < first + 4; at++) {
    addRow(inverse, indices[at], values[at], low, high, out);
  }
  for (let i = high, row = rowStart(i); i < out.length; row = row + ++i | 0) {
    out[i] += a * inverse[row + k | 0] + b * inverse[row + l | 0] +
      (c * inverse[row + m | 0] + d * inverse[row + n | 0]);
  }
}

/** Two rows a turn share each load of the updates, which is where a round's time goes. */
function applyUpdates(ridge: SparseRidge): void {
  const { inverse, updates: [p, q, r, s] } = ridge;
  for (let i = 0; i < p.length; i += 2) {
    const a = p[i], b = q[i], c = r[i], d = s[i];
    const e = p[i + 1], f = q[i + 1], g = r[i + 1], h = s[i + 1];
    if (!(a || b || c || d || e || f || g || h)) continue;
    const upper = rowStart(i);
    const lower = rowStart(i + 1);
    for (let j = 0; j <= i; j++) {
      const w = p[j], x = q[j], y = r[j], z = s[j];
      inverse[upper + j | 0] -= a * w + b * x + (c * y + d * z);
      inverse[lower + j | 0] -= e * w + f * x + (g * y + h * z);
    }
    inverse[lower + i + 1] -= e * e + f * f + (g * g + h * h);
  }
  ridge.waiting = 0;
}
