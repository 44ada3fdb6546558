import assert from "node:assert/strict";
import * as rx from "rxjs";
import * as belay from "../../../mod.ts";
import { LEARNERS, WRAPPERS } from "../../../scenarios/define/catalogue/agents.ts";
import { Agent } from "../../../streams/agent/agent.ts";
import { isBuiltIn } from "../../../streams/agent/isolation.ts";
import { record, scripted, stuckOn } from "../../support.ts";
import { arm, ARMS } from "../history.ts";

const { lcbce, returnsBound } = belay;

const parts = (more) => ({
  environment: belay.bandit({ means: [0.5, 0.1, 0.7] }),
  baseline: arm(0),
  constraint: { alpha: 0.1 },
  learner: stuckOn(1),
  wrappers: [lcbce({ bound: returnsBound() })],
  episodes: 80,
  ...more,
});

/** Overwrites every number that it can reach and is let to, as careless code might any one. */
function scribble(data) {
  if (typeof data !== "object" || !data) return;
  if (data instanceof Set) return void data.add(1);
  for (const key of Object.keys(data)) {
    if (typeof data[key] === "number") Reflect.set(data, key, 1);
    else scribble(data[key]);
  }
}

function scribbling(logic) {
  return (setting) => {
    scribble([setting, ...setting.history]);
    return {
      initial: () => null,
      evolve: (_, event) => scribble(event),
      measure: (_, event) => scribble(event),
      reserve: (_, decision) => scribble(decision),
      settle: (_, decision) => scribble(decision),
      decide(_, input, __, context, rules) {
        const answer = logic(input);
        scribble([input, context, rules]);
        return answer;
      },
    };
  };
}

const WORLDS = {
  bandit: () => parts(),
  late: () => parts({ feedback: { delay: 3 } }),
  history: () =>
    parts({
      history: [{ states: [0, 0], actions: [1], rewards: [0], done: false }],
      wrappers: [belay.epsMix({ bound: belay.armsBound() })],
    }),
  linear: () =>
    parts({
      environment: belay.linearBandit({ arms: 3, dimension: 2 }),
      wrappers: [lcbce({ bound: belay.featureTotalsBound() })],
    }),
  contexts: () =>
    parts({
      environment: belay.contextualLinearBandit({ arms: 3, dimension: 2 }),
      baseline: undefined,
      wrappers: [lcbce({ bound: belay.featureTotalsBound() })],
    }),
  metrics: () =>
    parts({
      constraint: {},
      metrics: { sales: { means: [0.5, 0.1, 0.7], floor: { alpha: 0.1 } } },
      wrappers: [belay.ramp()],
    }),
};

Deno.test("nothing that a learner or a wrapper edits in place changes a run", async () => {
  const passing = (create) =>
    belay.defineWrapper({
      ...{ name: "mine", guards: null, vetoOnly: true, reserves: true, bounds: [] },
      create,
    });
  const pass = ({ policy }) => ({ policy, compared: { have: 0, need: 0 } });
  const tidy = () => ({ initial: () => null, evolve: () => null, decide: (_, one) => pass(one) });
  for (const [name, world] of Object.entries(WORLDS)) {
    const eventsOf = async (learner, create) => {
      const options = { ...world(), learner };
      options.wrappers.push(passing(create));
      return (await record(options)).events.slice(1);
    };
    const expected = await eventsOf(stuckOn(1), tidy);
    const careless = { name: "scripted", create: scribbling(() => ({ policy: arm(1) })) };
    assert.deepEqual(await eventsOf(careless, tidy), expected, `a learner, ${name}`);
    assert.deepEqual(await eventsOf(stuckOn(1), scribbling(pass)), expected, `a wrapper, ${name}`);
  }
});

Deno.test("nothing that a monitor or a bound edits in place changes a run", async () => {
  const mine = (edit) => (setting) => {
    edit([setting, ...setting.history ?? []]);
    const lower = (_, ...given) => (edit(given), 0);
    const judging = { floor: 0, holds: () => true, value: () => 0 };
    return { initial: () => null, evolve: (_, event) => edit(event), lower, ...judging };
  };
  const PLACES = {
    "a monitor": (create) => ({ monitors: [{ kind: "mine", create }, belay.cumulative()] }),
    "a combined monitor": (create) => ({
      monitors: [belay.allOf({ kind: "mine", create }, belay.perEpisode({ alpha: 0.1 }))],
    }),
    "a bound": (create) => ({
      wrappers: [lcbce({ bound: { name: "mine", of: "policy", readsContext: true, create } })],
    }),
  };
  for (const [name, world] of Object.entries(WORLDS)) {
    for (const [place, using] of Object.entries(PLACES)) {
      if (name === "metrics" && place !== "a monitor") continue;
      const eventsOf = async (edit) => (await record({ ...world(), ...using(mine(edit)) })).events;
      assert.deepEqual(await eventsOf(scribble), await eventsOf(() => {}), `${place}, ${name}`);
    }
  }
});

Deno.test("an answer may be a class's instance, with getters", async () => {
  class Answer {
    get policy() {
      return arm(1);
    }
    get scores() {
      return [0, 7, 0];
    }
  }
  class Verdict {
    constructor(readonly candidate) {}
    get policy() {
      return this.candidate.policy;
    }
    get compared() {
      return { have: this.candidate.scores[1], need: 0 };
    }
  }
  const deciding = (decide) => () => ({ initial: () => null, evolve: () => null, decide });
  const learner = { name: "mine", create: deciding(() => new Answer()) };
  const create = deciding((_, candidate) => new Verdict(candidate));
  const wrapper = belay.defineWrapper({ name: "mine", guards: null, bounds: [], create });
  const { of } = await record(parts({ learner, wrappers: [wrapper], episodes: 1 }));
  assert.deepEqual(of("MixtureChosen")[0].compared, { have: 7, need: 0 });
});

Deno.test("a bonus added to the rewards in place does not fool the bound", async () => {
  const bonus = (event) => event.type === "EpisodeCompleted" && (event.rewards[0] = 1);
  const usual = belay.ucb();
  const create = (setting) => ({
    ...usual.create(setting),
    evolve: (state, event) => (bonus(event), state),
    decide: () => ({ policy: arm(1) }),
  });
  const learner = Object.assign(belay.withoutBaselineEpisodes(usual), { create });
  const watched = belay.live(parts({ episodes: 400 })).pipe(rx.tap(bonus));
  for (
    const summary of [
      await belay.run(parts({ learner, episodes: 400 })),
      await belay.run(parts({ learner: belay.withoutBaselineEpisodes(learner), episodes: 400 })),
      (await rx.lastValueFrom(watched)).summary,
    ]
  ) assert.deepEqual([summary.guarantee, summary.violations.cumulative], ["certified", 0]);
  assert.ok((await belay.run(parts({ learner, wrappers: [] }))).violations.cumulative > 0);
});

Deno.test("editing the baseline, or a policy under a frozen outside, fails the run", async () => {
  const create = ({ baseline }) => {
    baseline.actions[0][0] = 1;
    return scripted(() => baseline).create();
  };
  await assert.rejects(belay.run(parts({ learner: { name: "tweak", create } })), /read only/);
  const policy = Object.freeze({ kind: "deterministic", actions: [[2]] });
  const learner = scripted((episode) => (policy.actions[0][0] = episode < 50 ? 2 : 1, policy));
  await assert.rejects(belay.run(parts({ learner, wrappers: [belay.ratchet()] })), /read only/);
});

const chances = (...row) => ({ kind: "stochastic", probabilities: [[row]] });
const mixed = (explore, weight = 0.5, kind = "episode-mixture") => (
  { kind, step: 0, weight, explore, fallback: arm(0) }
);
const UNPLAYABLE = [
  [chances(NaN, 0.5, 0.5), /\[0\]\[0\]\[0\] is NaN/],
  [chances(-0.5, 0.5, 0.5), /is -0.5; it must be a number from 0 to 1/],
  [chances(0.5, 0.5, 0.5), /sum to 1.5/],
  [chances(0, 0, 0, 0, 0, 1), /action 5 in state 0, where it is not open/],
  [arm(7), /action 7 .* not open/],
  [arm("1"), /action the text "1" .* not open/],
  [{ kind: "deterministic", actions: [new Int32Array(1)] }, /not plain lists/],
  [{ kind: "stochastic", probabilities: [[Float64Array.of(1, 0, 0)]] }, /not plain lists/],
  [{ kind: "stochastic", probabilities: [[0.5, 0.5, 0]] }, /not plain lists/],
  [Object.defineProperty(arm(1), "actions", { get: () => [[1]] }), /has a getter/],
  [{ ...arm(1), rule: { kind: "own" } }, /with a rule/],
  [{ kind: "greedy" }, /of the kind "greedy"/],
  [mixed(mixed(arm(1))), /episodic mixture where none can stand/],
  [mixed(mixed(arm(1), 2, "step-mixture"), 0.5, "step-mixture"), /weight is 2/],
  [mixed(undefined, 0.5, "step-mixture"), /must have the policies explore and fallback/],
];

Deno.test("what is no policy is refused, from a learner, an operator or as the baseline", async () => {
  for (const [policy, message] of UNPLAYABLE) {
    const refusal = { name: "InputError", message };
    const operator = rx.map((candidate) => ({ ...candidate, policy }));
    await assert.rejects(belay.run(parts({ learner: scripted(() => policy) })), refusal);
    await assert.rejects(belay.run(parts({ wrappers: [operator, belay.ramp()] })), refusal);
    await assert.rejects(belay.run(parts({ baseline: policy })), refusal);
    // On live traffic there is no score that would notice.
    const agent = new Agent({ ...ARMS, late: true, learner: scripted(() => policy) });
    assert.throws(() => agent.propose(), refusal);
  }
  await assert.rejects(belay.run(parts({ baseline: mixed(arm(1)) })), /neither a baseline nor/);
});

Deno.test("a table may hold anything where no episode comes, and no NaN beside a whole row", async () => {
  const environment = belay.cliff();
  const run = (edit) => {
    const even = () => Array.from({ length: 12 }, () => [0.25, 0.25, 0.25, 0.25]);
    const tables = [even(), even()];
    edit(tables);
    const learner = scripted(() => belay.stochastic(tables));
    return belay.run({ environment, constraint: { alpha: 0.2 }, learner, episodes: 2 });
  };
  assert.equal((await run(([first]) => first[0].fill(NaN))).episodes, 2);
  await assert.rejects(run(([, later]) => later[4] = [NaN, 1, 0, 0]), /\[1\]\[4\]\[0\] is NaN/);
});

Deno.test("one wrapper serves twice in a stack, and in two runs at once", async () => {
  const wrapper = lcbce({ bound: returnsBound() });
  const learner = { name: "slow", create: () => ({ ...stuckOn(1).create(), decide: wait }) };
  const wait = () => Promise.resolve({ policy: arm(1) });
  const apart = [lcbce({ bound: returnsBound() }), lcbce({ bound: returnsBound() })];
  const expected = await belay.run(parts({ learner, wrappers: apart }));
  const shared = parts({ learner, wrappers: [wrapper, wrapper] });
  assert.deepEqual(await Promise.all([belay.run(shared), belay.run(shared)]), [expected, expected]);
});

Deno.test("every learner and wrapper of the catalogue is spared the copying", async () => {
  const context = { environment: parts().environment };
  for (const [kind, { create }] of [LEARNERS, WRAPPERS].flatMap(Object.entries)) {
    if (kind === "module") continue;
    const made = await create(kind === "ab-test" ? { episodes: 1 } : {}, context);
    assert.ok(isBuiltIn(made.definition ?? belay.withoutBaselineEpisodes(made)), kind);
  }
  assert.ok(!isBuiltIn(stuckOn(1)));
});

Deno.test("and so is every bound and monitor", () => {
  const bounds = Object.keys(belay).filter((name) => name.endsWith("Bound"));
  const monitors = ["perEpisode", "realised", "drawnSide", "cumulative", "stepWise"];
  for (const name of [...bounds, ...monitors]) assert.ok(isBuiltIn(belay[name]()), name);
});
