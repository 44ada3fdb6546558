import assert from "node:assert/strict";
import { deserialize, serialize } from "node:v8";
import { bettingBound } from "../../actors/bounds/betting.ts";
import * as belay from "../../mod.ts";
import { randomStream } from "../../streams/runtime/random.ts";
import { record } from "../support.ts";

const coins = belay.bandit({ means: [0.5, 0.7, 0.2] });
const linearBandit = belay.linearBandit();
const linearMdp = belay.linearMdp({ states: 3, actions: 4 });

const COMPONENTS = [
  [belay.ucb(), coins],
  [belay.thompson(), coins],
  [belay.withoutBaselineEpisodes(belay.thompson()), coins],
  [belay.thompson({ posterior: "normal", halfLife: 20 }), coins],
  [belay.abTest({ episodes: 90 }), coins],
  [belay.linUcb(), linearBandit],
  [belay.lsviUcb(), linearMdp],
  [belay.ucbvi(), belay.cliff()],
  [belay.ucbvi(), belay.randomMdp({ states: 3, actions: 2, horizon: 3 })],
  [belay.ucbvi({ bonus: "bernstein" }), belay.riverswim()],
  [belay.returnsBound(), coins],
  [belay.returnsBound({ variance: "own" }), belay.bandit({ means: [0.5, 0.7], noise: 0.1 })],
  [bettingBound(), coins],
  [belay.armsBound(), coins],
  [belay.armTotalsBound(), coins],
  [belay.featureTotalsBound(), linearBandit],
  [belay.linearBound(), linearMdp],
  [belay.tabularBound(), belay.riverswim()],
];

COMPONENTS.forEach(([component, environment], index) =>
  Deno.test(`${component.name} goes on from a copy of its state as if unbroken (case ${index})`, async () => {
    const { problem } = environment;
    const baseline = belay.uniform(problem);
    const run = { environment, baseline, constraint: { alpha: 1 }, episodes: 120 };
    const { events } = await record({ ...run, learner: belay.ucbvi() });
    const facts = events.filter(({ type }) => /PolicyCommitted|EpisodeCompleted/.test(type));
    const create = () =>
      component.create({ ...run, problem, baselineValue: 0.1, delta: 0.05, history: [] });
    const answers = (logic, state, facts) =>
      facts.map((fact) => {
        state = logic.evolve(state, fact);
        return structuredClone(
          logic.decide?.(state, fact.episode + 1, randomStream(1, "test")(fact.episode)) ??
            logic.lower(state, baseline),
        );
      });

    const logic = create();
    assert.equal(logic.plain, true);
    const state = logic.initial();
    answers(logic, state, facts.slice(0, 120));
    const copies = [structuredClone(state), deserialize(serialize(state))];
    for (const copy of copies) assert.deepEqual(copy, state);
    const expected = answers(logic, state, facts.slice(120));
    for (const copy of copies) {
      assert.notDeepEqual(copy, state);
      assert.deepEqual(answers(create(), copy, facts.slice(120)), expected);
      assert.deepEqual(copy, state);
    }
  })
);

Deno.test("hiding the baseline's episodes does not make a learner's state plain", () => {
  const learner = { name: "opaque", create: () => ({ initial: () => new WeakMap() }) };
  assert.ok(!belay.withoutBaselineEpisodes(learner).create({}).plain);
});
