import assert from "node:assert/strict";
import { bernsteinBonus } from "../../../actors/learners/ucbvi.ts";
import { addVisits, noVisits } from "../../../actors/learners/visits.ts";
import * as belay from "../../../mod.ts";
import { stateAfter } from "../../../streams/agent/logic.ts";
import { completed, near } from "../../support.ts";

function proposal(learner, { problem }, history, more = {}) {
  const setting = {
    problem,
    baseline: belay.deterministic([[0]]),
    baselineValue: 0.5,
    delta: 0.05,
    episodes: 10,
    ...more,
  };
  const logic = learner.create(setting);
  return logic.decide(stateAfter(logic, history), 1);
}
const pulls = (arm, ...rewards) => rewards.map((reward) => completed([0, 0], [arm], [reward]));
const coins = belay.bandit({ means: [0.5, 0.5] });

Deno.test("ucb tries unplayed arms first, and its index matches a value worked out in Python", () => {
  const { policy, scores } = proposal(belay.ucb(), coins, pulls(0, 1, 0, 0, 0));
  assert.deepEqual([policy.actions, scores[1]], [[[1]], Infinity]);
  near(scores[0], 0.25 + 0.8379288463910385);
  assert.equal(proposal(belay.ucb({ knownBaseline: true }), coins, pulls(0, 1)).scores[0], 0.5);
});

Deno.test("lin-ucb's scores are φ·θ̂ + β·‖φ‖, with OFUL's radius", () => {
  const environment = belay.defineEnvironment({
    states: 1,
    actions: 2,
    horizon: 1,
    noise: 0.5,
    thetaNorm: 1,
    rewardRange: [0, 1],
    features: (_, arm) => [1 - arm, arm],
    outcomes: () => [{ next: 0, probability: 1, reward: 0.5 }],
  });
  const beta = 0.5 * Math.sqrt(2 * Math.log(20) + Math.log(4)) + 1;
  near(proposal(belay.linUcb(), environment, pulls(0, 1, 1, 1)).scores, [0.75 + beta / 2, beta]);
});

Deno.test("ucbvi's three bonuses are those of their formulas", () => {
  const history = [...pulls(0, 1, 0, 0, 0), ...pulls(1, 1)];
  near(proposal(belay.ucbvi({ growing: false }), coins, history).scores, [0.25 + 0.15, 1.3]);
  const neglected = 1 + 0.3 * 2 * Math.sqrt(Math.log(5));
  near(proposal(belay.ucbvi(), coins, history).scores, [0.25 + 0.15, neglected]);
  near(
    proposal(belay.ucbvi({ bonus: "hoeffding" }), coins, history).scores[0],
    0.25 + 3.5 * Math.log(2000),
  );
  const { problem } = belay.randomMdp({ states: 2, actions: 1, horizon: 2 });
  const table = noVisits(problem);
  for (const next of [0, 0, 0, 1]) addVisits(table, problem, completed([0, next], [0], [0]));
  const bonus = bernsteinBonus({ problem, episodes: 10, delta: 0.1 });
  near(bonus(table, table.successors[0], Float64Array.of(1, 0, 0), 0.75), 22.252160727692317);
});

const TASKS = [
  [belay.ucb(), belay.bandit({ means: [0.2, 0.8, 0.5] })],
  [belay.thompson(), belay.bandit({ means: [0.2, 0.8, 0.5] })],
  [belay.thompson(), belay.bandit({ means: [-20, 10, -5], noise: 10 })],
  [belay.linUcb({ lambda: 0.5 }), belay.linearBandit()],
  [belay.ucbvi(), belay.cliff()],
  [belay.ucbvi(), belay.riverswim()],
  [belay.ucbvi({ bonus: 0.03 }), belay.inventory()],
  [belay.lsviUcb({ beta: 3 }), belay.linearMdp({ actions: 10 })],
];

TASKS.forEach(([learner, environment], index) =>
  Deno.test(`${learner.name} closes nine tenths of the gap from uniform to optimal (task ${index})`, async () => {
    const baseline = belay.uniform(environment.problem);
    const { finalValue, optimalValue, baselineValue } = await belay.run({
      environment,
      baseline,
      learner,
      constraint: { alpha: 1 },
      episodes: 8000,
    });
    assert.ok(
      optimalValue - finalValue < 0.1 * (optimalValue - baselineValue),
      `${finalValue} of ${optimalValue}`,
    );
  })
);

Deno.test("a learner that is spared the baseline's episodes still hears which arms are open", () => {
  const { problem } = belay.bandit({ means: [0.5, 0.5, 0.5] });
  const logic = belay.withoutBaselineEpisodes(belay.thompson()).create({ problem });
  const random = { beta: () => 0.5 };
  const { policy } = logic.decide(logic.initial(), 1, random, undefined, { open: [2] });
  assert.deepEqual(policy.actions, [[2]]);
});
