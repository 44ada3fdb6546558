/**
 * The four workloads as plain loops over dense typed arrays: plan, score exactly, play, learn, and
 * count both kinds of violation. They share only the environment's numbers with Belay.
 */
import type { Environment } from "../actors/environments/environment.ts";
import { atStep } from "../streams/model/policy.ts";

const DELTA = 0.05;

/** A world in dense form, which scores and plays deterministic policies. */
class World {
  readonly S: number;
  readonly A: number;
  readonly H: number;
  readonly P: Float64Array;
  readonly R: Float64Array;
  total = 0;
  violations = 0;
  #slack = 0;
  #v: Float64Array;
  #w: Float64Array;

  constructor({ problem, dynamics }: Environment, readonly floor: number) {
    const { states: S, actions: A, horizon: H } = problem;
    [this.S, this.A, this.H] = [S, A, H];
    this.P = new Float64Array(H * S * A * S);
    this.R = new Float64Array(H * S * A);
    [this.#v, this.#w] = [new Float64Array(S), new Float64Array(S)];
    for (let h = 0; h < H; h++) {
      const { offsets, next, probability, meanReward } = atStep(dynamics, h);
      this.R.set(meanReward, h * S * A);
      for (let pair = 0; pair < S * A; pair++) {
        for (let i = offsets[pair]; i < offsets[pair + 1]; i++) {
          this.P[(h * S * A + pair) * S + next[i]] += probability[i];
        }
      }
    }
  }

  count(value: number): void {
    this.total += value;
    this.#slack += value - this.floor;
    if (value < this.floor) this.violations++;
    if (this.#slack < 0) this.violations++;
  }

  score(policy: Int32Array): void {
    const { S, A, H, P, R } = this;
    let [v, w] = [this.#v.fill(0), this.#w];
    for (let h = H - 1; h >= 0; h--) {
      for (let s = 0; s < S; s++) {
        const cell = (h * S + s) * A + policy[h * S + s];
        let value = R[cell];
        for (let y = 0; y < S; y++) value += P[cell * S + y] * v[y];
        w[s] = value;
      }
      const done = w;
      w = v;
      v = done;
    }
    this.count(v[0]);
  }

  next(cell: number): number {
    let [u, y] = [Math.random(), 0];
    while (y < this.S - 1 && (u -= this.P[cell * this.S + y]) >= 0) y++;
    return y;
  }
}

function ucb(world: World, episodes: number): void {
  const { A, R } = world;
  const [n, sum] = [new Float64Array(A), new Float64Array(A)];
  const index = new Float64Array(A).fill(Infinity);
  for (let t = 0; t < episodes; t++) {
    let arm = 0;
    for (let a = 1; a < A; a++) if (index[a] > index[arm]) arm = a;
    world.count(R[arm]);
    sum[arm] += Math.random() < R[arm] ? 1 : 0;
    const k = ++n[arm];
    index[arm] = sum[arm] / k +
      Math.sqrt((1 + 1 / k) * Math.log(Math.sqrt(k + 1) * A / DELTA) / (2 * k));
  }
}

/** Ridge regression with λ = 1, whose inverse and widths are updated by rank one. */
class Regression {
  readonly inverse: Float64Array;
  readonly squares: Float64Array;
  readonly moment: Float64Array;
  readonly weights: Float64Array;
  logDet = 0;
  readonly #u: Float64Array;

  constructor(readonly phi: Float64Array, readonly d: number) {
    this.inverse = new Float64Array(d * d).map((_, i) => i % (d + 1) === 0 ? 1 : 0);
    this.squares = new Float64Array(phi.length / d);
    phi.forEach((x, i) => this.squares[Math.floor(i / d)] += x * x);
    [this.moment, this.weights, this.#u] = [0, 0, 0].map(() => new Float64Array(d));
  }

  solve(b: Float64Array, from: number, out: Float64Array): void {
    const { d, inverse } = this;
    for (let i = 0; i < d; i++) {
      let sum = 0;
      for (let j = 0; j < d; j++) sum += inverse[i * d + j] * b[from + j];
      out[i] = sum;
    }
  }

  dot(row: number, x: Float64Array): number {
    const { d, phi } = this;
    let sum = 0;
    for (let i = 0; i < d; i++) sum += phi[row * d + i] * x[i];
    return sum;
  }

  add(row: number, reward: number): void {
    const { d, phi, inverse, squares } = this;
    const u = this.#u;
    this.solve(phi, row * d, u);
    const shrink = 1 / (1 + this.dot(row, u));
    this.logDet -= Math.log(shrink);
    for (let i = 0; i < d; i++) {
      this.moment[i] += phi[row * d + i] * reward;
      for (let j = 0; j < d; j++) inverse[i * d + j] -= u[i] * u[j] * shrink;
    }
    for (let other = 0; other < squares.length; other++) {
      const overlap = this.dot(other, u);
      squares[other] -= overlap * overlap * shrink;
    }
  }
}

function linUcb(world: World, episodes: number, { problem }: Environment): void {
  const { A, R } = world;
  const fit = new Regression(problem.features!.values, problem.features!.dimension);
  for (let t = 0; t < episodes; t++) {
    fit.solve(fit.moment, 0, fit.weights);
    const beta = problem.noise * Math.sqrt(fit.logDet - 2 * Math.log(DELTA)) + 1;
    let [arm, best] = [0, -Infinity];
    for (let a = 0; a < A; a++) {
      const score = fit.dot(a, fit.weights) + beta * Math.sqrt(fit.squares[a]);
      if (score > best) {
        best = score;
        arm = a;
      }
    }
    world.count(R[arm]);
    const normal = Math.sqrt(-2 * Math.log(1 - Math.random())) *
      Math.cos(2 * Math.PI * Math.random());
    fit.add(arm, R[arm] + problem.noise * normal);
  }
}

function ucbvi(world: World, episodes: number): void {
  const { S, A, H, R } = world;
  const [n, paid, moves] = [S * A, S * A, S * A * S].map((size) => new Float64Array(size));
  const values = new Float64Array((H + 1) * S);
  const policy = new Int32Array(H * S);
  for (let t = 0; t < episodes; t++) {
    for (let h = H - 1; h >= 0; h--) {
      for (let s = 0; s < S; s++) {
        let best = -Infinity;
        for (let a = 0; a < A; a++) {
          const pair = s * A + a;
          let sum = paid[pair];
          for (let y = 0; y < S; y++) sum += moves[pair * S + y] * values[(h + 1) * S + y];
          const q = n[pair] > 0 ? sum / n[pair] + 0.3 * (H - h) / Math.sqrt(n[pair]) : Infinity;
          if (q > best) {
            best = q;
            policy[h * S + s] = a;
          }
        }
        values[h * S + s] = Math.min(best, H - h);
      }
    }
    world.score(policy);
    for (let h = 0, s = 0; h < H; h++) {
      const pair = s * A + policy[h * S + s];
      s = world.next(pair);
      n[pair]++;
      paid[pair] += R[pair];
      moves[pair * S + s]++;
    }
  }
}

function lsviUcb(world: World, episodes: number, { problem }: Environment): void {
  const { S, A, H, R } = world;
  const { values: phi, dimension: d } = problem.features!;
  const fits = Array.from({ length: H }, () => new Regression(phi, d));
  const [arrivals, target, values] = [H * d * S, d, (H + 1) * S].map((n) => new Float64Array(n));
  const policy = new Int32Array(H * S);
  for (let t = 0; t < episodes; t++) {
    for (let h = H - 1; h >= 0; h--) {
      const fit = fits[h];
      for (let i = 0; i < d; i++) {
        target[i] = fit.moment[i];
        for (let y = 0; y < S; y++) {
          target[i] += arrivals[(h * d + i) * S + y] * values[(h + 1) * S + y];
        }
      }
      fit.solve(target, 0, fit.weights);
      for (let s = 0; s < S; s++) {
        let best = -Infinity;
        for (let a = 0; a < A; a++) {
          const q = Math.min(
            H,
            fit.dot(s * A + a, fit.weights) + Math.sqrt(fit.squares[s * A + a]),
          );
          if (q > best) {
            best = q;
            policy[h * S + s] = a;
          }
        }
        values[h * S + s] = best;
      }
    }
    world.score(policy);
    for (let h = 0, s = 0; h < H; h++) {
      const pair = s * A + policy[h * S + s];
      s = world.next(h * S * A + pair);
      fits[h].add(pair, R[h * S * A + pair]);
      for (let i = 0; i < d; i++) arrivals[(h * d + i) * S + s] += phi[pair * d + i];
    }
  }
}

const LOOPS: Record<string, (world: World, episodes: number, environment: Environment) => void> = {
  "UCB": ucb,
  "LinUCB": linUcb,
  "UCBVI": ucbvi,
  "LSVI-UCB": lsviUcb,
};

/** Runs a workload's bare loop, and gives the total value that it earned. */
export function bareLoop(
  name: string,
  environment: Environment,
  floor: number,
  episodes: number,
): number {
  const world = new World(environment, floor);
  LOOPS[name](world, episodes, environment);
  return world.total;
}
