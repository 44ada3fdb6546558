import assert from "node:assert/strict";
import * as fc from "fast-check";
import { crossing } from "../../../streams/wrappers/handover_search.ts";

Deno.test("a rising bound's first crossing is found, with work in proportion to the horizon", () => {
  for (const floor of [1, 256, 257, 700, 29_999, 30_000]) {
    let work = 0;
    const found = crossing((steps) => (work += steps, steps), 0, floor, 30_000);
    assert.deepEqual(found, { steps: floor, safe: floor, unsafe: floor - 1 });
    assert.ok(work < 20 * 30_000, `${work}`);
  }
  assert.equal(crossing((steps) => steps, 0, 3001, 3000).steps, 3001);
  assert.equal(crossing(assert.fail, 5, 5, 3000).steps, 0);
});

Deno.test("any bound's crossing lies between neighbours, and is the first if that is early", () => {
  const safeSteps = fc.uniqueArray(fc.integer({ min: 1, max: 600 }), { maxLength: 40 });
  fc.assert(
    fc.property(safeSteps, (list) => {
      const lowAt = (steps) => steps === 600 || list.includes(steps) ? steps : -steps;
      const { steps, safe, unsafe } = crossing(lowAt, -0, 0.5, 600);
      assert.deepEqual([safe, unsafe], [steps, -(steps - 1)]);
      if (Math.min(...list) <= 256) assert.equal(steps, Math.min(...list));
    }),
    { seed: 1 },
  );
});
