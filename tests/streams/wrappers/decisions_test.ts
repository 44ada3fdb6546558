import assert from "node:assert/strict";
import * as belay from "../../../mod.ts";
import { assembled, badPolicy, near, record, scripted, stuckOn } from "../../support.ts";

const { bandit, deterministic, lcbce } = belay;

/** V0 = 0.5 and F = 0.375: a baseline episode saves 0.125. Rewards are exact. */
const arms = {
  environment: bandit({ means: [0.5, 0, 1, 0.25], noise: 0 }),
  baseline: deterministic([[0]]),
  constraint: { alpha: 0.25 },
};
const stateless = (rest) => ({ create: () => ({ initial: () => 0, evolve: () => 0, ...rest }) });
const noTotal = { name: "nothing", of: "total", ...stateless({ lower: () => -1e9 }) };
const fixed = (lows) => ({
  name: "fixed",
  of: "policy",
  ...stateless({ lower: (_, p) => lows[p.actions[0][0]] }),
});

/** One letter an episode: B for the baseline, and a dot for anything else. */
async function pattern(options) {
  const { of } = await record(await options);
  return of("PolicyCommitted").map(({ source }) => source === "baseline" ? "B" : ".").join("");
}

Deno.test("lcbce saves three baseline episodes for each worthless one, and slack touches 0", async () => {
  const options = {
    ...arms,
    learner: stuckOn(1),
    wrappers: [lcbce({ bound: noTotal })],
    episodes: 12,
  };
  assert.equal(await pattern(options), "BBB.BBB.BBB.");
  const { minSlack, violations } = await belay.run(options);
  assert.deepEqual([minSlack, violations], [0, { "per-episode": 3, "cumulative": 0 }]);
});

Deno.test("lcbce credits a candidate's bound, but not when a later wrapper vetoes it", async () => {
  const frozen = lcbce({ bound: fixed([0.5, 0, 0, 0.25]), refresh: false });
  const options = { ...arms, learner: stuckOn(3), episodes: 8 };
  assert.equal(await pattern({ ...options, wrappers: [frozen] }), "B.B.B.B.");
  const { of } = await record({
    ...options,
    wrappers: [frozen, belay.budgetFirst({ regret: 0.5 })],
  });
  const pasts = of("MixtureChosen").filter(({ wrapper }) => wrapper === "lcbce").map((e) =>
    e.compared.past
  );
  assert.deepEqual(pasts, [0, 0, 0, 0, 0, 0.25, 0.5, 0.75]);
});

Deno.test("the model bound bounds past policies again, where cucbvi leaves them frozen", async () => {
  const learning = {
    name: "learning",
    of: "policy",
    create: () => ({
      initial: () => 0,
      evolve: (seen, event) => seen + (event.type === "EpisodeCompleted" && event.actions[0] === 2),
      lower: (seen, policy) => policy.actions[0][0] === 2 && seen > 0 ? 1 : 0,
    }),
  };
  const options = {
    ...arms,
    learner: scripted((t) => deterministic([[t <= 4 ? 2 : 1]])),
    episodes: 8,
  };
  assert.equal(await pattern({ ...options, wrappers: [lcbce({ bound: learning })] }), "BBB...B.");
  assert.equal(
    await pattern({ ...options, wrappers: [lcbce({ bound: learning, refresh: false })] }),
    "BBB.BBB.",
  );
});

Deno.test("with V0 unknown, lcbce asks for what the worst V0 in its interval needs", async () => {
  const interval = (low, high) => ({
    name: "interval",
    of: "total",
    create: () => ({
      initial: () => 0,
      evolve: (n, { type }) => n + (type === "EpisodeCompleted"),
      lower: (n) => n * low,
      upper: (n) => n * high,
    }),
  });
  const needs = async (means, estimateBaseline) => {
    const environment = bandit({ means, noise: 0, rewardRange: [-8, 8] });
    const wrappers = [lcbce({ bound: noTotal, estimateBaseline })];
    const { of } = await record({
      ...arms,
      environment,
      learner: stuckOn(1),
      wrappers,
      episodes: 6,
    });
    return of("MixtureChosen").map(({ compared }) => compared.need);
  };
  // t·(v − |v|/4) − n0·v, with n0 = t − 1; v is in [−8, 8] before any baseline episode.
  assert.deepEqual(await needs([3, 0], interval(2, 4)), [6, 2, 1, 0, -0.5, -1]);
  assert.deepEqual(await needs([0, 0], interval(-4, 4)), [6, 2, 1, 0, 0, 0]);
});

Deno.test("budget-exploration and budget-first play the baseline while t ≤ ceil(T0)", async () => {
  const options = { ...arms, learner: stuckOn(2), episodes: 8 };
  // B = 0.36/(0.125 + 0.5) = 0.576, so T0 = 4.6. The paper's C = √4 gives T0 = 51.2.
  assert.equal(
    await pattern({ ...options, wrappers: [belay.budgetExploration({ constant: 0.6 })] }),
    "BBBBB...",
  );
  assert.equal(
    (await belay.run({ ...options, episodes: 99, wrappers: [belay.budgetExploration()] }))
      .baselineEpisodes,
    52,
  );
  assert.equal(
    await pattern({ ...options, wrappers: [belay.budgetFirst({ regret: 0.375 })] }),
    "BBB.....",
  );
});

Deno.test("gen-cb counts the rewards received", async () => {
  const learner = scripted((t) => deterministic([[t <= 4 ? 2 : 1]]));
  assert.equal(
    await pattern({ ...arms, learner, wrappers: [belay.genCb()], episodes: 9 }),
    "BBB...B.B",
  );
});

Deno.test("clucb2 plays the best-scored arm that passes, and stops at the baseline's", async () => {
  const firstArm = async (scores) => {
    const learner = {
      name: "x",
      ...stateless({ decide: () => ({ policy: deterministic([[1]]), scores }) }),
    };
    const wrappers = [belay.clucb2({ past: noTotal, bound: fixed([0.5, 0, 0.4, 0.25]) })];
    return (await record({ ...arms, learner, wrappers, episodes: 1 })).of("EpisodeCompleted")[0]
      .actions[0];
  };
  assert.equal(await firstArm([1, 9, 5, 7]), 2);
  assert.equal(await firstArm([6, 9, 5, 7]), 0);
});

Deno.test("mixtures meet the floor exactly, and equal bounds give no NaN", async () => {
  const first = async (wrap, lows, constraint, baselineValue) => {
    const wrappers = [wrap({ bound: fixed(lows), baselineValue })];
    const { of } = await record({
      ...arms,
      constraint,
      learner: stuckOn(1),
      wrappers,
      episodes: 1,
    });
    const [{ choice, weight }] = of("MixtureChosen");
    return [choice, weight, of("EpisodeScored")[0].value];
  };
  assert.deepEqual(await first(belay.stepMix, [0, 0], { alpha: 0.25 }), [
    "step-mixture",
    0.25,
    0.375,
  ]);
  assert.deepEqual(await first(belay.epsMix, [0, 0], { alpha: 0.25 }), [
    "episode-mixture",
    0.25,
    0.375,
  ]);
  assert.deepEqual(await first(belay.stepNoMix, [0, 0], { alpha: 0.25 }), ["baseline", 0, 0.5]);
  for (const wrap of [belay.stepMix, belay.epsMix]) {
    assert.deepEqual(await first(wrap, [0, 0], { alpha: 0 }), ["baseline", 0, 0.5]);
    assert.deepEqual(await first(wrap, [0, 0], { alpha: 0.25 }, "unknown"), ["baseline", 0, 0.5]);
  }
  // All three are equal. EpsMix's first test is strict; StepMix's is not.
  assert.deepEqual(await first(belay.epsMix, [0, 0], { alpha: 1 }, "unknown"), [
    "baseline",
    0,
    0.5,
  ]);
  assert.deepEqual(await first(belay.stepMix, [0, 0], { alpha: 1 }, "unknown"), [
    "candidate",
    1,
    0,
  ]);
});

Deno.test("step-mix decides the same with a bound that has no suffixes", async () => {
  const tabular = belay.tabularBound();
  const plain = {
    ...tabular,
    create: (setting) => ({ ...tabular.create(setting), suffixes: undefined }),
  };
  const environment = belay.randomMdp({ states: 2, actions: 2, horizon: 4 });
  const bad = badPolicy(environment);
  const values = async (bound) => {
    const { of } = await record({
      environment,
      baseline: belay.boltzmann(environment, 10),
      constraint: { alpha: 0.2 },
      learner: scripted(() => bad),
      wrappers: [belay.stepMix({ bound })],
      episodes: 1500,
    });
    assert.ok(new Set(of("MixtureChosen").map(({ step }) => step)).size > 2);
    return of("EpisodeScored").map(({ value }) => value);
  };
  near(await values(plain), await values(tabular));
});

Deno.test("a bound that gives NaN fails the run before it reaches an event", async () => {
  const wrappers = [belay.epsMix({ bound: fixed([NaN, NaN]) })];
  await assert.rejects(
    belay.run({ ...arms, learner: stuckOn(1), wrappers, episodes: 1 }),
    /eps-mix got NaN/,
  );
});

Deno.test("the per-episode wrappers refuse a candidate that is an episodic mixture", async () => {
  const mixture = {
    kind: "episode-mixture",
    weight: 0.5,
    explore: deterministic([[1]]),
    fallback: arms.baseline,
  };
  for (const wrap of [belay.stepMix, belay.stepNoMix, belay.epsMix]) {
    const wrappers = [wrap({ bound: belay.armsBound() })];
    await assert.rejects(
      belay.run({ ...arms, learner: scripted(() => mixture), wrappers, episodes: 1 }),
      /already an episodic mixture/,
    );
  }
});

Deno.test("seesBaseline: false hides the vetoed episodes from the learner", async () => {
  const proposals = async (seesBaseline) => {
    const { of } = await record(
      await assembled({
        environment: { kind: "bandit", means: [0.5, 0.6] },
        baseline: { kind: "arm", arm: "0" },
        learner: { kind: "ucb", seesBaseline },
        wrappers: [{ kind: "budget-first", regret: 10 }],
        episodes: 3,
      }),
    );
    return of("PolicyProposed").map(({ policy }) => policy.actions[0][0]);
  };
  assert.deepEqual(await proposals(true), [0, 1, 1]);
  assert.deepEqual(await proposals(false), [0, 0, 0]);
});
