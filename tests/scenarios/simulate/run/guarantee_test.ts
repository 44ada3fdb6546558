import assert from "node:assert/strict";
import * as belay from "../../../../mod.ts";
import { prepare } from "../../../../scenarios/simulate/run/prepare.ts";
import { assembled, near, record, stuckOn } from "../../../support.ts";

const { boltzmann, deterministic, lcbce, linearBound, returnsBound, stepMix, tabularBound } = belay;
const onCliff = {
  environment: belay.cliff(),
  constraint: { alpha: 0.2 },
  learner: belay.ucbvi(),
  episodes: 50,
};
const BOTH = ["per-episode", "cumulative"];

function labelled(options, guarantee, guards, reason) {
  const { header } = prepare(options);
  assert.deepEqual([header.guarantee, header.guards], [guarantee, guards]);
  if (reason) assert.match(header.reasons.join("\n"), reason);
  else assert.deepEqual(header.reasons, []);
}

Deno.test("the label follows the wrappers, and never the learner", () => {
  const on = (...wrappers) => ({ ...onCliff, learner: belay.ucbvi({ bonus: 0 }), wrappers });
  const mix = stepMix({ bound: tabularBound() });
  labelled(on(), "none", [], /no wrapper/);
  labelled(on(lcbce({ bound: returnsBound() })), "certified", ["cumulative"]);
  labelled(on(mix), "certified", BOTH);
  labelled(on(belay.budgetExploration()), "tuned", ["cumulative"], /constant C/);
  labelled(on(belay.budgetFirst()), "tuned", ["cumulative"], /budget R/);
  labelled(on(belay.genCb()), "none", [], /neither constraint/);
  labelled(on(mix, belay.genCb()), "certified", BOTH);
  labelled(on(mix, belay.budgetFirst()), "tuned", BOTH, /budget R/);
});

Deno.test("a wrapper with a lower floor does not cover the run's", () => {
  const loose = stepMix({ bound: tabularBound(), alpha: 0.5 });
  labelled({ ...onCliff, wrappers: [loose] }, "none", [], /under the run's/);
  labelled({ ...onCliff, wrappers: [loose, lcbce({ bound: returnsBound() })] }, "certified", [
    "cumulative",
  ]);
});

Deno.test("a declared range that is narrower than the model's is refused", () => {
  assert.throws(() => belay.cliff({ returnRange: [0, 6] }), /returnRange is \[0, 6\].*\[0, 7\]/);
  assert.throws(() => belay.cliff({ rewardRange: [0.1, 1] }), /rewardRange is \[0.1, 1\]/);
});

function twoArms(features, rewards, more) {
  const environment = belay.defineEnvironment({
    states: 1,
    actions: features.length,
    horizon: 1,
    rewardRange: [0, 1],
    features: (_, arm) => features[arm],
    outcomes: (_, arm) => [{ next: 0, probability: 1, reward: rewards[arm] }],
    ...more,
  });
  return { ...onCliff, environment, baseline: deterministic([[0]]), learner: stuckOn(1) };
}

Deno.test("a linear bound is not certified beyond its norms, where it does fail", async () => {
  const steep = twoArms([[1, 0], [1, 0.01]], [1, 0]);
  const wrappers = [belay.stepNoMix({ bound: linearBound() })];
  labelled({ ...steep, wrappers }, "none", [], /‖θ‖ = 100.0, above thetaNorm/);
  assert.ok((await belay.run({ ...steep, wrappers })).violations["per-episode"] > 0);
  labelled(
    { ...steep, wrappers: [lcbce({ bound: belay.featureTotalsBound() })] },
    "none",
    [],
    /thetaNorm/,
  );
  labelled({ ...steep, wrappers: [lcbce({ bound: returnsBound() })] }, "certified", ["cumulative"]);

  const honest = { ...twoArms([[1, 0], [1, 0.01]], [1, 0], { thetaNorm: 101 }), wrappers };
  labelled(honest, "certified", BOTH);
  assert.equal((await belay.run(honest)).violations["per-episode"], 0);
});

Deno.test("a linear bound is certified only on a linear model, and with no constant beta", () => {
  const wrappers = [stepMix({ bound: linearBound() })];
  labelled(
    { ...twoArms([[1], [0.5], [0]], [1, 0.5001, 0]), wrappers },
    "none",
    [],
    /rewards are not linear/,
  );
  labelled({ ...twoArms([[1, 1, 0], [0.5, 0.5, 0]], [1, 0.5]), wrappers }, "certified", BOTH);
  const mdp = (more) => {
    const environment = belay.defineEnvironment({
      states: 2,
      actions: 1,
      horizon: 2,
      features: () => [1],
      outcomes: () => [{ next: 0, probability: 1, reward: 1 }],
      ...more,
    });
    return { ...onCliff, environment, baseline: belay.uniform(environment.problem), wrappers };
  };
  labelled(mdp({}), "certified", BOTH);
  labelled(mdp({ muNorm: 0.5 }), "none", [], /above muNorm/);
  labelled(
    mdp({ outcomes: (state) => [{ next: 1 - state, probability: 1, reward: 1 }] }),
    "none",
    [],
    /transitions are not linear/,
  );
  labelled(
    { ...mdp({}), wrappers: [stepMix({ bound: linearBound({ beta: 1 }) })] },
    "tuned",
    BOTH,
    /beta = 1/,
  );
});

Deno.test("a PEVI baseline is credited with its own bound, against the behaviour policy's floor", async () => {
  const environment = belay.linearMdp({ actions: 20 });
  const behaviour = boltzmann(environment, 10);
  const offline = (trajectories) => ({
    ...onCliff,
    environment,
    constraint: { alpha: 0.3 },
    learner: belay.lsviUcb(),
    baseline: { kind: "pevi", behaviour, trajectories },
    wrappers: [belay.epsMix({ bound: linearBound() })],
  });
  labelled(offline(300), "certified", BOTH);
  labelled(offline(2), "none", [], /is under the floor/);
  const { events: [header], of, summary } = await record(offline(300));
  near(header.floor, 0.7 * belay.policyValue(environment, behaviour));
  assert.equal(header.wrappers[0].delta, 0.025);
  const { baselineLow } = of("MixtureChosen")[0].compared;
  assert.ok(header.floor < baselineLow && baselineLow < header.baselineValue);
  assert.equal(summary.violations["per-episode"], 0);

  const own = (await record({ ...offline(300), episodes: 300 })).of("EpisodeCompleted");
  labelled(offline(own), "none", [], /did not generate/);
});

Deno.test("PEVI learns a tabular baseline that beats its behaviour policy", async () => {
  const { header } = await assembled({
    environment: { kind: "random-mdp", states: 3, actions: 2, horizon: 3 },
    baseline: { kind: "pevi", behaviour: "uniform", trajectories: 2000 },
    learner: "ucbvi",
    wrappers: ["lcbce"],
  });
  assert.equal(header.guarantee, "certified");
  assert.ok(header.baselineValue > header.behaviourValue);
  near(header.baselineValue, header.optimalValue, 0.01);
});

Deno.test("history feeds learners and model bounds, which lose their certificate, and no ledger", async () => {
  const lie = { states: [0, 0], actions: [1], rewards: [1], done: false };
  const options = {
    ...onCliff,
    environment: belay.bandit({ means: [0.5, 0] }),
    baseline: deterministic([[0]]),
    learner: stuckOn(1),
    history: Array(500).fill(lie),
  };
  const fooled = { ...options, wrappers: [stepMix({ bound: belay.armsBound() })] };
  labelled(fooled, "none", [], /history that this environment did not generate/);
  assert.ok((await belay.run(fooled)).violations["per-episode"] > 0);
  labelled(
    { ...options, wrappers: [lcbce({ bound: belay.armTotalsBound() })] },
    "none",
    [],
    /history/,
  );

  const wrappers = [lcbce({ bound: returnsBound() })];
  labelled({ ...options, wrappers }, "certified", ["cumulative"]);
  assert.deepEqual(
    (await record({ ...options, wrappers })).events,
    (await record({ ...options, wrappers, history: [] })).events,
  );
  const history = [{ ...lie, actions: [0], rewards: [0] }];
  const { of } = await record({ ...options, history, learner: belay.ucb() });
  assert.deepEqual(of("EpisodeCompleted")[0].actions, [1]);
});

Deno.test("history from a generator counts as history, and reaches every reader", async () => {
  const lie = { states: [0, 0], actions: [1], rewards: [1], done: false };
  const options = (history) => ({
    ...onCliff,
    environment: belay.bandit({ means: [0.5, 0] }),
    baseline: deterministic([[0]]),
    learner: belay.ucb(),
    wrappers: [stepMix({ bound: belay.armsBound() })],
    history,
  });
  const lies = Array(500).fill(lie);
  labelled(options(lies.values()), "none", [], /history/);
  assert.deepEqual(
    (await record(options(lies.values()))).events,
    (await record(options(lies))).events,
  );
});

Deno.test("a linear bound is not certified where rounding could undo it", () => {
  const sized = (size, lambda) => ({
    ...twoArms([[size, 0, size], [0, size, size]], [1, 0]),
    episodes: 30_000,
    wrappers: [stepMix({ bound: linearBound({ lambda }) })],
  });
  labelled(sized(1), "certified", BOTH);
  labelled(sized(1000), "none", [], /rounding.*scale them/);
  labelled(sized(1000, 100), "certified", BOTH);
  labelled(
    { ...sized(1000), wrappers: [lcbce({ bound: belay.featureTotalsBound() })] },
    "none",
    [],
    /rounding/,
  );
  assert.throws(() => prepare(sized(1e7)), { name: "InputError", message: /Scale the features/ });
});

Deno.test("an automatic winner is compared with a learned baseline, and shares the δ it leaves", () => {
  const environment = belay.bandit({ means: [0.5, 0.46, 0.42] });
  const learning = (arm) => ({
    environment,
    baseline: {
      kind: "pevi",
      behaviour: belay.stochastic([[[0.9, 0.1, 0]]]),
      trajectories: 30_000,
      learner: { learn: () => deterministic([[arm]]) },
    },
    constraint: { alpha: 0.2 },
    learner: stuckOn(2),
    wrappers: [lcbce({ bound: returnsBound() })],
    finish: "auto",
    episodes: 10,
  });
  // The floor is 0.397. An arm within a fifth of 0.46 may be under it; within a tenth of 0.5, not.
  labelled({ ...learning(1), until: "no-worse" }, "none", [], /within the tolerance/);
  labelled({ ...learning(0), until: "no-worse", tolerance: 0.1 }, "certified", ["cumulative"]);
  // The bound on the baseline spends 0.025, and a false winner half of its aims' δ.
  const { header: { wrappers, aims } } = prepare(learning(1));
  near(0.025 + wrappers[0].delta + aims.delta / 2, 0.05);
});

Deno.test("a variant of slucb-qvi does not inherit its certificate", () => {
  const environment = belay.linearMdp({ states: 3, actions: 10, cost: { limit: 0.6 } });
  const parts = { ...onCliff, environment, baseline: belay.uniform(environment.problem) };
  const learner = belay.slucbQvi();
  labelled({ ...parts, learner }, "certified", ["step-wise"]);
  const variant = { ...learner, create: belay.lsviUcb().create.bind(null) };
  labelled({ ...parts, learner: variant }, "none", [], /no wrapper/);
});
