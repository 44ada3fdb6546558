import assert from "node:assert/strict";
import { linearLowerQ } from "../../../actors/bounds/linear.ts";
import { GreedyPlanner } from "../../../actors/learners/greedy.ts";
import { optimisticQ } from "../../../actors/learners/lsvi_ucb.ts";
import { pessimisticQ, peviPolicy } from "../../../actors/learners/pevi.ts";
import { LinearRegression } from "../../../actors/math/linear_model.ts";
import * as belay from "../../../mod.ts";
import { stateAfter } from "../../../streams/agent/logic.ts";
import { expectation } from "../../../streams/model/policy.ts";
import { near, record } from "../../support.ts";

const folder = new URL("../../fixtures/linear/", import.meta.url);
const files = [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".json"));

Deno.test("there are linear vectors to check", () => assert.ok(files.length > 0));

for (const { name } of files) {
  const vector = JSON.parse(Deno.readTextFileSync(new URL(name, folder)));
  const { horizon, features, transition, reward } = vector;
  const environment = belay.defineEnvironment({
    states: features.length,
    actions: features[0].length,
    horizon,
    start: vector.initialState,
    changesByStep: true,
    rewardRange: [0, 1],
    features: (s, a) => features[s][a],
    outcomes: (s, a, h) =>
      transition[h][s][a].map((probability, next) => ({
        next,
        probability,
        reward: reward[h][s][a],
      })),
  });
  const { problem } = environment;
  const baseline = belay.boltzmann(environment, vector.boltzmannK);

  Deno.test(`${name}: the model's values and its Boltzmann baseline`, () => {
    near(baseline.probabilities, vector.baseline);
    near(belay.optimalValue(environment), vector.optimalValue);
    near(belay.policyValue(environment, baseline), vector.baselineValue);
  });

  for (const { name: title, lambda, beta, episodes, expected } of vector.cases) {
    const history = episodes.map((episode) => ({ ...episode, done: false }));
    const regression = new LinearRegression(problem, lambda, "test");
    const model = regression.initial();
    history.forEach((trajectory) => regression.observe(model, trajectory));
    const bound = belay.linearBound({ beta, lambda });

    /** Plans, and keeps every Q on the way. */
    const plan = (qAt) => {
      const tables = Array.from({ length: horizon }, () => []);
      const planner = new GreedyPlanner(problem);
      const policy = planner.plan((step, later, room) => {
        const q = qAt(step, later, room);
        tables[step] = problem.open.map((open, state) =>
          open.map((a) => q[state * problem.actions + a])
        );
        return q;
      });
      return { tables, policy, value: planner.values[vector.initialState] };
    };

    Deno.test(`${name}, ${title}: LSVI-UCB and PEVI`, () => {
      const optimistic = plan(optimisticQ(regression, model, beta));
      near(optimistic.tables, expected.optimisticQ);
      assert.deepEqual(optimistic.policy.actions, expected.optimisticPolicy);
      const pessimistic = plan(pessimisticQ(regression, model, beta));
      near(pessimistic.tables, expected.pevi.q);
      near(pessimistic.value, expected.pevi.pessimisticValue);
      const policy = peviPolicy(problem, history, { beta, lambda });
      assert.deepEqual(policy.actions, expected.pevi.policy);
      near(belay.policyValue(environment, policy), expected.pevi.trueValue);
    });

    Deno.test(`${name}, ${title}: LCB-V`, () => {
      let later = new Float64Array(problem.states);
      for (let step = horizon - 1; step >= 0; step--) {
        const q = linearLowerQ(regression, beta, 0.05)(model, step, later, 0, 0);
        near(
          problem.open.map((open, s) => open.map((a) => q(s, a))),
          expected.baselineLowerQ[step],
        );
        later = later.map((_, state) => expectation(baseline, step, state, q));
      }
      const logic = bound.create({ problem, baseline, delta: 0.05 });
      const state = stateAfter(logic, history);
      const explore = belay.deterministic(expected.optimisticPolicy);
      const steps = [...expected.candidateLcb.keys()];
      const candidates = steps.map((step) => ({
        kind: "step-mixture",
        step,
        weight: 1,
        explore,
        fallback: baseline,
      }));
      near(steps.map(logic.suffixes(state, baseline, explore)), expected.candidateLcb);
      near(candidates.map((policy) => logic.lower(state, policy)), expected.candidateLcb);
      near(
        candidates.map((policy) => belay.policyValue(environment, policy)),
        expected.candidateTrueValue,
      );
    });

    Deno.test(`${name}, ${title}: the wrappers' decisions`, async () => {
      for (const { gamma, ...decisions } of expected.decisions) {
        for (const [wrapper, { kind, hN, rho, trueValue }] of Object.entries(decisions)) {
          const { of } = await record({
            environment,
            baseline,
            history,
            episodes: 1,
            constraint: { floor: gamma },
            learner: belay.lsviUcb({ beta, lambda }),
            wrappers: [belay[wrapper]({ bound, baselineValue: "unknown" })],
          });
          const [{ choice, weight, compared }] = of("MixtureChosen");
          const mixed = wrapper === "epsMix" ? "episode-mixture" : "step-mixture";
          assert.equal(choice, { optimistic: "candidate", baseline: "baseline" }[kind] ?? mixed);
          assert.equal(compared.baselineSteps, hN);
          near(weight, rho ?? (kind === "baseline" ? 0 : 1));
          near(of("EpisodeScored")[0].value, trueValue);
        }
      }
    });
  }
}
