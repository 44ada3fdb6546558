import assert from "node:assert/strict";
import * as belay from "../../../mod.ts";
import { badPolicy, near, record, scripted } from "../../support.ts";

const { defineEnvironment, deterministic, policyValue } = belay;

Deno.test("the built-in MDPs have the values that NumPy gives", () => {
  const values = (
    environment,
  ) => [policyValue(environment, environment.baseline), belay.optimalValue(environment)];
  near(values(belay.cliff()), [3.7700233494649824, 5.415553159139531], 1e-12);
  near(values(belay.riverswim()), [0.644557263902066, 3.3972639591508393], 1e-12);
  near(values(belay.inventory()), [62, 90.5637531980722], 1e-12);
});

/** From a, "quit" pays 2 and ends; "go" costs 1 and moves to b, whose only action pays 5. */
const toy = {
  states: ["a", "b", "end"],
  actions: ["quit", "go"],
  horizon: 3,
  outcomes: (state, action) =>
    [
      [[{ next: 2, probability: 1, reward: 2, done: true }], [{
        next: 1,
        probability: 1,
        reward: -1,
      }]],
      [[], [{ next: 0, probability: 1, reward: 5 }]],
      [[], []],
    ][state][action],
};

Deno.test("the public description comes from the possible paths", () => {
  assert.deepEqual(defineEnvironment(toy).problem, {
    states: 3,
    actions: 2,
    horizon: 3,
    open: [[0, 1], [1], []],
    start: [1, 0, 0],
    rewardRange: [-1, 5],
    returnRange: [2, 6],
    noise: 0,
    randomRewards: false,
    stationary: true,
    endsEarly: true,
    features: undefined,
  });
});

Deno.test("mixtures by step and by episode have their exact values", () => {
  const environment = defineEnvironment(toy);
  const [fallback, explore] = [deterministic([[0, 1, 0]]), deterministic([[1, 1, 0]])];
  const mix = (step) => ({ kind: "step-mixture", step, weight: 0.25, explore, fallback });
  assert.deepEqual([fallback, explore, mix(0), mix(1)].map((p) => policyValue(environment, p)), [
    2,
    3,
    2.25,
    2,
  ]);
  assert.equal(
    policyValue(environment, { kind: "episode-mixture", weight: 0.5, explore: mix(0), fallback }),
    2.125,
  );
});

Deno.test("sampled returns average to the exact value, for every kind of policy", async () => {
  const environment = belay.linearMdp({ states: 3, actions: 4, noise: 0.2 });
  const [explore, fallback] = [badPolicy(environment), belay.boltzmann(environment, 10)];
  const policies = [
    explore,
    fallback,
    { kind: "step-mixture", step: 1, weight: 0.3, explore, fallback },
    { kind: "episode-mixture", weight: 0.3, explore, fallback },
  ];
  for (const policy of policies) {
    const { of } = await record({
      environment,
      baseline: fallback,
      constraint: { alpha: 1 },
      learner: scripted(() => policy),
      episodes: 10_000,
    });
    const scores = of("EpisodeScored");
    const value = policyValue(environment, policy);
    const spread = Math.sqrt(
      scores.reduce((sum, { realised }) => sum + (realised - value) ** 2, 0),
    );
    assert.equal(scores[0].value, value);
    near(scores.reduce((sum, { realised }) => sum + realised - value, 0), 0, 4 * spread);
    near(scores.reduce((sum, { drawnValue }) => sum + drawnValue - value, 0), 0, 4 * spread);
  }
});

Deno.test("the scores of a learner that changes a few rows equal fresh evaluations", async () => {
  const environment = belay.randomMdp({ successors: 2 });
  const { of } = await record({
    environment,
    baseline: belay.uniform(environment.problem),
    constraint: { alpha: 1 },
    learner: belay.ucbvi(),
    episodes: 300,
  });
  assert.deepEqual(
    of("EpisodeScored").map(({ value }) => value),
    of("PolicyCommitted").map(({ policy }) => policyValue(environment, policy)),
  );
});

Deno.test("a malformed model or policy is refused by name", () => {
  const refused = (more, message) =>
    assert.throws(() => defineEnvironment({ ...toy, ...more }), { name: "InputError", message });
  refused(
    { outcomes: () => [{ next: 0, probability: 0.9, reward: 0 }] },
    /state "a", action "quit" sum to 0.9/,
  );
  refused({ outcomes: () => [{ next: 3, probability: 1, reward: 0 }] }, /next state under 3/);
  refused(
    { outcomes: (s) => s ? [] : [{ next: 1, probability: 1, reward: 0 }] },
    /state "b" can be reached/,
  );
  refused({ start: [0.5, 0.1, 0] }, /start states sum to 0.6/);
  refused({ states: 1e6, actions: 1e6 }, /at most 100,000,000/);
  const environment = defineEnvironment(toy);
  assert.throws(
    () => policyValue(environment, deterministic([[1, 0, 0]])),
    /action "quit" in state "b"/,
  );
  assert.throws(
    () => policyValue(environment, belay.stochastic([[[1, 1], [0, 1], [0, 0]]])),
    /sum to 2/,
  );
});
