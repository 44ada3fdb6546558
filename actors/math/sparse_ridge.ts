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
  const inverse = new Float64Array(rowStart(dimension));
  for (let i = 0; i < dimension; i++) inverse[rowStart(i) + i] = 1 / lambda;
  const updates = Array.from({ length: BATCH }, () => new Float64Array(dimension));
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
  for (let i = 0; i < u.length; i++) {
    weights[i] += step * u[i];
    u[i] *= shrink;
  }
  ridge.logDet += Math.log1p(leverage);
  if (++ridge.waiting === BATCH) applyUpdates(ridge);
}

function timesInverse(ridge: SparseRidge, x: Sparse, out: Float64Array): Float64Array {
  const { inverse, updates, waiting } = ridge;
  const d = out.fill(0).length;
  for (let a = 0; a < x.indices.length; a++) {
    const k = x.indices[a];
    const value = x.values[a];
    const row = rowStart(k);
    for (let i = 0; i < k; i++) out[i] += value * inverse[row + i];
    for (let i = k, at = row + k; i < d; at += ++i) out[i] += value * inverse[at];
  }
  for (let w = 0; w < waiting; w++) {
    const update = updates[w];
    const overlap = sparseDot(x, update);
    for (let i = 0; i < d; i++) out[i] -= overlap * update[i];
  }
  return out;
}

function applyUpdates(ridge: SparseRidge): void {
  const { inverse, updates: [p, q, r, s] } = ridge;
  for (let i = 0; i < p.length; i++) {
    const a = p[i], b = q[i], c = r[i], e = s[i];
    if (a === 0 && b === 0 && c === 0 && e === 0) continue;
    for (let j = 0, at = rowStart(i); j <= i; j++, at++) {
      inverse[at] -= a * p[j] + b * q[j] + c * r[j] + e * s[j];
    }
  }
  ridge.waiting = 0;
}
