import assert from "node:assert/strict";
import { estimateOf, shareOf } from "../../../actors/math/estimates.ts";

function assertNear(actual: readonly number[], expected: readonly number[]) {
  expected.forEach((value, i) =>
    assert.ok(
      Math.abs(actual[i] - value) <= 1e-11 * Math.abs(value),
      `${actual} is not ${expected}`,
    )
  );
}

Deno.test("estimateOf() gives the intervals of scipy.stats.t.interval", () => {
  assertNear(estimateOf([1, 3]).interval!, [-10.706204736174694, 14.706204736174694]);
  assertNear(estimateOf([2, 4, 4, 4, 5, 5, 7, 9]).interval!, [3.21251208176379, 6.787487918236209]);
  assertNear(
    estimateOf([-999999.5, -999999.75, -999999]).interval!,
    [-1000000.3653124251, -999998.4680209082],
  );
});

Deno.test("estimateOf() claims no interval from one run, and no spread among equal ones", () => {
  assert.deepEqual(estimateOf([3]), { mean: 3, interval: null });
  assert.deepEqual(estimateOf([0.1, 0.1, 0.1]), { mean: 0.1, interval: [0.1, 0.1] });
});

Deno.test("shareOf() gives the Clopper–Pearson intervals of scipy.stats.beta.ppf", () => {
  for (
    const [count, runs, ...interval] of [
      [0, 20, 0, 0.1684334709830853],
      [1, 20, 0.0012650894979498038, 0.24873276277202777],
      [7, 20, 0.15390920478454118, 0.5921885345328282],
      [20, 20, 0.8315665290169146, 1],
      [1, 1, 0.025, 1],
      [3, 10000, 6.187148574838713e-05, 0.0008764745225140007],
    ]
  ) {
    const share = shareOf([...Array(runs).keys()], (index) => index < count);
    assert.deepEqual([share.count, share.runs], [count, runs]);
    assertNear(share.interval, interval);
  }
});
