import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  cliff,
  fork,
  lcbce,
  replaySummary,
  resume,
  returnsBound,
  run,
  ucbvi,
  verify,
} from "../../../../mod.ts";
import type { ForkOptions } from "../../../../scenarios/inspect/history/fork.ts";
import { testIn } from "../../../machine.ts";
import {
  cut,
  edited,
  eventsOf,
  guardedBy,
  logged,
  refusal,
  tellTaleLearner,
  textOf,
} from "./logs.ts";

let forks = 0;

async function forked(parent: string, at: number, set = {}, more: Partial<ForkOptions> = {}) {
  const log = more.log ?? join(parent, "..", `fork-${forks++}.jsonl.gz`);
  return { log, ...await fork(parent, { at, set, ...more, log }) };
}

testIn("a fork keeps the history, and another wrapper ends the violations", async (dir) => {
  const { log, summary } = await logged(dir, guardedBy("lcbce"));
  const at = summary.firstViolation!;
  const child = await forked(log, at, { wrappers: ["step-mix"] });
  assert.deepEqual(child.parent, summary);
  assert.ok(summary.violations["per-episode"] > 0);
  assert.deepEqual(child.fork.violations, { "per-episode": 0, cumulative: 0 });
  const [old, events] = [await eventsOf(log), await eventsOf(child.log)];
  const seq = events.findIndex(({ type }) => type === "RunForked");
  assert.deepEqual(events.slice(0, seq), old.slice(0, seq));
  assert.partialDeepStrictEqual(events[seq], { episode: at, changes: { wrappers: ["step-mix"] } });
  assert.deepEqual(await replaySummary(child.log), child.fork);
  assert.equal((await verify(child.log)).verdict, "verified");
});

testIn("a fork that changes nothing, or only the length, is the same run", async (dir) => {
  const { log, summary } = await logged(dir, guardedBy("eps-mix"));
  for (const at of [1, 17, 40]) assert.deepEqual((await forked(log, at)).fork, summary);
  const longer = await logged(dir, { ...guardedBy("eps-mix"), episodes: 70 }, "longer.jsonl");
  assert.deepEqual((await forked(log, 41, { episodes: 70 })).fork, longer.summary);
});

testIn("a fork is certified only if its parent was, under the same guard", async (dir) => {
  const { log } = await logged(dir, guardedBy("lcbce"));
  const labelOf = async (parent: string, set: object) =>
    (await forked(parent, 9, set)).fork.guarantee;
  assert.equal(await labelOf(log, { "learner.bonus": 0.1 }), "certified");
  assert.equal(await labelOf(log, { monitors: ["realised"] }), "certified");
  for (
    const set of [
      { wrappers: ["step-mix"] },
      { wrappers: ["lcbce", "lcbce"] },
      { "wrappers.0.bound": "model" },
      { "wrappers.0.alpha": 0.1 },
      { "constraint.alpha": 0.5 },
      { "constraint.delta": 0.5 },
    ]
  ) assert.equal(await labelOf(log, set), "none", JSON.stringify(set));

  const bare = await logged(dir, {}, "bare.jsonl");
  const guarded = await forked(bare.log, 5, { wrappers: ["lcbce"] });
  assert.deepEqual([guarded.fork.guarantee, guarded.fork.guards], ["none", []]);
  assert.equal(await labelOf(guarded.log, { "learner.bonus": 0.1 }), "none");
  const tuned = await logged(dir, guardedBy("budget-first"), "tuned.jsonl");
  assert.equal(await labelOf(tuned.log, { "learner.bonus": 0.1 }), "tuned");
});

testIn("verify finds a fork that claims more, or other changes, than it has", async (dir) => {
  const { log } = await forked((await logged(dir)).log, 2, { wrappers: ["lcbce"] });
  const forkIn = (lines) => lines.find(({ type }) => type === "RunForked");
  const claim = edited(log, (e) => forkIn(e).guarantee = forkIn(e).header.guarantee = "certified");
  assert.equal((await verify(claim)).divergence?.field, "guarantee");
  const other = edited(log, (e) => forkIn(e).changes.wrappers = ["step-mix"]);
  assert.equal((await verify(other)).divergence?.field, "scenario.agents[0].wrappers[0].kind");
});

testIn("forks of forks verify, and resume from a cut", async (dir) => {
  const first = await forked((await logged(dir)).log, 10, { wrappers: ["lcbce"] });
  for (const [at, kept] of [[5, [5]], [10, [10, 10]], [15, [10, 15]]] as const) {
    const { log, fork } = await forked(first.log, at, { "learner.bonus": 0.01 }, {
      log: join(dir, `second-${at}.jsonl`),
    });
    const events = await eventsOf(log);
    assert.deepEqual(events.filter((e) => e.type === "RunForked").map((e) => e.episode), kept);
    assert.equal((await verify(log)).verdict, "verified");
    const text = textOf(log);
    cut(log, 0.8);
    assert.deepEqual(await resume(log), fork);
    assert.equal(textOf(log), text);
  }
});

testIn("a fork goes on from where a monitor halted its parent", async (dir) => {
  const { log, summary } = await logged(dir, { monitors: [{ kind: "cumulative", halt: true }] });
  const child = await forked(log, summary.episodes + 1, { monitors: ["cumulative"] });
  assert.deepEqual([summary.status, child.fork.status], ["halted", "complete"]);
  assert.equal((await verify(child.log)).verdict, "verified");
});

testIn("what a fork cannot do is refused, and leaves no file", async (dir) => {
  const { log } = await logged(dir);
  for (
    const [at, set, message] of [
      [0, {}, /from 1 to 41/],
      [42, {}, /from 1 to 41/],
      [41, {}, /nothing to play/],
      [5, { "environment.slip": 0 }, /cannot change the environment/],
      [5, { baseline: "uniform" }, /cannot change the baseline/],
      [5, { seeds: 2 }, /one agent and one seed/],
      [5, { "learner.bonsu": 1 }, /did you mean "bonus"/],
    ] as const
  ) await assert.rejects(forked(log, at, set), refusal(message));
  await assert.rejects(fork(log, { at: 5, log }), refusal(/exists already/));
  const stop = new AbortController();
  const long = await logged(dir, { episodes: 400 }, "long.jsonl");
  const controls = { signal: stop.signal, onEvent: () => stop.abort() };
  await assert.rejects(forked(long.log, 399, {}, controls), { name: "AbortError" });
  assert.deepEqual(readdirSync(dir).sort(), ["long.jsonl", "run.jsonl", "scenario.json"]);
});

testIn("a seed that would draw another environment or baseline is refused", async (dir) => {
  const environment = { kind: "linear-mdp", states: 4, actions: 9, dimension: 3, horizon: 2 };
  const baseline = { kind: "pevi", behaviour: "uniform", trajectories: 2, beta: 1 };
  const learned = await logged(dir, { environment, baseline });
  await assert.rejects(forked(learned.log, 5, { seed: 2 }), refusal(/cannot change/));
  const drawn = { environment: { ...environment, resample: true }, baseline: "uniform" };
  const { log } = await logged(dir, drawn, "drawn.jsonl");
  await assert.rejects(forked(log, 5, { seed: 2 }), refusal(/cannot change the environment/));
});

testIn(
  "a fork elsewhere finds its parent's files, and runs modules only with leave",
  async (dir) => {
    const learner = tellTaleLearner(dir);
    const { log } = await logged(dir, { agents: [{ learner: learner.module }] });
    learner.forget();
    Deno.mkdirSync(join(dir, "a/b"), { recursive: true });
    const far = { log: join(dir, "a/b/fork.jsonl") };
    await assert.rejects(forked(log, 5, {}, far), refusal(/--allow-modules/));
    await forked(log, 5, { learner: "ucbvi" });
    assert.deepEqual([learner.ran(), existsSync(far.log)], [false, false]);
    await forked(log, 5, {}, { ...far, allowModules: true });
    assert.equal((await verify(far.log, { allowModules: true })).verdict, "verified");
  },
);

testIn(
  "a module that the user sets needs no leave, and its path is not kept absolute",
  async (dir) => {
    const { module } = tellTaleLearner(dir);
    const { log } = await forked((await logged(dir)).log, 5, { learner: join(dir, module) });
    assert.ok(!textOf(log).includes(`"${dir}`));
    assert.equal((await verify(log, { allowModules: true })).verdict, "verified");
  },
);

testIn("a run put together in code forks with new parts, and is not certified", async (dir) => {
  const wrappers = [lcbce({ bound: returnsBound() })];
  const constraint = { alpha: 0.2 };
  const old = { environment: cliff(), constraint, learner: ucbvi(), wrappers, episodes: 30 };
  const parent = join(dir, "run.jsonl");
  await run(old, { log: parent });
  const parts = { ...old, learner: ucbvi({ bonus: 0.01 }) };
  const { log, fork } = await forked(parent, 12, {}, { parts });
  assert.equal(fork.guarantee, "none");
  assert.equal((await verify(log, { parts: [old, parts] })).verdict, "verified");
  const other = { ...parts, environment: cliff({ slip: 0.3 }) };
  await assert.rejects(forked(parent, 12, {}, { parts: other }), refusal(/cannot change/));
});

testIn("a fork with no history plays as a new run with its settings would", async (dir) => {
  const { log, summary } = await logged(dir);
  const other = await logged(
    dir,
    { agents: [{ learner: { kind: "ucbvi", bonus: 3 } }] },
    "b.jsonl",
  );
  assert.notEqual(other.summary.regret, summary.regret);
  assert.deepEqual((await forked(log, 1, { "learner.bonus": 3 })).fork, other.summary);
});

testIn("a fork at episode 1 has the guarantee that its settings earn", async (dir) => {
  const { log } = await logged(dir);
  const child = await forked(log, 1, { wrappers: ["lcbce"] });
  assert.partialDeepStrictEqual(child.fork, { guarantee: "certified", guards: ["cumulative"] });
  assert.deepEqual(child.fork.reasons, []);
  assert.equal((await verify(child.log)).verdict, "verified");
  assert.equal((await forked(child.log, 1, { wrappers: [] })).fork.guarantee, "none");
  assert.equal((await forked(log, 2, { wrappers: ["lcbce"] })).fork.guarantee, "none");
});

testIn("a monitor that joins at a fork does not speak for the guarantee", async (dir) => {
  const { log } = await logged(dir, guardedBy("lcbce"));
  const child = await forked(log, 20, {
    monitors: ["per-episode", { kind: "cumulative", alpha: 0.5 }],
  });
  const { monitors } = (await eventsOf(child.log)).find(({ type }) => type === "RunForked");
  assert.deepEqual(monitors.map(({ impliedBy }) => impliedBy), ["per-episode", null]);
});

testIn(
  "a fork keeps its feedback and drift, and a new allowance voids its guarantee",
  async (dir) => {
    const environment = { kind: "bandit", means: [0.5, 0.6], drift: { swing: 0.1, period: 20 } };
    const agents = [{ learner: "thompson" }];
    const late = await logged(dir, {
      environment,
      baseline: "uniform",
      agents,
      feedback: { delay: 3 },
    }, "late.jsonl");
    assert.deepEqual((await forked(late.log, 9)).fork, late.summary);
    await assert.rejects(
      forked(late.log, 9, { "feedback.delay": 4 }),
      refusal(/when feedback comes/),
    );
    await assert.rejects(
      forked(late.log, 9, { "environment.drift.swing": 0.2 }),
      refusal(/the environment/),
    );

    const { log } = await logged(dir, guardedBy("lcbce"));
    const child = await forked(log, 9, { "constraint.allowance": 5 });
    assert.equal(child.fork.guarantee, "none");
    assert.equal((await eventsOf(child.log))[0].formatVersion, 3);
    assert.equal((await verify(child.log)).verdict, "verified");
  },
);

testIn(
  "a fork that starts to finish by itself would spend δ twice, and has no guarantee",
  async (dir) => {
    const { log } = await logged(dir, {
      environment: { kind: "bandit", means: [0.5, 0.7] },
      baseline: { kind: "arm", pick: "first" },
      ...guardedBy("lcbce"),
    });
    assert.equal((await forked(log, 9, {})).fork.guarantee, "certified");
    assert.equal((await forked(log, 9, { finish: "auto" })).fork.guarantee, "none");
  },
);

testIn("a fork after the winner took over keeps the gain that was measured", async (dir) => {
  const { log, summary } = await logged(dir, {
    episodes: 200,
    finish: "auto",
    environment: { kind: "bandit", means: [0.2, 1] },
    baseline: { kind: "arm", pick: "first" },
    constraint: { alpha: 0.5 },
    agents: [{ learner: "thompson", wrappers: ["ramp"] }],
  });
  assert.ok(summary.finishedAt < 199 && summary.measuredGain);
  assert.deepEqual((await forked(log, 200, {})).fork, summary);
});
