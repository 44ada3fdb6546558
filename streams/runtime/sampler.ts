// These are written out because each episode has its own generator, and a library's samplers cost
// more to bind to one than to draw from. The order of the arithmetic fixes every seed's results.

/** Turns uniform numbers into draws from other distributions. */
export class Sampler {
  readonly #source: { uniform(): number };
  /** Normal draws come in pairs. This is the second, until it is used. */
  #spare: number | undefined;

  constructor(source: { uniform(): number }) {
    this.#source = source;
  }

  /** The polar method (Marsaglia and Bray, 1964). */
  normal(): number {
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare !== undefined) return spare;
    while (true) {
      const x = 2 * this.#source.uniform() - 1;
      const y = 2 * this.#source.uniform() - 1;
      const square = x * x + y * y;
      if (square === 0 || square > 1) continue;
      const stretch = Math.sqrt(-2 * Math.log(square) / square);
      this.#spare = x * stretch;
      return y * stretch;
    }
  }

  /** Marsaglia and Tsang (2000), with their way of raising a shape that is under 1. */
  gamma(shape: number): number {
    if (shape < 0) throw new RangeError(`a gamma's shape is ${shape}; it must be at least 0`);
    if (shape === 0) return 0;
    if (shape === 1) return -Math.log1p(-this.#source.uniform());
    if (shape < 1) return this.#cubedNormal(shape + 1) * this.#source.uniform() ** (1 / shape);
    return this.#cubedNormal(shape);
  }

  beta(alpha: number, beta: number): number {
    const first = this.gamma(alpha);
    return first === 0 ? 0 : first / (first + this.gamma(beta));
  }

  #cubedNormal(shape: number): number {
    const scale = shape - 1 / 3;
    const slope = 1 / (3 * Math.sqrt(scale));
    while (true) {
      const x = this.normal();
      const root = 1 + slope * x;
      if (root <= 0) continue;
      const cube = root * (root * root);
      const level = 1 - this.#source.uniform();
      const rejected = level >= 1 - 0.0331 * x * x * x * x &&
        Math.log(level) >= 0.5 * x * x + scale * (1 - cube + Math.log(cube));
      if (!rejected) return scale * cube;
    }
  }
}
