// @ts-types="@types/ndarray"
import ndarray from "ndarray";
import linearSolve from "ndarray-linear-solve";

/** A square matrix, row after row. */
export type Matrix = Float64Array;

/** `scale` times the identity. */
export function identity(size: number, scale: number): Matrix {
  const matrix = new Float64Array(size * size);
  for (let i = 0; i < size; i++) matrix[i * size + i] = scale;
  return matrix;
}

/** Adds x·xᵀ to a matrix, where x is as many entries of `vectors` from `offset` on. */
export function addOuter(matrix: Matrix, vectors: Float64Array, offset: number): void {
  const size = Math.sqrt(matrix.length) | 0;
  for (let i = 0; i < size; i++) {
    const entry = vectors[offset + i];
    for (let j = 0; j < size; j++) matrix[i * size + j] += entry * vectors[offset + j];
  }
}

/** Solves `matrix·x = b`. The solver does not pivot, so the matrix must be positive definite. */
export function solveGram(matrix: Matrix, b: Float64Array): Float64Array {
  const x = new Float64Array(b.length);
  if (!linearSolve(ndarray(x), ndarray(matrix, [b.length, b.length]), ndarray(b))) {
    throw new Error("a Gram matrix is singular");
  }
  return x;
}

/**
 * `solveGram` for many right-hand sides, which it overwrites: O(d³) once and O(d²) for each, where
 * the library would factor each time. It is Crout's method in the library's order of operations,
 * so the two agree to the last bit.
 */
export function gramSolver(matrix: Matrix): (b: Float64Array) => Float64Array {
  const d = Math.sqrt(matrix.length) | 0;
  const factors = matrix.slice();
  const reduced = (row: number, column: number, known: number): number => {
    let sum = 0;
    for (let k = 0; k < known; k++) sum += factors[row * d + k] * factors[k * d + column];
    return factors[row * d + column] - sum;
  };
  for (let j = 0; j < d; j++) {
    for (let i = j; i < d; i++) factors[i * d + j] = reduced(i, j, j);
    const pivot = factors[j * d + j];
    if (pivot === 0) throw new Error("a Gram matrix is singular");
    for (let i = j + 1; i < d; i++) factors[j * d + i] = reduced(j, i, j) / pivot;
  }
  return (b) => {
    for (let i = 0; i < d; i++) {
      let sum = 0;
      for (let k = 0; k < i; k++) sum += factors[i * d + k] * b[k];
      b[i] = (b[i] - sum) / factors[i * d + i];
    }
    for (let i = d - 1; i >= 0; i--) {
      let sum = 0;
      for (let k = d - 1; k > i; k--) sum += factors[i * d + k] * b[k];
      b[i] -= sum;
    }
    return b;
  };
}
