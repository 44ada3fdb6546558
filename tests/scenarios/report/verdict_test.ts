import assert from "node:assert/strict";
import { verdictOf } from "../../../scenarios/report/verdict.ts";
import type { RunResult } from "../../../scenarios/results/result.ts";
import { statisticsOf } from "../../../scenarios/results/statistics.ts";
import { guarding, resultOf } from "../results/runs.ts";

const verdict = (...runs: RunResult[]) => verdictOf(runs, statisticsOf(runs).agents);
const safe = { agent: "safe", ...guarding("cumulative") };

Deno.test("a breach that was never promised against does not read as a broken guarantee", () => {
  const { broken, headline, agents } = verdict(
    resultOf([1, 8, 8, 8, 8]),
    resultOf([5, 5, 2, 8, 8], safe),
  );
  assert.equal(broken, false);
  assert.equal(
    headline,
    "Every certified guarantee held. Exploring with safe gains 3 over the baseline.",
  );
  assert.deepEqual(agents[1], {
    agent: "safe",
    guarantees: ["certified"],
    broken: false,
    gain: "Gains 3 over staying with the baseline. Exploring has paid for itself from episode 5. " +
      "Safety costs 5 against the unguarded free.",
    risk: "At worst, its gain fell 3 from an earlier peak. Did not end behind the baseline.",
    floor: "Kept the cumulative constraint, certified with probability 95%. " +
      "It had 1 per-episode violation, which it never promised to avoid.",
  });
});

Deno.test("a broken certified guarantee leads the verdict, and is set beside δ", () => {
  const failing = (count: number) =>
    verdict(
      ...Array.from(
        { length: 20 },
        (_, seed) => resultOf([seed < count ? 1 : 5], { ...safe, seed }),
      ),
    );
  assert.equal(failing(1).headline, "A certified guarantee failed for safe.");
  assert.match(
    failing(1).agents[0].floor,
    /violated cumulative in 1 of 20 runs\. δ = 0\.05 allows/,
  );
  assert.match(failing(7).agents[0].floor, /in 7 of 20 runs\. That is more often than δ = 0\.05/);
});

Deno.test("a tuned guard that fails is said to have failed, and to have had no guarantee", () => {
  const { broken, headline, agents } = verdict(resultOf([1], guarding("cumulative", "tuned")));
  assert.deepEqual([broken, headline], [false, "No run here has a certified guarantee."]);
  assert.match(
    agents[0].floor,
    /no guarantee \(its constant is hand-set\)\. It violated cumulative\./,
  );
  assert.match(agents[0].gain, /^Loses 4 against staying with the baseline\. Exploring never paid/);
});

Deno.test("a constraint that no monitor watched is not said to have been kept", () => {
  const unwatched = verdict(resultOf([5], { ...safe, monitors: [] }));
  assert.equal(unwatched.headline, "No monitor watched the certified guarantees.");
  const monitors = [{ name: "cumulative", kind: "cumulative", floor: 4, impliedBy: "cumulative" }];
  const half = verdict(resultOf([5], { ...guarding("per-episode"), monitors }));
  assert.match(half.headline, /as far as the monitors watched it/);
  for (const { agents } of [unwatched, half]) assert.doesNotMatch(agents[0].floor, /Kept/);
});

Deno.test("seeds with and without a guarantee are spoken of apart", () => {
  const unbacked = { ...safe, seed: 2, guarantee: "none", guards: [], reasons: ["too few data"] };
  const { broken, agents } = verdict(resultOf([5], safe), resultOf([0], unbacked));
  assert.deepEqual([broken, agents[0].guarantees], [false, ["certified", "none"]]);
  assert.match(
    agents[0].floor,
    /^In 1 of 2 runs: Kept .* In 1 of 2 runs: No guarantee: too few data/,
  );
});

Deno.test("A/B data is set beside shipping the observed winner", () => {
  const shipping = (...values: number[]) =>
    verdict(
      ...values.map((value, seed) =>
        resultOf([5, 6], { ...safe, seed, fitted: true, observedWinner: { arm: "B", value } })
      ),
    );
  const { headline, winner, caveats } = shipping(8);
  assert.match(
    headline,
    /safe gains 1 over the baseline\. Shipping the observed winner gains 6\.$/,
  );
  assert.match(winner!.risk, /made from the same data/);
  assert.match(caveats.join(), /estimated from data/);
  assert.match(shipping(8, 3).winner!.risk, /^Worse than the baseline in 1 of 2 runs/);
  assert.match(shipping(8, 3).winner!.floor, /Under the floor in every episode, in 1 of 2 runs/);
});

Deno.test("runs that are missing or cut short are mentioned", () => {
  const { caveats } = verdict(
    resultOf([5], { episodes: 9 }),
    resultOf([5], { seed: 2 }),
    resultOf([5], safe),
  );
  assert.deepEqual(caveats, [
    "Not every agent has a run for every seed and setting: 1 failed, or were not run.",
    "1 run stopped early. Totals count only the episodes played.",
  ]);
});

Deno.test("runs that guard different constraints are not pooled into one promise", () => {
  const { agents: [{ floor }] } = verdict(
    resultOf([5, 5, 2, 8, 8], safe),
    resultOf([5, 5, 5, 8, 8], { agent: "safe", ...guarding("per-episode"), seed: 2 }),
  );
  assert.match(
    floor,
    /^In 1 of 2 runs: Kept the cumulative constraint, .* 1 per-episode violation/,
  );
  assert.match(floor, /In 1 of 2 runs: Kept the per-episode/);
});
