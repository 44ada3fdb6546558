import assert from "node:assert/strict";
import { bettingBound } from "../../../actors/bounds/betting.ts";
import * as belay from "../../../mod.ts";
import { stateAfter } from "../../../streams/agent/logic.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { completed, near, stuckOn } from "../../support.ts";

const pull = (reward) => completed([0, 0], [0], [reward]);
const commit = (policy) => ({ type: "PolicyCommitted", episode: 1, policy });
const oneArm = belay.deterministic([[0]]);
const noisy = belay.bandit({ means: [0, 1], noise: 0.1 }).problem;
const own = (delta) => belay.returnsBound({ variance: "own" }).create({ problem: noisy, delta });

Deno.test("each episode's own variance adds up to a value worked out in Python", () => {
  const logic = own(0.05);
  const state = logic.initial();
  for (let i = 0; i < 25; i++) {
    logic.evolve(state, commit(i < 20 ? oneArm : belay.uniform(noisy)));
    logic.evolve(state, pull(0.8));
  }
  // The variances are 20 × 0.1² and 5 × (0.1² + 0.5²).
  near([logic.lower(state), logic.upper(state)], [15.922843635605375, 24.077156364394625]);
});

Deno.test("own variances hold in all but δ of runs, unless a mixture is passed off as one arm", () => {
  const misses = (shown) => {
    let missed = 0;
    for (let seed = 0; seed < 200; seed++) {
      const random = randomStream(seed, "coverage")(0);
      const logic = own(0.1);
      const state = logic.initial();
      let [truth, luck, miss] = [0, 0, false];
      for (let n = 0; n < 200; n++) {
        // It gambles until it is lucky, and then keeps its luck.
        const mixed = luck <= 1;
        const mean = mixed ? 0.5 : 1;
        const reward = (mixed ? Number(random.uniform() < 0.5) : 1) + 0.1 * random.normal();
        logic.evolve(state, commit(mixed ? shown : oneArm));
        logic.evolve(state, pull(reward));
        truth += mean;
        luck += reward - mean;
        miss ||= logic.lower(state) > truth;
      }
      missed += miss;
    }
    return missed;
  };
  const [missed, control] = [misses(belay.uniform(noisy)), misses(oneArm)];
  assert.ok(missed <= 20 && control > 40, `${missed}, ${control}`);
});

const BOUNDS = [
  belay.returnsBound(),
  belay.armsBound(),
  belay.armTotalsBound(),
  belay.tabularBound(),
  belay.linearBound(),
  belay.featureTotalsBound(),
];

for (const bound of BOUNDS) {
  Deno.test(`the ${bound.name} bound refuses a reward that its problem rules out`, () => {
    const given = (noise, reward) => {
      const problem = { ...belay.linearBandit().problem, noise };
      return () =>
        stateAfter(bound.create({ problem, baselineValue: 0.5, delta: 0.05 }), [pull(reward)]);
    };
    const refusal = (message) => ({ name: "InputError", message });
    assert.throws(given(0, 49.99), refusal(/reward of 49\.99.*\[0, 1\]/));
    assert.throws(given(0, -0.01), refusal(/reward of -0\.01/));
    for (const noise of [0, 1]) assert.throws(given(noise, NaN), refusal(/NaN.*finite/));
    assert.doesNotThrow(given(0, 1 + 1e-15));
    assert.doesNotThrow(given(1, 49.99));
  });
}

const fixture = new URL("../../fixtures/ramp/ramp-1.json", import.meta.url);
const { betting } = JSON.parse(Deno.readTextFileSync(fixture));

function bettingOn(least, told) {
  const range = [least, least + 1000];
  const problem = { ...noisy, noise: 0, rewardRange: range, returnRange: range };
  const logic = bettingBound().create({ problem, delta: betting.delta, ...told });
  return (samples) => logic.lower(stateAfter(logic, samples.map((sample) => pull(least + sample))));
}

Deno.test("the betting bound matches its vector, from any least return, with V0 or the floor", () => {
  for (const least of [0, -7, 3]) {
    const value = least + betting.scale;
    for (const told of [{ baselineValue: value }, { baselineValue: 99, typicalValue: value }]) {
      for (const [n, expected] of Object.entries(betting.lowerAfter)) {
        near(bettingOn(least, told)(betting.samples.slice(0, n)), n * least + expected);
      }
    }
  }
});

Deno.test("the betting bound falls back on the range, and refuses noise and impossible rewards", () => {
  const onRange = bettingOn(0, { baselineValue: 1000 })(betting.samples);
  for (const told of [{}, { baselineValue: 0 }]) near(bettingOn(0, told)(betting.samples), onRange);
  for (const reward of [-1, NaN]) assert.throws(() => bettingOn(0, {})([reward]), belay.InputError);
  assert.throws(() => bettingBound().create({ problem: noisy }), /Gaussian noise/);
});

Deno.test("lcbce with the betting bound holds a learner that is stuck; unguarded it violates", async () => {
  const parts = {
    environment: belay.bandit({ means: [0.5, 0.3] }),
    baseline: oneArm,
    constraint: { alpha: 0.1 },
    learner: stuckOn(1),
    episodes: 2000,
  };
  assert.ok((await belay.run(parts)).violations.cumulative > 0);
  const guarded = await belay.run({ ...parts, wrappers: [belay.lcbce({ bound: bettingBound() })] });
  assert.deepEqual([guarded.guarantee, guarded.violations.cumulative], ["certified", 0]);
  // With no bound at all, savings of 0.05 would buy a tenth of the episodes.
  assert.ok(guarded.baselineEpisodes < 1700);
});

Deno.test("the returns bound refuses a return out of range, though each reward is in range", () => {
  const problem = { ...belay.cliff().problem, returnRange: [0, 1] };
  const logic = belay.returnsBound().create({ problem, delta: 0.05 });
  const twice = completed([0, 0, 0], [0, 0], [1, 1]);
  assert.throws(() => stateAfter(logic, [twice]), /return of 2.*widen returnRange/);
});
