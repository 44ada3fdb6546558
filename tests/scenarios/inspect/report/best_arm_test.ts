import assert from "node:assert/strict";
import { verdictOf } from "../../../../scenarios/inspect/report/verdict/verdict.ts";
import { CurveRecorder } from "../../../../scenarios/inspect/results/curve.ts";
import { statisticsOf } from "../../../../scenarios/inspect/results/statistics.ts";
import { guarding, resultOf, started } from "../results/runs.ts";

const verdict = (runs, warnings = []) => verdictOf(runs, statisticsOf(runs).agents, warnings);
const said = (runs) => {
  const { answer, points } = verdict(runs).bestArm!;
  return { answer, ...Object.fromEntries(points) };
};

/** A run in which "new" led by `lift` percent, give or take 10, and "bad" was dropped. */
function run(seed: number, lift: number, wonAt: number | null, header = {}, scenario = {}) {
  const result = resultOf([6, 6], { seed, ...guarding("cumulative"), ...header });
  const arm = (arm, estimate) => {
    const lift = { estimate, low: estimate - 10, high: estimate + 10 };
    return { arm, verdict: "undecided", lift, difference: lift, history: [] };
  };
  const comparisons = {
    goal: { name: "reward", better: "higher" },
    until: "better",
    delta: 0.05,
    arms: [arm("new", lift), { ...arm("bad", -50), droppedAt: 120 * seed }],
  };
  return {
    ...result,
    summary: { ...result.summary, winner: wonAt && "new", wonAt },
    curve: { ...result.curve, comparisons },
    scenario: {
      environment: {},
      baseline: { kind: "arm", arm: "old" },
      constraint: { alpha: 0.2 },
      feedback: { perHour: 10 },
      ...scenario,
    },
  };
}

Deno.test("the answer names the arm, how often and how soon it won, and a lead over all runs", () => {
  const runs = [
    run(1, 30, 240),
    run(2, 25, 480),
    run(3, 20, 720),
    run(4, 15, 960),
    run(5, 5, null),
  ];
  assert.deepEqual(said(runs), {
    "answer": "“new” won: in simulation it was proven better than “old” in 4 of 5 runs, " +
      "typically after 480 episodes (2 days) and at the latest 960.",
    "By how much": "In a typical run, reward came out 20% higher with “new” than with “old”. " +
      "Allowing for luck, that could be roughly from 10% higher to 30% higher.",
    "How sure": "The chance that a run names a winner that is not better than “old” is at most " +
      "5%. That no other arm is better still is only likely.",
    "Dropped": "For doing harm: “bad” in all 5 runs, typically after 360 episodes (1.5 days).",
    "What to do": "Confirm it on real traffic, and allow 960 episodes (4 days): that was enough " +
      "in 4 of 5 runs.",
  });
  assert.match(said(runs.slice(3))["What to do"], /^Keep “old” for now/);
  assert.match(said(runs.slice(4)).answer, /^No winner/);
  assert.deepEqual([verdict(runs).warnsFirst, verdict(runs, ["odd"]).warnsFirst], [false, true]);
});

Deno.test("a winner is not called real when the data show no gain, or no arm is better", () => {
  for (const header of [{ fitted: true, gainPValue: 0.4 }, { optimalValue: 5 }]) {
    const words = said([run(1, 30, 240, header)]);
    assert.match(words.answer, /^No real winner: .* by luck alone that “new” won/);
    assert.match(words["What to do"], /^Keep “old”/);
    assert.deepEqual([words["By how much"], words["How sure"]], [undefined, undefined]);
  }
  const shown = said([run(1, 30, 240, { fitted: true, gainPValue: 0.001 })]);
  assert.match(shown.answer, /^“new” won/);
  assert.match(shown["How sure"], /takes the data's rates as true/);
});

Deno.test("where lower is better, a lead reads as less of the cost", () => {
  const environment = { better: "lower", columns: { reward: "latency" } };
  assert.match(
    said([run(1, 30, 240, {}, { environment })])["By how much"],
    /latency came out 30% lower .* from 40% lower to 20% lower\.$/,
  );
});

Deno.test("a portfolio counts its winners, and those that their own data do not bear out", () => {
  const test = (group, wonAt, gainPValue) => run(1, 30, wonAt, { group, fitted: true, gainPValue });
  assert.match(
    said([test("a", 240, 1e-6), test("b", 480, 0.5), test("c", null, 0.5)]).answer,
    /a winner was found in 2 of the 3 tests, .* In 1 of those the test's own data show no gain/,
  );
});

Deno.test("the verdict counts the episodes that were safe only on average over a coin", () => {
  const recorder = new CurveRecorder();
  recorder.evolve(started());
  // The floor is 4. The last is a violation, which the monitors count.
  [[4, 1], [4, 5], [5, 3], [4, 4], [3, 3]].forEach(([value, drawnValue], index) => {
    const levels = { baselineValue: 5, optimalValue: 8, realised: 0, drawnError: 0 };
    recorder.evolve({ type: "EpisodeScored", episode: index + 1, value, drawnValue, ...levels });
  });
  const result = { ...resultOf([4, 4, 5, 4, 3], guarding("per-episode")), curve: recorder.curve };
  assert.match(verdict([result]).conditions[0], /drawn was under it in 2 episodes of free\.$/);
});

Deno.test("an unguarded learner that found no winner is not told to run for longer", () => {
  const advice = (header) => said([run(1, 30, null, header)])["What to do"];
  assert.match(advice({}), /raise --episodes/);
  const unguarded = advice({ wrappers: [], guarantee: "none", guards: [] });
  assert.match(unguarded, /needs traffic on both sides.* ramp keeps a control group\.$/);
});
