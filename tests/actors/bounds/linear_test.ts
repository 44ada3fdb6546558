import assert from "node:assert/strict";
import { LinearRegression } from "../../../actors/math/linear_model.ts";
import * as belay from "../../../mod.ts";
import { badPolicy, completed, near, record, scripted } from "../../support.ts";

Deno.test("the certified width matches a value worked out in Python", () => {
  const { problem } = belay.defineEnvironment({
    states: 2,
    actions: 1,
    horizon: 2,
    features: () => [1],
    outcomes: () => [{ next: 0, probability: 1, reward: 1 }],
  });
  const regression = new LinearRegression(problem, 0.01, "test");
  const model = regression.initial();
  for (let i = 0; i < 3; i++) regression.observe(model, completed([0, 0, 0], [0, 0], [1, 1]));
  near(regression.radius(model.ridges[0], 0.5, 0.75, 0.1, 0.1), 1.5322657303710638);
});

Deno.test("CLUCB's and Conservative UCB's totals can be checked on paper", () => {
  const { problem } = belay.defineEnvironment({
    states: 1,
    actions: 2,
    horizon: 1,
    thetaNorm: 1,
    rewardRange: [0, 1],
    features: (_, arm) => [1 - arm, arm],
    outcomes: (_, arm) => [{ next: 0, probability: 1, reward: arm ? 0.6 : 0.8 }],
  });
  const [first, second] = [belay.deterministic([[0]]), belay.deterministic([[1]])];
  const fed = (bound) => {
    const logic = bound.create({ problem, delta: 0.05 });
    let state = logic.initial();
    for (let i = 0; i < 3; i++) {
      state = logic.evolve(state, { type: "PolicyCommitted", policy: first });
      state = logic.evolve(state, completed([0, 0], [0], [0.8]));
    }
    return [logic.lower(state), logic.lowerWith(state, second)];
  };
  // Λ = diag(4, 1), θ̂ = (0.6, 0) and β = 1, since rewards are exact; z = (3, 0), then (3, 1).
  near(fed(belay.featureTotalsBound({ lambda: 1 })), [1.8 - 1.5, 1.8 - Math.sqrt(3.25)]);
  near(fed(belay.armTotalsBound()), [2.4, 2.4]);
});

/** A linear MDP with rewards moved to [low, high], which may end early or have idle features. */
function variant(seed, { low = 0, high = 1, noise = 0, ending = 0, pad = (phi) => phi }) {
  const { dynamics, problem } = belay.linearMdp({ states: 3, actions: 8, dimension: 3, seed });
  return belay.defineEnvironment({
    states: 3,
    actions: 8,
    horizon: 3,
    changesByStep: true,
    noise,
    features: (s, a) =>
      pad([...problem.features.values.subarray((s * 8 + a) * 3, (s * 8 + a + 1) * 3)]),
    outcomes(s, a, h) {
      const reward = low + (high - low) * dynamics[h].meanReward[s * 8 + a];
      const odds = [...dynamics[h].probability.subarray((s * 8 + a) * 3, (s * 8 + a + 1) * 3)];
      return [
        ...odds.map((p, next) => ({ next, reward, probability: p * (1 - ending) })),
        { next: 0, reward, probability: ending, done: true },
      ];
    },
  });
}

const VARIANTS = {
  "reward noise": { noise: 0.3 },
  "rewards in [−3, 3] and early ends": { low: -3, high: 3, ending: 0.2 },
  "rewards in [0.9, 1]": { low: 0.9 },
  "an all-zero and a duplicated feature": { pad: (phi) => [...phi, 0, phi[0]] },
};

for (const [name, shape] of Object.entries(VARIANTS)) {
  Deno.test(`the certified linear bound holds with ${name}; with no width it does not`, async () => {
    let control = 0;
    for (let seed = 1; seed <= 4; seed++) {
      const environment = variant(seed, shape);
      const bad = badPolicy(environment);
      const truth = belay.policyValue(environment, bad);
      const highest = async (bound) => {
        const { of, summary } = await record({
          environment,
          seed,
          episodes: 500,
          constraint: { alpha: 0.01 },
          baseline: belay.uniform(environment.problem),
          learner: scripted(() => bad),
          wrappers: [belay.stepMix({ bound })],
        });
        const lows = of("LCBComputed").filter((event) => event.of === "candidate").map(({ lcb }) =>
          lcb
        );
        assert.ok(lows.at(-1) > environment.problem.rewardRange[0] * 3 || shape.low === 0.9);
        return [Math.max(...lows), summary];
      };
      const [lcb, summary] = await highest(belay.linearBound());
      assert.ok(lcb <= truth + 1e-12);
      assert.deepEqual([summary.guarantee, summary.violations["per-episode"]], ["certified", 0]);
      control += (await highest(belay.linearBound({ beta: 0, lambda: 0.01 })))[0] > truth;
    }
    assert.ok(control > 0);
  });
}
