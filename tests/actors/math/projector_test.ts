import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Projector } from "../../../actors/math/projector.ts";
import { SIMD_BINARY } from "../../../actors/math/simd_binary.ts";
import { clamp, dot } from "../../../actors/math/vector.ts";
import { assemble } from "../../../packaging/wasm.ts";

const numbers = (length, min = -1e6) =>
  fc.float64Array({ minLength: length, maxLength: length, min, max: 1e6, noNaN: true });

Deno.test("the WebAssembly loops give every bit that plain ones do, at any size", () => {
  const cases = fc.tuple(fc.integer({ min: 1, max: 19 }), fc.integer({ min: 1, max: 9 }))
    .chain(([rows, d]) => fc.tuple(numbers(rows * d), numbers(d), numbers(rows, 0)));
  const property = fc.property(cases, ([matrix, vector, variance]) => {
    const projector = new Projector(matrix, vector.length);
    const means = variance.map((_, row) => dot(matrix, vector, row * vector.length));
    assert.deepEqual(projector.project(vector), means);
    const widened = means.map((mean, row) => clamp(mean - 0.3 * Math.sqrt(variance[row]), -2, 5));
    assert.deepEqual(projector.widen(means, variance, -0.3, -2, 5), widened);
  });
  fc.assert(property, { seed: 1 });
});

Deno.test("the binary is what simd.wat gives", async () => {
  assert.equal(SIMD_BINARY, await assemble(), "run `deno task wasm`");
});
