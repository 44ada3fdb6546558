// Where features depend only on which of ten bins a state is in, the code for sampled states must
// agree with the code for tables.
import assert from "node:assert/strict";
import { linearBound } from "../../actors/bounds/linear.ts";
import { linearMdp } from "../../actors/environments/linear_mdp.ts";
import { play } from "../../actors/environments/play.ts";
import { sampledEnvironment } from "../../actors/environments/sampled.ts";
import { GreedyPlanner } from "../../actors/learners/greedy.ts";
import { lsviUcb, optimisticQ } from "../../actors/learners/lsvi_ucb.ts";
import { pessimisticQ, peviPolicy } from "../../actors/learners/pevi.ts";
import { LinearRegression } from "../../actors/math/linear_model.ts";
import { boltzmann, epsMix, policyValue, stepMix, stepNoMix } from "../../mod.ts";
import { Agent } from "../../streams/agent/agent.ts";
import { stateAfter } from "../../streams/agent/logic.ts";
import { qOf } from "../../streams/model/rule.ts";
import { randomStream } from "../../streams/runtime/random.ts";

const [ACTIONS, DIMENSION, HORIZON] = [6, 4, 3];
const finite = linearMdp({ states: 10, actions: ACTIONS, dimension: DIMENSION, horizon: HORIZON });
const table = boltzmann(finite, 8);
const V0 = policyValue(finite, table);
const binOf = (x) => Math.floor(10 * x);
const binned = sampledEnvironment({
  actions: ACTIONS,
  horizon: HORIZON,
  rewardRange: [0, 1],
  reset: () => 0.05,
  step: () => assert.fail("both are given the same trajectories"),
  features(x, action) {
    const at = (binOf(x) * ACTIONS + action) * DIMENSION;
    return finite.problem.features.values.subarray(at, at + DIMENSION);
  },
  baseline: (x, step) => table.probabilities[step][binOf(x)],
});

const luck = randomStream(1, "luck");
const listed = Array.from({ length: 150 }, (_, i) => {
  const whole = play(finite, table, luck(i), luck(-i - 1));
  if (i % 7 > 0) return whole;
  const { states, actions, rewards } = whole;
  return {
    states: states.slice(0, 3),
    actions: actions.slice(0, 2),
    rewards: rewards.slice(0, 2),
    done: true,
  };
});
const anywhere = luck(1000);
const unlisted = listed.map((one) => ({
  ...one,
  states: [],
  visited: one.states.map((state) => (state + 0.99 * anywhere.uniform()) / 10),
}));

const close = (a, b) => assert.ok(Math.abs(a - b) <= 1e-9, `${a} is not ${b}`);

function sameQ(count, finiteQ, { rule }) {
  const regression = new LinearRegression(finite.problem, 1, "the test");
  const model = regression.initial();
  for (const one of listed.slice(0, count)) regression.observe(model, one);
  const qAt = finiteQ(regression, model);
  let compared = 0;
  new GreedyPlanner(finite.problem).plan((step, later, room) => {
    const q = qAt(step, later, room);
    for (let pair = 0; pair < 10 * ACTIONS; pair++, compared++) {
      const view = binned.problem.sampled.view((Math.floor(pair / ACTIONS) + 0.3) / 10, step);
      close(qOf(rule.steps[step], view, pair % ACTIONS), q[pair]);
    }
    return q;
  });
  assert.equal(compared, HORIZON * 10 * ACTIONS);
}

Deno.test("on ten bins, LSVI-UCB and PEVI give the finite code's Q", () => {
  for (const count of [0, 1, 10, 150]) {
    for (const beta of [0.2, 1, 4]) {
      const history = unlisted.slice(0, count);
      const logic = lsviUcb({ beta }).create({ problem: binned.problem });
      const { policy } = logic.decide(stateAfter(logic, history));
      sameQ(count, (...fit) => optimisticQ(...fit, beta), policy);
      sameQ(
        count,
        (...fit) => pessimisticQ(...fit, beta),
        peviPolicy(binned.problem, history, { beta }),
      );
    }
  }
});

Deno.test("on ten bins, the wrappers get the finite code's bounds and make its choices", () => {
  const choices = new Set();
  for (const wrap of [stepMix, stepNoMix, epsMix]) {
    for (const [share, baselineValue] of [[0.9, "known"], [0.6, "known"], [0.6, "unknown"]]) {
      const [a, b] = [[finite, table], [binned, binned.baseline]].map(([{ problem }, baseline]) =>
        new Agent({
          problem,
          baseline,
          constraint: { floor: share * V0 },
          baselineValue: V0,
          learner: lsviUcb({ beta: 1 }),
          wrappers: [wrap({ bound: linearBound({ beta: 0.5 }), baselineValue })],
          seed: 1,
        })
      );
      for (let i = 0; i < 40; i++) {
        const [expected, found] = [[a, listed[i]], [b, unlisted[i]]].map(([agent, trajectory]) => {
          const proposed = agent.propose();
          agent.evolve(proposed);
          const events = agent.commit(proposed);
          events.forEach((event) => agent.evolve(event));
          agent.evolve({ type: "EpisodeCompleted", episode: i + 1, ...trajectory, side: null });
          return events.slice(0, -1);
        });
        assert.equal(found.length, expected.length);
        expected.forEach((event, j) => {
          assert.deepEqual([found[j].of, found[j].choice, found[j].step], [
            event.of,
            event.choice,
            event.step,
          ]);
          close(found[j].lcb ?? found[j].weight, event.lcb ?? event.weight);
          choices.add(event.choice ?? "bound");
        });
      }
      assert.ok(b.saveAs(structuredClone), "its state is plain data");
    }
  }
  assert.deepEqual([...choices].sort(), [
    "baseline",
    "bound",
    "candidate",
    "episode-mixture",
    "step-mixture",
  ]);
});
