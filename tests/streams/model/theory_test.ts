import assert from "node:assert/strict";
import { offlineSampleSize } from "../../../streams/model/theory.ts";

Deno.test("offlineSampleSize() solves the paper's equation for N1", () => {
  // Worked out by bisection, in 50 digits.
  assert.equal(
    offlineSampleSize({ dimension: 5, horizon: 3, margin: 0.5, delta: 0.05 }),
    24_102_214_643,
  );
  const inputs = { dimension: 5, horizon: 3, margin: 0, delta: 0.05 };
  assert.throws(() => offlineSampleSize(inputs), /margin is 0; it must be above 0/);
});
