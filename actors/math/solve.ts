// @ts-types="@types/ndarray"
import ndarray, { type NdArray } from "ndarray";
import linearSolve from "ndarray-linear-solve";

export type Matrix = NdArray<Float64Array>;

/** A matrix of zeros. Hot loops index its row-major `data`, which is far faster than `get`. */
export function zeros(rows: number, columns: number): Matrix {
  return ndarray(new Float64Array(rows * columns), [rows, columns]);
}

/** `scale` times the identity. */
export function identity(size: number, scale: number): Matrix {
  const matrix = zeros(size, size);
  for (let i = 0; i < size; i++) matrix.data[i * size + i] = scale;
  return matrix;
}

/** Adds x·xᵀ to a square matrix, where x is as many entries of `vectors` from `offset` on. */
export function addOuter(matrix: Matrix, vectors: Float64Array, offset: number): void {
  const { data } = matrix;
  const size = matrix.shape[0];
  for (let i = 0; i < size; i++) {
    const entry = vectors[offset + i];
    for (let j = 0; j < size; j++) data[i * size + j] += entry * vectors[offset + j];
  }
}

/** Solves `matrix·x = b`. The solver does not pivot, so the matrix must be positive definite. */
export function solveGram(matrix: Matrix, b: Float64Array): Float64Array {
  const x = new Float64Array(b.length);
  if (!linearSolve(ndarray(x), matrix, ndarray(b))) throw new Error("a Gram matrix is singular");
  return x;
}
