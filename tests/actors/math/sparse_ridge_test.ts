import assert from "node:assert/strict";
import * as fc from "fast-check";
import { addOuter, identity, solveGram } from "../../../actors/math/solve.ts";
import { addSparse, emptySparseRidge, widthAt } from "../../../actors/math/sparse_ridge.ts";
import { dot } from "../../../actors/math/vector.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { near } from "../../support.ts";

const D = 6;
const entry = fc.integer({ min: -10, max: 10 }).map((n) => n / 10);
const vector = fc.shuffledSubarray([0, 1, 2, 3, 4, 5]).chain((indices) =>
  fc.array(entry, { minLength: indices.length, maxLength: indices.length })
    .map((values) => ({ indices, values }))
);

function dense({ indices, values }) {
  const x = new Float64Array(D);
  indices.forEach((index, at) => x[index] = values[at]);
  return x;
}

function compare(samples, probe, lambda, tolerance) {
  const ridge = emptySparseRidge(D, lambda);
  const [gram, moment] = [identity(D, lambda), new Float64Array(D)];
  for (const [x, y] of samples) {
    addSparse(ridge, x, y);
    addOuter(gram, dense(x), 0);
    dense(x).forEach((value, i) => moment[i] += value * y);
  }
  near(ridge.weights, [...solveGram(gram, moment)], tolerance);
  near(widthAt(ridge, probe) ** 2, dot(dense(probe), solveGram(gram, dense(probe))), tolerance);
}

Deno.test("the sparse ridge agrees with a direct solve, however many updates wait", () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(vector, entry), { maxLength: 30 }),
      vector,
      (samples, probe) => compare(samples, probe, 0.5, 1e-10),
    ),
    { seed: 1 },
  );
});

Deno.test("rounding does not build up over a long run of collinear indicators", () => {
  const random = randomStream(1, "test")(0);
  const draw = () => [0, 3].map((first) => first + Math.floor(3 * random.uniform()));
  const samples = Array.from({ length: 100_000 }, () => {
    const indices = draw();
    return [{ indices, values: [1, 1] }, indices[0] / 4 + random.uniform() / 2];
  });
  compare(samples, { indices: [1, 4], values: [1, 1] }, 1, 1e-8);
});

Deno.test("one feature seen three times has ln det = ln(1 + 3/λ)", () => {
  const ridge = emptySparseRidge(2, 0.5);
  for (let i = 0; i < 3; i++) addSparse(ridge, { indices: [1], values: [1] }, 1);
  near(ridge.logDet, Math.log(7));
  assert.equal(ridge.weights[0], 0);
});
