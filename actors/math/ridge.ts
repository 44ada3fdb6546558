import { addOuter, identity, type Matrix, solveGram } from "./solve.ts";
import { dot, project } from "./vector.ts";

/** Rank-one updates between two fresh solves, which keep rounding from building up. */
const SOLVE_EVERY = 1024;

/**
 * Ridge regression over a fixed list of feature vectors, with every vector's fit and confidence
 * width kept up to date. A sample costs O(rows·d + d²), however many came before it.
 */
export class Ridge {
  /** Λ = λI + Σ φφᵀ. */
  readonly gram: Matrix;
  /** Λ⁻¹. */
  readonly inverse: Matrix;
  /** Σ φ·y. */
  readonly moment: Float64Array;
  /** φ·Λ⁻¹Σφy, for each row. */
  readonly fitted: Float64Array;
  /** ‖φ‖² in Λ⁻¹, for each row. */
  readonly variance: Float64Array;
  /** ln det(Λ/λ). */
  logDet = 0;
  readonly #features: Float64Array;
  readonly #direction: Float64Array;
  readonly #overlaps: Float64Array;
  #samples = 0;

  constructor(features: Float64Array, readonly dimension: number, lambda: number) {
    this.#features = features;
    this.gram = identity(dimension, lambda);
    this.inverse = identity(dimension, 1 / lambda);
    this.moment = new Float64Array(dimension);
    this.#direction = new Float64Array(dimension);
    this.fitted = new Float64Array(features.length / dimension);
    this.variance = new Float64Array(features.length / dimension);
    this.#overlaps = new Float64Array(features.length / dimension);
    this.#refit();
  }

  /** Takes in the sample y at the features of `row` (Sherman and Morrison's update). */
  add(row: number, y: number): void {
    const { dimension: d, fitted, variance, moment } = this;
    const features = this.#features;
    const u = this.#direction;
    const inverse = this.inverse.data;
    const offset = row * d;
    addOuter(this.gram, features, offset);
    for (let i = 0; i < d; i++) {
      moment[i] += features[offset + i] * y;
      let sum = 0;
      for (let j = 0; j < d; j++) sum += inverse[i * d + j] * features[offset + j];
      u[i] = sum;
    }
    const leverage = Math.max(0, dot(features, u, offset));
    this.logDet += Math.log1p(leverage);
    if (++this.#samples % SOLVE_EVERY === 0) return this.#solveAfresh();
    const shrink = 1 / (1 + leverage);
    for (let i = 0; i < d; i++) {
      for (let j = 0; j < d; j++) inverse[i * d + j] -= u[i] * u[j] * shrink;
    }
    const surprise = (y - fitted[row]) * shrink;
    const overlaps = this.#overlaps;
    project(features, u, overlaps);
    for (let other = 0; other < fitted.length; other++) {
      const overlap = overlaps[other];
      fitted[other] += overlap * surprise;
      const left = variance[other] - overlap * overlap * shrink;
      variance[other] = left > 0 ? left : 0;
    }
  }

  /** Writes Λ⁻¹·b to `out`. */
  solve(b: Float64Array, out: Float64Array): Float64Array {
    for (let i = 0; i < b.length; i++) out[i] = dot(this.inverse.data, b, i * b.length);
    return out;
  }

  #solveAfresh(): void {
    const d = this.dimension;
    for (let i = 0; i < d; i++) {
      const unit = new Float64Array(d);
      unit[i] = 1;
      this.inverse.data.set(solveGram(this.gram, unit), i * d);
    }
    this.#refit();
  }

  #refit(): void {
    const { dimension: d, fitted, variance } = this;
    const theta = solveGram(this.gram, this.moment);
    for (let row = 0; row < fitted.length; row++) {
      const phi = this.#features.subarray(row * d, (row + 1) * d);
      fitted[row] = dot(phi, theta);
      variance[row] = Math.max(0, dot(phi, this.solve(phi, this.#direction)));
    }
  }
}
