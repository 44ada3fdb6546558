import assert from "node:assert/strict";
import * as b from "../../../../mod.ts";

const fails = (component, message) => assert.rejects(b.checkConformance(component), message);

/** Half of each candidate, while its books allow. They count a mixture's baseline side if told to. */
function halves(countsSideDrawn) {
  return b.defineWrapper({
    name: "halves",
    guards: "cumulative",
    vetoOnly: false,
    bounds: [],
    create({ baseline, baselineValue, floor, problem: { returnRange: [least] } }) {
      const half = (baselineValue + least) / 2;
      const credit = ({ side }) =>
        side === null
          ? baselineValue
          : !countsSideDrawn
          ? half
          : side === "explore"
          ? least
          : baselineValue;
      return {
        initial: () => 0,
        evolve: (total, event) => event.type === "EpisodeCompleted" ? total + credit(event) : total,
        decide(total, { policy, episode }) {
          const compared = { have: total + half, need: episode * floor };
          const explore = policy.kind === "episode-mixture" ? policy.explore : policy;
          const mixture = { kind: "episode-mixture", weight: 0.5, explore, fallback: baseline };
          return { policy: compared.have >= compared.need ? mixture : baseline, compared };
        },
      };
    },
  });
}

/** A wrapper with no state, that passes or vetoes. */
function gate(declaration, decide) {
  return b.defineWrapper({
    name: "gate",
    guards: null,
    vetoOnly: true,
    bounds: [],
    ...declaration,
    create: (setting) => ({
      initial: () => null,
      evolve: () => null,
      decide: (_, candidate) => ({ compared: { have: 0, need: 0 }, ...decide(setting, candidate) }),
    }),
  });
}

/** A learner that takes the `choose(state)`th open action everywhere. */
function picker(choose, name = "picker") {
  return {
    name,
    create: ({ problem }) => ({
      initial: () => ({ count: 0 }),
      evolve: (state) => state,
      decide(state) {
        const index = choose(state);
        return { policy: b.deterministic([problem.open.map((open) => open[index % open.length])]) };
      },
    }),
  };
}

/** The returns bound, with one of its functions made bolder. */
function bolder(change) {
  const honest = b.returnsBound();
  return { ...honest, create: (setting) => change(honest.create(setting), setting) };
}

const sampleTotal = {
  name: "sample-total",
  of: "total",
  create: () => ({
    initial: () => 0,
    evolve: (sum, event) => event.type === "EpisodeCompleted" ? sum + b.returnOf(event) : sum,
    lower: (sum) => sum,
  }),
};

Deno.test("a wrapper that counts the side drawn fails, and passes once it counts the mixture", async () => {
  await fails(
    { wrapper: halves(true) },
    /^Error: constraint fails .* cumulative constraint is broken/,
  );
  const { checks } = await b.checkConformance({ wrapper: halves(false) }, { seeds: 1 });
  assert.ok(checks.includes("constraint"));
});

Deno.test("a wrapper that declares more than it guards fails", async () => {
  const open = gate({ guards: "per-episode" }, (_, { policy }) => ({ policy }));
  await fails({ wrapper: open }, /constraint fails .* gate's per-episode constraint is broken/);
});

Deno.test("a safe wrapper that announces a false bound fails", async () => {
  const boastful = gate({ guards: "per-episode" }, ({ baseline, baselineValue }) => ({
    policy: baseline,
    bounds: [{ bound: "hope", of: "candidate", lcb: baselineValue }],
  }));
  await fails({ wrapper: boastful }, /coverage fails .* the hope bound of "candidate"/);
});

Deno.test("a bound with no margin fails, alone and inside lcbce", async () => {
  await fails({ bound: sampleTotal }, /coverage fails .* lower\(\)/);
  await fails({ wrapper: b.lcbce({ bound: sampleTotal }) }, /(constraint|coverage) fails/);
});

Deno.test("a bound whose margin is a fifth of what it should be fails", async () => {
  const narrow = bolder((logic) => ({
    ...logic,
    lower: (tally) => 0.2 * logic.lower(tally) + 0.8 * tally.sum,
  }));
  await fails({ bound: narrow }, /coverage fails .* lower\(\)/);
});

Deno.test("a bound's optional functions are held to the truth too", async () => {
  await fails({ bound: bolder((logic) => ({ ...logic, upper: logic.lower })) }, /upper\(\)/);
  const tabular = b.tabularBound();
  const create = (setting) => ({
    ...tabular.create(setting),
    suffixes: () => () => setting.baselineValue,
  });
  await fails({ bound: { ...tabular, create } }, /coverage fails .* suffixes\(\)/);
});

Deno.test("Math.random fails, in a learner, a wrapper and an environment", async () => {
  const coin = () => Math.floor(2 * Math.random());
  await fails({ learner: picker(coin) }, /determinism fails/);
  const wrapper = gate({}, ({ baseline }, { policy }) => ({ policy: coin() ? policy : baseline }));
  await fails({ wrapper }, /determinism fails/);
  await fails({ environment: () => b.bandit({ means: [Math.random(), 1] }) }, /determinism fails/);
});

Deno.test("state that decide changes fails on resuming", async () => {
  await fails({ learner: picker((state) => state.count++) }, /resuming fails .* after episode 1 /);
});

Deno.test("a learner that changes a policy it has proposed fails", async () => {
  const create = ({ problem }) => ({
    initial: () => problem.open.map((open) => open[0]),
    evolve: b.onTrajectory((row) => row[0] = problem.open[0].at(-1)),
    decide: (row) => ({ policy: Object.freeze({ kind: "deterministic", actions: [row] }) }),
  });
  await fails({ learner: { name: "in-place", create } }, /a run failed .* read only/);
});

Deno.test("a learner that takes a closed action fails, and is not skipped", async () => {
  const create = ({ problem }) => ({
    initial: () => null,
    evolve: () => null,
    decide: () => ({ policy: b.deterministic([problem.open.map(() => 0)]) }),
  });
  await fails({ learner: { name: "first", create } }, /a run failed in the MDP with .* not open/);
});

Deno.test("a monitor that a kept constraint does not satisfy may not say that it does", async () => {
  const create = (setting) => ({ ...b.perEpisode().create(setting), impliedBy: "cumulative" });
  await fails({ monitor: { kind: "strict", create } }, /declares impliedBy: "cumulative"/);
});

Deno.test("an environment that hides its noise fails", async () => {
  function environment() {
    const honest = b.bandit({ means: [0.2, 0.7], noise: 3 });
    return { ...honest, problem: { ...honest.problem, noise: 0.01 } };
  }
  await fails({ environment }, /(constraint|coverage) fails/);
});

Deno.test("an environment in which no control breaks the floor shows nothing, and fails", async () => {
  await fails(
    { environment: () => b.bandit({ means: [0.5, 0.5] }) },
    /no learner breaks the floor/,
  );
});

Deno.test("a component is skipped where it refuses, and fails if it refuses everywhere", async () => {
  const learner = {
    name: "picky",
    create(setting) {
      if (setting.problem.states < 5) throw new b.InputError("too few states");
      return b.ucbvi().create(setting);
    },
  };
  await fails({ learner }, /no environment fits the component[^]*linear MDP: too few states/);
  const options = { seeds: 1, episodes: 20, environments: { cliff: b.cliff() } };
  const { environments, skipped } = await b.checkConformance({ learner }, options);
  assert.deepEqual([environments, skipped.bandit], [["cliff"], "too few states"]);
});

Deno.test("a component given with no key is refused", async () => {
  await fails(b.ucb(), /InputError: the component is \{ name, create \}; it must be one of/);
});
