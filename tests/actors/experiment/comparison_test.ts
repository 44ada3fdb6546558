import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  addSample,
  addUncounted,
  isProven,
  leadOf,
  liftOf,
  newComparison,
  verdictOf,
} from "../../../actors/experiment/comparison.ts";
import { mixedLower } from "../../../streams/model/betting.ts";
import { near } from "../../support.ts";

const metricOf = (better) => ({ name: "m", range: [0, 10], better, margin: 0.1, tolerance: 0.1 });

function compared(metric, count, sampleAt, delta = 0.01) {
  const comparison = newComparison(metric, delta);
  for (let i = 0; i < count; i++) {
    addSample(comparison, metric, { chance: 0.5, silent: false, centre: 5, ...sampleAt(i) });
  }
  return comparison;
}

/** The arm and the baseline take turns, and always have these values. */
const steady = (metric, own, baseline, more = {}) =>
  compared(metric, 400, (i) => ({ served: i % 2 === 0, value: i % 2 ? baseline : own, ...more }));

// The figures are from the formulas of docs/verdicts.md, in Python, with bisection for the bounds.
Deno.test("a comparison's interval, no-worse bound and harm match an independent calculation", () => {
  for (
    const [better, within, peak] of [
      ["higher", -162.96853316819866, 1.5011852722842058],
      ["lower", -14.206655907256579, 0.8657682353218129],
    ]
  ) {
    const metric = metricOf(better);
    const comparison = compared(metric, 300, (i) => ({
      chance: [0.2, 0.5, 0.7][i % 3],
      served: i % 5 < 2,
      value: i * 7 % 11 * (i % 5 < 2 ? 0.8 : 1),
      centre: 4 + i % 2,
    }));
    const { difference, lift } = leadOf(comparison, metric);
    const expected = [-1.2832258064516147, -3.251585585549786, 0.6485234655939447];
    near(Object.values(difference), expected);
    near(Object.values(lift), expected.map((one) => 100 * one / 6.796774193548395));
    near([mixedLower(comparison.within), comparison.harmPeak], [within, peak]);
  }
});

Deno.test("verdicts read the right way round, whichever way is better", () => {
  const verdicts = (metric) => [7, 5, 3].map((own) => verdictOf(steady(metric, own, 5), metric));
  assert.deepEqual(verdicts(metricOf("higher")), ["better", "no-worse", "worse"]);
  assert.deepEqual(verdicts(metricOf("lower")), ["worse", "no-worse", "better"]);
  const plain = { name: "m", range: [0, 10], better: "higher" };
  assert.deepEqual(verdicts(plain), ["better", "undecided", "worse"]);
});

Deno.test("where lower is better, an outage that silences both sides proves no arm no worse", () => {
  const metric = metricOf("lower");
  assert.equal(verdictOf(steady(metric, 10, 10, { centre: 10 }), metric), "no-worse");
  assert.equal(
    verdictOf(steady(metric, 10, 10, { centre: 10, silent: true }), metric),
    "undecided",
  );
});

Deno.test("what was not counted can take a proof away, and never makes one", () => {
  for (const [better, sign] of [["higher", 1], ["lower", -1]]) {
    const metric = metricOf(better);
    const [ahead, level] = [steady(metric, 5 + sign, 5), steady(metric, 5, 5)];
    // The lead is 200 · 0.5 · 1.
    addUncounted(ahead, 0.5, false, sign * 199);
    assert.equal(isProven(ahead, metric, "better"), true);
    addUncounted(ahead, 0.5, false, sign * 2);
    assert.equal(isProven(ahead, metric, "better"), false);
    addUncounted(level, 0.5, true, sign * 1000);
    assert.equal(isProven(level, metric, "better"), false);
    addUncounted(level, 0.5, true, sign * -2000);
    assert.equal(isProven(level, metric, "no-worse"), false);
  }
});

Deno.test("whatever the samples, no bet goes broke, and a bound is positive just when it says", () => {
  const number = (min, max) => fc.double({ min, max, noNaN: true });
  const sample = fc.record({
    chance: number(1e-9, 1 - 1e-9),
    served: fc.boolean(),
    value: number(0, 10),
    centre: number(0, 10),
  });
  const samples = fc.array(sample, { minLength: 1, maxLength: 5 });
  const holds = (better, samples) => {
    const { above, below, within, harm } = compared(
      metricOf(better),
      60,
      (i) => samples[i % samples.length],
    );
    assert.ok(harm.every((wealth) => wealth > 0));
    for (const bets of [above, below, within]) {
      assert.ok(mixedLower(bets) < bets.sum);
      assert.equal(bets.isPositive, mixedLower(bets) > 0);
    }
  };
  fc.assert(fc.property(fc.constantFrom("higher", "lower"), samples, holds), { seed: 1 });
});

Deno.test("a cost, played as a saving, cannot fall by more than all of it", () => {
  const difference = { estimate: 0.125, low: -0.5, high: 0.75 };
  assert.deepEqual(liftOf(difference, -0.25, [-1, 0]), { estimate: 50, low: -200, high: 100 });
  assert.equal(liftOf(difference, -0.25, [-1, 1]).high, 300);
});
