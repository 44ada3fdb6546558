import assert from "node:assert/strict";
import { conditionsOf } from "../../../../scenarios/inspect/report/verdict/conditions.ts";
import { findingsOf } from "../../../../scenarios/inspect/report/verdict/findings.ts";
import { safetyOf } from "../../../../scenarios/inspect/report/verdict/safety.ts";
import { wordingOf } from "../../../../scenarios/inspect/report/verdict/wording.ts";
import { CurveRecorder } from "../../../../scenarios/inspect/results/curve.ts";
import { segmentStatistics } from "../../../../scenarios/inspect/results/segments.ts";
import type { RunEvent } from "../../../../streams/events/events.ts";
import { near } from "../../define/data/support.ts";
import { played, resultOf, started } from "./runs.ts";

const scored = (episode: number, value: number, baselineValue: number, optimalValue: number) => (
  { type: "EpisodeScored", episode, value, realised: 0, baselineValue, optimalValue }
);

Deno.test("a curve judges each episode by its own floor, and a fork by the new one", () => {
  const header = { varies: ["time"], alpha: 0.5, baselineValue: 4, floor: 2, allowance: 1 };
  const recorder = new CurveRecorder();
  for (
    const event of [
      started(header),
      scored(1, 3, 4, 6),
      scored(2, 3, 10, 12),
      started({ ...header, type: "RunForked", episode: 3, alpha: 0.25, floor: 3 }),
      scored(3, 8, 4, 8),
    ]
  ) recorder.evolve(event as RunEvent);
  const { slack, gain, regret, under, levels } = recorder.curve;
  assert.deepEqual({ slack, gain, regret, under, floor: levels!.floor }, {
    slack: [2, 0, 14 - 0.75 * 18 + 1],
    gain: [-1, -8, -4],
    regret: [3, 12, 12],
    under: [0, 1, 0],
    floor: [2, 5, 3],
  });
});

Deno.test("late and drifting runs agree with their summaries, and are put in words", async () => {
  const results = await played("late", {
    "episodes": 3000,
    "environment.drift.period": 2000,
    "feedback": { batch: 50, delay: 100 },
    "constraint.allowance": 0.5,
  });
  for (const { curve, summary } of results) {
    near(curve.gain.at(-1)!, summary.gain, 1e-5);
    near(curve.regret.at(-1)!, summary.regret, 1e-5);
    near(Math.min(...curve.leastSlack), summary.minSlack, 1e-5);
    assert.equal(Math.min(...curve.leastSlack) < 0, summary.violations.cumulative > 0);
  }
  assert.ok(results.some(({ summary }) => summary.violations.cumulative > 0));
  const words = wordingOf(results);
  assert.deepEqual(conditionsOf(results, words), [
    "Outcomes came late: in batches of 50 episodes and after a delay of 100 episodes.",
    "The world drifted: every mean swung by 40% over a cycle of 2,000 episodes. Each episode is " +
    "judged against “control” at that time, and the floor moves with it. That voids the proof of " +
    "lcbce, which assumes a steady world.",
  ]);
  const ramp = results.at(-1)!;
  assert.equal(safetyOf([ramp]).reply, "Yes, in simulation");
  near(ramp.curve.measured!.low.at(-1)!, ramp.summary.measuredGain!.low, 1e-4);
  assert.ok(ramp.curve.held!.share.every((share) => share! > 0 && share! <= 0.9));
  assert.match(findingsOf([ramp], words)[0], /measured a gain of .* \(95% interval -?\d.* to \d/);
});

function withSummary(changes: object) {
  const run = resultOf([5]);
  return { ...run, summary: { ...run.summary, ...changes } };
}

Deno.test("a champion is called proven only under a guarantee", () => {
  const said = (guarantee: string) => {
    const runs = [withSummary({ guarantee, champion: { proposedAt: 12, provenValue: 6.5 } })];
    return findingsOf(runs, wordingOf(runs))[0];
  };
  assert.equal(
    said("certified"),
    "The champion is the policy proposed in episode 12, proven to be worth at least 6.5 an " +
      "episode, against the baseline's 5.",
  );
  assert.match(said("none"), /rated, with no guarantee, at 6.5/);
});

Deno.test("segments are pooled by name, with the worst first", () => {
  const part = (segment: string, gain: number, minSlack: number) => (
    { segment, episodes: 10, baselineValue: 2, gain, minSlack }
  );
  const runs = [
    withSummary({ segments: [part("desk", 4, 1), part("phone", -3, -1)] }),
    withSummary({ segments: [part("phone", -1, 0)] }),
  ];
  assert.deepEqual(segmentStatistics(runs), [
    { segment: "phone", runs: 2, episodes: 10, gain: -2, lift: -0.1, under: 1 },
    { segment: "desk", runs: 1, episodes: 10, gain: 4, lift: 0.2, under: 0 },
  ]);
  assert.match(findingsOf(runs, wordingOf(runs))[0], /-10% in “phone” to \+20% in “desk”/);
});

Deno.test("a user's wrapper that reports gets curves and sentences under its own name", () => {
  const recorder = new CurveRecorder();
  const gain = { estimate: 2, low: 1, high: 3 };
  const chosen = (wrapper: string, report: object) => (
    { type: "MixtureChosen", wrapper, choice: "candidate", weight: 1, compared: {}, report }
  );
  const events = [chosen("holder", { baselineShare: 0.25 }), chosen("meter", { gain })];
  for (const event of [started({}), ...events, scored(1, 7, 5, 8)]) {
    recorder.evolve(event as RunEvent);
  }
  const { curve } = recorder;
  assert.deepEqual([curve.held, curve.measured], [
    { wrapper: "holder", share: [0.25] },
    { wrapper: "meter", estimate: [2], low: [1], high: [3] },
  ]);
  const plain = resultOf([7]);
  const run = { ...plain, curve, summary: { ...plain.summary, measuredGain: gain } };
  assert.match(
    findingsOf([run], wordingOf([run]))[0],
    /meter measured a gain of 2 .* That proves a gain\. .* held 25% of the traffic/,
  );
});

Deno.test("a change that comes after the run's end is not said to have happened", async () => {
  const said = async (at) => {
    const results = await played("bandit", {
      episodes: 20,
      seeds: 1,
      environment: { kind: "bandit", means: [0.5, 0.6], changes: [{ at, means: [0.5, 0.1] }] },
      baseline: { kind: "arm", arm: "0" },
      agents: [{ learner: "ucb" }],
    });
    return conditionsOf(results, wordingOf(results))[0];
  };
  assert.match(await said(19), /^The world drifted: the means changed after 19 episodes\./);
  assert.match(await said(20), /^The world was free to drift\./);
});
