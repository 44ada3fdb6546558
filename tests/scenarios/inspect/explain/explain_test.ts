import assert from "node:assert/strict";
import { join } from "node:path";
import {
  allOf,
  bandit,
  budgetFirst,
  cumulative,
  defineWrapper,
  deterministic,
  drawnSide,
  epsMix,
  explain,
  fork,
  lcbce,
  type Learner,
  perEpisode,
  type PolicyBound,
  realised,
  realisedCumulative,
  returnsBound,
  run,
  slidingWindow,
  stepMix,
} from "../../../../mod.ts";
import { decisionsText } from "../../../../scenarios/cli/logs/explain_decision.ts";
import type { RunOptions } from "../../../../scenarios/simulate/run/prepare.ts";
import { testIn } from "../../../machine.ts";
import { guardedBy, logged, refusal, tellTaleLearner } from "../history/logs.ts";

/** Pulls the arms listed in turn, and then the last for good. */
function pulls(...arms: number[]): Learner {
  const decide = (_: unknown, episode: number) => ({
    policy: deterministic([[arms[Math.min(episode, arms.length) - 1]]]),
  });
  return { name: "pulls", create: () => ({ initial() {}, evolve() {}, decide }) };
}

/** A bound that claims the same for every policy. */
function claims(lcb: number, tuned?: string): PolicyBound {
  const create = () => ({ initial() {}, evolve() {}, lower: () => lcb });
  return { name: "fixed", of: "policy", tuned, create };
}

/** The baseline is worth 0.5, the floor is 0.375, and the learner wants an arm worth 0.125. */
async function explained(dir: string, changes: Partial<RunOptions>, episode?: number) {
  const parts = {
    environment: bandit({ means: [0.5, 0.125], labels: ["old", "new"] }),
    baseline: deterministic([[0]]),
    constraint: { alpha: 0.25 },
    learner: pulls(1),
    episodes: 60,
    ...changes,
  };
  const log = join(dir, `${crypto.randomUUID()}.jsonl`);
  await run(parts, { log });
  return (await explain(log, { parts, episode }))!;
}

const causesOf = (found: Awaited<ReturnType<typeof explain>>) =>
  found!.violations.map((v) => v.cause);

testIn("no wrapper, with every number as on paper", async (dir) => {
  const found = await explained(dir, { learner: pulls(0, 1) });
  assert.deepEqual(causesOf(found), ["no-wrapper", "no-wrapper"]);
  assert.partialDeepStrictEqual(found, {
    episode: 2,
    proposed: { description: 'to play "new"', isBaseline: false, value: 0.125 },
    slack: { before: 0.125, after: -0.125 },
    trajectory: [{ action: "new", reward: found.realised }],
    losses: {
      gap: -0.375,
      worst: [{ action: "new", baselineAction: "old", probability: 1, value: -0.375 }],
      rest: 0,
    },
    omitted: null,
  });
});

testIn("a wrapper that guards another constraint, or a lower floor", async (dir) => {
  const bound = returnsBound();
  const found = await explained(dir, { wrappers: [lcbce({ bound })] });
  assert.deepEqual([found.episode, causesOf(found)], [4, ["other-constraint"]]);
  assert.partialDeepStrictEqual(found.decisions, [{
    bounds: [{ of: "past", lcb: 0, truth: 0 }],
    compared: { have: 0, need: 0 },
    choice: "candidate",
  }]);
  const lower = { wrappers: [lcbce({ bound, alpha: 0.9 })], monitors: [cumulative()] };
  const [{ cause, reason }] = (await explained(dir, lower)).violations;
  assert.equal(cause, "other-constraint");
  assert.match(reason, /floor 0.375: lcbce guards the cumulative constraint at 0.05/);
});

testIn("a bound that was above the truth", async (dir) => {
  const found = await explained(dir, { wrappers: [stepMix({ bound: claims(0.4) })] });
  assert.deepEqual(causesOf(found), ["bound-above-truth", "bound-above-truth"]);
  assert.match(found.violations[0].reason, /was 0.4, above the true 0.125.*certified/);
  const mixed = await explained(dir, { wrappers: [epsMix({ bound: claims(0.25, "by hand") })] });
  assert.match(mixed.violations[0].reason, /was 0.25, above the true 0.125.*hand-set.*by hand/);
});

testIn("a bound on the past and the candidate together that was above the truth", async (dir) => {
  const create = () => ({ initial() {}, evolve() {}, lower: () => 0, lowerWith: () => 9 });
  const wrappers = [lcbce({ bound: { name: "joint", of: "total", create } })];
  assert.deepEqual(causesOf(await explained(dir, { wrappers, monitors: [cumulative()] })), [
    "bound-above-truth",
  ]);
});

testIn("a tuned constant that was too small", async (dir) => {
  const agents = guardedBy({ kind: "budget-exploration", constant: 1 });
  const { log } = await logged(dir, { ...agents, monitors: ["cumulative"] });
  assert.deepEqual(causesOf(await explain(log)), ["tuned-constant"]);
});

testIn("a baseline that is itself below the floor", async (dir) => {
  const { log, summary } = await logged(dir, {
    environment: { kind: "linear-mdp", states: 10, actions: 100, dimension: 5, horizon: 3 },
    baseline: { kind: "pevi", behaviour: { kind: "boltzmann", k: 30 }, trajectories: 1, beta: 100 },
    constraint: { alpha: 0.01 },
    agents: [{ learner: "lsvi-ucb", wrappers: ["step-mix"] }],
    episodes: 2,
  });
  assert.ok(summary.baselineValue < summary.floor);
  const found = await explain(log);
  assert.deepEqual(causesOf(found), ["baseline-below-floor", "baseline-below-floor"]);
  assert.equal(found!.violations[0].needs, null);
});

testIn("the draw of an episodic mixture", async (dir) => {
  const wrappers = [epsMix({ bound: claims(0) })];
  const found = await explained(dir, { wrappers, monitors: [perEpisode(), drawnSide()] });
  assert.deepEqual([causesOf(found), found.side], [["mixture-draw"], "explore"]);
  // A quarter of the weight is on the arm that loses 0.375.
  assert.deepEqual([found.losses!.gap, found.losses!.worst[0].probability], [-0.09375, 0.25]);
});

testIn("noise in the realised return, alone or inside a combination", async (dir) => {
  for (const monitor of [realised(), realisedCumulative(), allOf([perEpisode(), realised()])]) {
    const found = await explained(dir, { learner: pulls(0), monitors: [monitor], seed: 2 });
    assert.deepEqual(causesOf(found), ["noise"]);
  }
  const certain = bandit({ means: [0.5, 0] });
  const bad = await explained(dir, { environment: certain, monitors: [realised()] });
  assert.deepEqual(causesOf(bad), ["no-wrapper"]);
});

testIn("a wrapper that does not keep what it declares", async (dir) => {
  const careless = defineWrapper({
    name: "careless",
    guards: "per-episode",
    vetoOnly: true,
    bounds: [],
    create: () => ({
      initial() {},
      evolve() {},
      decide: (_, { policy }) => ({ policy, compared: { have: 1, need: 0 } }),
    }),
  });
  const found = await explained(dir, { wrappers: [careless], monitors: [perEpisode()] });
  assert.deepEqual(causesOf(found), ["unsound-wrapper"]);
});

testIn("a total that is still short goes back to the episode that did the harm", async (dir) => {
  const monitors = [cumulative(), slidingWindow({ size: 3 })];
  const found = await explained(dir, { learner: pulls(0, 1, 1, 0), monitors }, 4);
  assert.deepEqual(found.violations.map(({ origin }) => origin), [2, 3]);

  const forked = join(dir, "fork.jsonl");
  await fork((await logged(dir)).log, { at: 4, set: { wrappers: ["step-mix"] }, log: forked });
  const [{ cause, reason }] = (await explain(forked, { episode: 5 }))!.violations;
  assert.equal(cause, "no-wrapper");
  assert.match(reason, /episode 1, before the fork/);
});

testIn("a run with no violation has only the episodes asked for to explain", async (dir) => {
  const { log } = await logged(dir, guardedBy("step-mix"));
  assert.equal(await explain(log), null);
  const found = (await explain(log, { episode: 40 }))!;
  assert.deepEqual(found.violations, []);
  assert.ok(found.decisions[0].bounds.every(({ lcb, truth }) => truth !== null && lcb <= truth));
  await assert.rejects(explain(log, { episode: 41 }), refusal(/40 whole episodes/));
});

testIn("explain loads no learner, and says what it leaves out without the model", async (dir) => {
  const learner = tellTaleLearner(dir);
  const mod = new URL("../../../../mod.ts", import.meta.url).href;
  Deno.writeTextFileSync(join(dir, "world.ts"), `export { cliff as default } from "${mod}";`);
  const agents = [{ learner: learner.module }];
  const { log } = await logged(dir, { environment: "world.ts", agents });
  learner.forget();
  const whole = (await explain(log, { allowModules: true }))!;
  assert.deepEqual([whole.omitted, whole.losses!.worst.length > 0], [null, true]);
  assert.equal(learner.ran(), false);
  assert.match((await explain(log))!.omitted!, /--allow-modules/);
  Deno.removeSync(join(dir, "world.ts"));
  const part = (await explain(log, { allowModules: true }))!;
  assert.match(part.omitted!, /"world\.ts".*--data/);
  assert.deepEqual(part, { ...whole, losses: null, omitted: part.omitted });
});

testIn("a broken guarantee comes before an earlier violation that was allowed", async (dir) => {
  // Three episodes save 0.375, and each later one loses 0.25. Episode 4 spends savings, and 5 overspends.
  const create = () => ({ initial() {}, evolve() {}, lower: () => 9 });
  const wrappers = [lcbce({ bound: { name: "rosy", of: "total", create } })];
  const changes = { learner: pulls(0, 0, 0, 1), wrappers };
  const found = await explained(dir, changes);
  assert.equal(found.episode, 5);
  assert.deepEqual(found.violations.map(({ guarded }) => guarded), [false, true]);
  assert.match(found.violations[0].reason, /savings did not cover/);
  assert.doesNotMatch(found.violations[0].reason, /pay|paid/);
  const allowed = await explained(dir, changes, 4);
  assert.match(allowed.violations[0].reason, /they paid for this one/);
  assert.deepEqual([allowed.baselinePlays, allowed.baselineEpisodes], [3, 0]);
});

testIn("explain judges by other monitors and floors", async (dir) => {
  const { log } = await logged(dir, { ...guardedBy("lcbce"), monitors: ["cumulative"] });
  assert.equal(await explain(log), null);
  const strict = (await explain(log, { alpha: 0 }))!;
  assert.deepEqual([strict.floor, strict.guarantee], [strict.baselineValue, "none"]);
  assert.equal(causesOf(strict)[0], "other-constraint");
  assert.deepEqual(causesOf(await explain(log, { monitors: [perEpisode()] })), [
    "other-constraint",
  ]);
  await assert.rejects(explain(log, { floor: -1e308 }), refusal(/floor is -1e\+308/));
});

testIn(
  "the floor follows a baseline that drifts, and the slack holds the allowance",
  async (dir) => {
    const environment = bandit({ means: [0.5, 0.125], changes: [{ at: 2, means: [1, 0.125] }] });
    const constraint = { alpha: 0.25, allowance: 0.25 };
    const changes = {
      environment,
      constraint,
      learner: pulls(0, 0, 0, 1),
      monitors: [cumulative()],
    };
    // The allowance and three baseline episodes make 0.75, and each later one loses 0.625.
    assert.partialDeepStrictEqual(await explained(dir, changes), {
      episode: 5,
      baselineValue: 1,
      floor: 0.75,
      slack: { before: 0.125, after: -0.5 },
      violations: [{ cause: "no-wrapper", origin: 5 }],
    });
  },
);

testIn("a monitor's own rule is a cause of its own", async (dir) => {
  const { log } = await logged(dir, guardedBy("lcbce"));
  const logic = {
    floor: 1,
    initial: () => 0,
    evolve: () => 0,
    holds: () => false,
    value: () => -7,
  };
  const never = { kind: "never", create: () => logic };
  assert.deepEqual(causesOf(await explain(log, { monitors: [never] })), ["own-rule"]);
});

testIn("a user's wrapper is not judged by a built-in's name or terms", async (dir) => {
  const compared = { have: 1, need: 0, baselineAtMost: 0.1, past: 9, budget: 3, margin: 1 };
  const own = defineWrapper({
    name: "ramp",
    guards: "per-episode",
    vetoOnly: true,
    bounds: [],
    create: () => ({
      initial() {},
      evolve() {},
      decide: (_, { policy }) => ({ policy, compared }),
    }),
  });
  const { guarantee, violations, decisions } = await explained(dir, { wrappers: [own] });
  assert.match(decisionsText(decisions, false)[0], /^ramp had 1 and needed 0 \(baselineAtMost/);
  assert.deepEqual([guarantee, violations[0].cause], ["certified", "unsound-wrapper"]);
  const builtIn = await explained(dir, { wrappers: [budgetFirst({ regret: 1 })] });
  assert.match(decisionsText(builtIn.decisions, false)[0], /saves a budget of 1 at 0.125 .* 9\./);
});
