import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as belay from "../../../../mod.ts";
import { prepare } from "../../../../scenarios/simulate/run/prepare.ts";
import { Agent } from "../../../../streams/agent/agent.ts";
import { AGENT_EVENTS } from "../../../../streams/events/events.ts";
import { covers } from "../../../../streams/events/header.ts";
import { assembled, near, record, scripted, stuckOn } from "../../../support.ts";

const { cumulative, deterministic, lcbce, linUcb, ramp, returnsBound, run } = belay;

const WORLDS = {
  linear: { environment: { kind: "contextual-linear-bandit", arms: 6, dimension: 3 } },
  labelled: {
    environment: {
      kind: "labelled",
      file: "examples/data/labelled/tickets.csv",
      columns: { label: "team", segment: "plan" },
      ignore: ["ticket"],
    },
    baseline: { kind: "column", column: "routed_to" },
  },
  segments: {
    environment: {
      kind: "arms",
      file: "examples/data/segments/totals.csv",
      columns: { arm: "page", trials: "visitors", successes: "orders", context: "device" },
    },
    baseline: { kind: "arm", arm: "control" },
  },
};

/** Each wrapper's label in the three worlds. */
const LABELS = [
  ["lcbce", "certified", "none", "certified"],
  [{ kind: "lcbce", bound: "model" }, "certified", "none", "certified"],
  [{ kind: "lcbce", bound: "betting" }, "refused", "none", "certified"],
  [{ kind: "lcbce", bound: "arms" }, "none", "none", "none"],
  [{ kind: "lcbce", beta: 1 }, "tuned", "none", "tuned"],
  [{ kind: "lcbce", baselineValue: "unknown" }, "none", "none", "none"],
  [{ kind: "lcbce", floor: 0.1 }, "none", "none", "none"],
  [{ kind: "lcbce", alpha: 0.3 }, "none", "none", "none"],
  ["clucb", "certified", "none", "certified"],
  ["clucb2", "certified", "none", "certified"],
  ["cucbvi", "certified", "none", "certified"],
  ["conservative-ucb", "none", "none", "none"],
  ["ramp", "refused", "certified", "certified"],
  [{ kind: "ramp", bySegment: true }, "refused", "certified", "certified"],
  [{ kind: "ramp", baselineAtMost: 0.15 }, "refused", "none", "none"],
  ["ratchet", "refused", "none", "none"],
  ["step-mix", "refused", "refused", "none"],
  ["step-no-mix", "refused", "refused", "none"],
  ["eps-mix", "refused", "refused", "none"],
  [{ kind: "budget-first", regret: 5 }, "none", "none", "none"],
  ["budget-exploration", "none", "none", "none"],
  ["gen-cb", "none", "none", "none"],
];

for (const [wrapper, ...labels] of LABELS) {
  Deno.test(`with contexts, ${JSON.stringify(wrapper)} is ${labels.join(", ")}`, async () => {
    for (const [index, world] of Object.values(WORLDS).entries()) {
      const make = () => assembled({ ...world, learner: "lin-thompson", wrappers: [wrapper] });
      if (labels[index] === "refused") {
        await assert.rejects(make(), { name: "InputError" });
        continue;
      }
      const { summary, of } = await record(await make());
      assert.equal(summary.guarantee, labels[index], summary.reasons.join());
      if (summary.guards.length > 0) assert.equal(summary.violations.cumulative, 0);
      // Whatever the label, what is played in the candidate's place is that round's baseline.
      of("PolicyCommitted").forEach(({ source, policy }, at) => {
        const arm = of("PolicyProposed")[at].context.baselineArm;
        const fallback = source === "baseline" ? policy : policy.fallback;
        if (arm !== undefined && fallback) assert.deepEqual(fallback, deterministic([[arm]]));
      });
    }
  });
}

const fresh = belay.contextualLinearBandit({ arms: 6, dimension: 3, baselineRank: 2 });
const FRESH = { environment: fresh, constraint: { alpha: 0.03 }, learner: linUcb(), episodes: 200 };

Deno.test("the baseline takes the k-th best arm of each round, whose value the agent is told", async () => {
  const { of } = await record({ ...FRESH, learner: scripted(() => fresh.baseline), episodes: 20 });
  const values = await Promise.all(
    [0, 1, 2, 3, 4, 5].map(async (arm) =>
      (await record({ ...FRESH, learner: stuckOn(arm), episodes: 20 })).of("EpisodeScored")
    ),
  );
  of("PolicyProposed").forEach(({ context }, at) => {
    const second = values.map((scores) => scores[at].value).sort((a, b) => b - a)[1];
    assert.deepEqual([context.baselineValue, of("EpisodeScored")[at].value], [second, second]);
  });
});

Deno.test("another baseline replaces the environment's own in every context", async () => {
  const wrappers = [lcbce({ bound: returnsBound() })];
  const baseline = belay.uniform(fresh.problem);
  const { of, summary } = await record({ ...FRESH, baseline, wrappers });
  assert.deepEqual([summary.guarantee, summary.violations.cumulative], ["certified", 0]);
  assert.equal(of("PolicyCommitted")[0].policy, baseline);
  assert.equal(of("PolicyProposed")[0].context.baselineArm, undefined);
  assert.equal(of("PolicyProposed")[0].context.baselineValue, of("EpisodeScored")[0].value);
});

for (const feedback of [undefined, { batch: 7, delay: 10 }]) {
  Deno.test(`what a wrapper needs and has are sums over contexts, with feedback ${JSON.stringify(feedback)}`, async () => {
    const bounds = [returnsBound(), belay.linearBound(), belay.featureTotalsBound()];
    for (const bound of bounds) {
      const constraint = { alpha: 0.2, allowance: 1 };
      const { of } = await record({ ...FRESH, constraint, feedback, wrappers: [lcbce({ bound })] });
      let [owed, explored, passed] = [-1, 0, 0];
      of("EpisodeScored").forEach(({ value, baselineValue }, at) => {
        const { compared: { need, have }, choice } = of("MixtureChosen")[at];
        const { context, policy } = of("PolicyProposed")[at];
        const free = policy.actions[0][0] === context.baselineArm;
        owed += 0.8 * baselineValue;
        if (!free) near(need, owed);
        if (free || choice === "baseline") return void (owed -= baselineValue);
        explored += value;
        passed++;
        assert.ok(have <= explored, `${bound.name} has ${have} of ${explored}`);
      });
      assert.ok(passed > 30);
    }
  });
}

Deno.test("LinUCB breaks the floor, and under each wrapper it does not", async () => {
  const broken = async (wrappers) => {
    let count = 0;
    for (let seed = 1; seed <= 12; seed++) {
      const { violations, baselineEpisodes } = await run({ ...FRESH, wrappers, seed });
      assert.ok(baselineEpisodes < FRESH.episodes);
      if (violations.cumulative > 0) count++;
    }
    return count;
  };
  assert.ok(await broken([]) >= 9);
  for (
    const wrapper of [
      lcbce({ bound: returnsBound() }),
      lcbce({ bound: belay.linearBound() }),
      lcbce({ bound: belay.featureTotalsBound() }),
      belay.clucb2({ past: returnsBound(), bound: belay.linearBound() }),
    ]
  ) assert.equal(await broken([wrapper]), 0);
});

Deno.test("a wrapper that knows nothing of contexts vetoes to the right arm, and is not certified", async () => {
  const naive = (vetoOnly) =>
    belay.defineWrapper({
      name: "naive",
      guards: "cumulative",
      vetoOnly,
      bounds: [],
      create: ({ baseline }) => ({
        initial: () => null,
        evolve: () => null,
        decide: () => ({ policy: baseline, compared: { have: 0, need: 1 } }),
      }),
    });
  const { gain, guarantee, reasons } = await run({ ...FRESH, wrappers: [naive(true)] });
  assert.deepEqual([gain, guarantee], [0, "none"]);
  assert.match(reasons[0], /worth the same in every context/);
  await assert.rejects(
    run({ ...FRESH, wrappers: [naive(false)] }),
    /mixes with one fixed baseline/,
  );
});

Deno.test("a linear bound is certified only where the environment is linear", () => {
  const environment = { ...fresh, rounds: { ...fresh.rounds, linear: undefined } };
  const wrappers = [lcbce({ bound: belay.featureTotalsBound() })];
  assert.match(
    prepare({ ...FRESH, environment, wrappers }).header.reasons[0],
    /not known to be lin/,
  );
});

Deno.test("history, which has no contexts, is refused", () => {
  const history = [{ states: [0, 0], actions: [0], rewards: [1], done: false }];
  assert.throws(() => prepare({ ...FRESH, history }), /history has no contexts/);
});

Deno.test("a gain overall hides harm to a segment from one ledger, and not from one for each", async () => {
  const { environment } = await assembled({ ...WORLDS.segments, learner: "ucb" });
  const play = async (bySegment, feedback) => {
    const prepared = prepare({
      environment,
      baseline: deterministic([[0]]),
      constraint: { alpha: 0.1, allowance: 4 },
      feedback,
      learner: stuckOn(1),
      wrappers: [ramp({ baselineAtMost: 0.2, bySegment })],
      monitors: [cumulative(), cumulative({ bySegment: true })],
      episodes: 12_000,
    });
    const { header } = prepared;
    return { ...await prepared.play(), covered: header.monitors.map((one) => covers(header, one)) };
  };
  const pooled = await play(false);
  assert.deepEqual([pooled.covered, pooled.violations.cumulative], [[true, false], 0]);
  assert.ok(pooled.gain > 0 && pooled.violations["cumulative-by-segment"] > 0);
  assert.deepEqual(pooled.segments.map(({ minSlack }) => minSlack < 0), [false, true]);

  for (const feedback of [undefined, { batch: 100, delay: 300 }]) {
    const { covered, violations, segments, gain, measuredGain } = await play(true, feedback);
    assert.deepEqual([covered, Object.values(violations)], [[true, true], [0, 0]]);
    assert.ok(segments.every(({ minSlack }) => minSlack >= 0));
    near(segments[0].gain + segments[1].gain, gain);
    assert.ok(gain > 200 && measuredGain.low < gain && gain < measuredGain.high);
  }
});

Deno.test("segments share the allowance equally", async () => {
  // On desktops one-tap is 0.06 under the floor, so half of 1.3 pays for ten of them.
  const { of, summary } = await record({
    ...await assembled({ ...WORLDS.segments, learner: "ucb" }).then(({ environment }) => ({
      environment,
    })),
    baseline: deterministic([[0]]),
    constraint: { alpha: 0.1, allowance: 1.3 },
    learner: stuckOn(1),
    monitors: [cumulative({ bySegment: true })],
    episodes: 200,
  });
  const desktops = of("EpisodeScored").filter(({ segment }) => segment === 1);
  assert.equal(summary.firstViolation, desktops[10].episode);
  near(summary.segments[1].minSlack, 0.65 - 0.06 * desktops.length);
  near(of("ConstraintViolated")[0].value, 0.12);
});

Deno.test("an agent with contexts goes on from its saved state, with decisions pending", async () => {
  const { environment, baseline } = await assembled({ ...WORLDS.labelled, learner: "ucb" });
  const clucb = lcbce({ bound: belay.featureTotalsBound() });
  const stack = { wrappers: [ramp({ bySegment: true }), clucb], constraint: { alpha: 0.3 } };
  for (const learner of [linUcb(), belay.linThompson(), belay.thompson()]) {
    const parts = { ...stack, learner, baseline, seed: 1, episodes: 60 };
    const { events } = await record({ ...parts, environment });
    const facts = events.filter(({ type }) => AGENT_EVENTS.includes(type));
    const [first, second] = [0, 1].map(() =>
      new Agent({ ...parts, problem: environment.problem, baselineValue: 0.7, late: true })
    );
    const early = ({ type, episode }) => type !== "EpisodeCompleted" || episode <= 50;
    facts.filter(early).forEach((fact) => first.evolve(fact));
    second.adopt(first.saveAs(structuredClone), { added: false, retired: false });
    const [expected, actual] = [first, second].map((agent) => {
      facts.filter((fact) => !early(fact)).forEach((fact) => agent.evolve(fact));
      return agent.commit(agent.propose(facts[0].context));
    });
    assert.deepEqual(actual, expected);
  }
});

const MUSHROOM = "../shared/scenarios/mushroom.yaml";

Deno.test("on mushrooms LinUCB breaks the floor, and ramp ends as well without", {
  ignore: !existsSync(MUSHROOM),
}, async () => {
  const [free, safe] = await belay.runScenario(MUSHROOM);
  assert.ok(free.violations.cumulative > 0 && free.gain > 150);
  assert.deepEqual([safe.guarantee, safe.violations.cumulative], ["certified", 0]);
  assert.ok(safe.gain > 100 && safe.finalValue > 0.998);
});
