import assert from "node:assert/strict";
import { deserialize, serialize } from "node:v8";
import * as fc from "fast-check";
import * as belay from "../../../mod.ts";
import { Agent } from "../../../streams/agent/agent.ts";
import { act, coinsOf, drawSide, sideOf } from "../../../streams/agent/coins.ts";
import { AGENT_EVENTS } from "../../../streams/events/events.ts";
import { record, scripted } from "../../support.ts";
import { arm, ARMS, decide, decided, given, outcome } from "../history.ts";

const { armsBound, lcbce, ramp, ratchet, returnsBound, thompson, ucb } = belay;
const coinsFor = coinsOf(ARMS.seed);

/** Decides once, and gives the events and the outcome: arm 2 pays 1, and the baseline every other time. */
function turn(agent) {
  const events = decide(agent);
  const { episode, policy } = events.at(-1);
  const coins = coinsFor(episode);
  const side = drawSide(policy, coins);
  const pulled = act(sideOf(policy, side), 0, 0, coins);
  return { events, result: outcome(episode, pulled, [episode % 2, 0, 1, 0][pulled], side) };
}

/** Plays on with outcomes that come `delay` decisions late, and gives every event. */
function drive(agent, decisions, delay = 0, waiting = []) {
  return Array.from({ length: decisions }, () => {
    const { events, result } = turn(agent);
    waiting.push(result);
    const due = waiting.splice(0, Math.max(0, waiting.length - delay));
    for (const event of due) agent.evolve(event);
    return [...events, ...due];
  }).flat();
}

Deno.test({
  name: "an agent makes 1,000 decisions with no environment and no permission",
  permissions: "none",
  fn() {
    const wrappers = [lcbce({ bound: returnsBound() })];
    const agent = new Agent({ ...ARMS, learner: thompson(), wrappers });
    const pulls = drive(agent, 1000).filter(({ type }) => type === "EpisodeCompleted")
      .map(({ actions }) => actions[0]);
    assert.deepEqual([agent.made, agent.settled], [1000, 1000]);
    assert.deepEqual(pulls.slice(0, 3), [0, 0, 0]);
    assert.ok(pulls.slice(900).filter((pulled) => pulled === 2).length > 95);
  },
});

Deno.test("deciding returns events, and changes nothing until they are taken in", () => {
  const agent = new Agent({ ...ARMS, learner: thompson(), wrappers: [ramp()] });
  drive(agent, 50);
  const before = agent.saveAs(structuredClone);
  const events = agent.commit(agent.propose());
  assert.deepEqual(agent.commit(agent.propose()), events);
  assert.deepEqual(agent.saveAs(structuredClone), before);
});

Deno.test("given a run's outcomes, an agent alone makes the simulator's decisions", async () => {
  const environment = belay.bandit({ means: [0.5, 0.1, 0.9, 0.2] });
  const parts = { learner: thompson(), wrappers: [ramp(), lcbce({ bound: returnsBound() })] };
  const { baseline, constraint } = ARMS;
  const { events, of } = await record({
    environment,
    baseline,
    constraint,
    ...parts,
    episodes: 300,
  });
  const agent = new Agent({ ...ARMS, ...parts });
  const own = of("EpisodeCompleted").flatMap((result) => {
    const made = decide(agent);
    agent.evolve(result);
    return [...made, result];
  });
  const unnumbered = (list) => list.map((event) => ({ ...event, seq: -1 }));
  assert.deepEqual(
    unnumbered(own),
    unnumbered(events.filter(({ type }) => AGENT_EVENTS.includes(type))),
  );
});

const WRAPPERS = {
  "lcbce": () => lcbce({ bound: returnsBound(), estimateBaseline: returnsBound() }),
  "lcbce, model": () => lcbce({ bound: armsBound() }),
  "conservative-ucb": () => lcbce({ bound: belay.armTotalsBound() }),
  "clucb2": () => belay.clucb2({ past: returnsBound(), bound: armsBound() }),
  "gen-cb": belay.genCb,
  "eps-mix": () => belay.epsMix({ bound: armsBound() }),
  "step-mix": () => belay.stepMix({ bound: belay.tabularBound() }),
  "step-no-mix": () => belay.stepNoMix({ bound: armsBound() }),
  "budget-first": () => belay.budgetFirst({ regret: 5 }),
  ramp,
  "ratchet": () => ratchet({ bound: armsBound() }),
};

for (const [name, wrapper] of Object.entries(WRAPPERS)) {
  Deno.test(`an agent with ${name} goes on from its saved state as if it had never stopped`, () => {
    for (const delay of name === "budget-first" ? [0] : [0, 7]) {
      const options = { ...ARMS, learner: ucb(), wrappers: [wrapper()], late: delay > 0 };
      const [first, second, waiting] = [new Agent(options), new Agent(options), []];
      drive(first, 150, delay, waiting);
      second.adopt(deserialize(serialize(first.saveAs(structuredClone))), {
        added: false,
        retired: false,
      });
      const resumed = drive(second, 150, delay, [...waiting]);
      assert.deepEqual(resumed, drive(first, 150, delay, waiting));
    }
  });
}

Deno.test("a component that does not declare plain state is rebuilt from its events", () => {
  const hoarder = {
    name: "hoarder",
    of: "total",
    create() {
      let total = 0;
      return {
        initial: () => null,
        evolve: belay.onTrajectory((_, trajectory) => total += belay.returnOf(trajectory)),
        lower: () => total - 5,
      };
    },
  };
  const options = { ...ARMS, learner: ucb(), wrappers: [lcbce({ bound: hoarder })] };
  const [first, second] = [new Agent(options), new Agent(options)];
  const events = drive(first, 100);
  assert.equal(first.saveAs(structuredClone), undefined);
  for (const event of events) second.evolve(event);
  assert.deepEqual(drive(second, 100), drive(first, 100));
});

Deno.test("a component that reads what is not known is refused, and one that does not is not", () => {
  const blind = { ...ARMS, baselineValue: undefined, learner: thompson() };
  const built = (wrapper, more) => () => new Agent({ ...blind, wrappers: [wrapper], ...more });
  assert.throws(built(lcbce({ bound: returnsBound() })), /lcbce needs the baseline's value/);
  assert.throws(
    built(ratchet({ baselineValue: "unknown" })),
    /ratchet needs the floor as a number/,
  );
  assert.throws(built(belay.budgetFirst(), { baselineValue: 0.5 }), /needs the length of the run/);
  assert.throws(built(belay.budgetExploration(), { baselineValue: 0.5 }), /best policy's value/);
  for (const wrapper of [ramp(), WRAPPERS.lcbce()]) {
    assert.equal(drive(built(wrapper)(), 9).at(-1).episode, 9);
  }
});

/** A learner that proposes arm `episode % 4`, and lists what it is told. */
function listening(heard) {
  const { create } = scripted((episode) => arm(episode % 4));
  const evolve = (_, event) => void heard.push(event);
  return { name: "listener", create: () => ({ ...create(), evolve }) };
}

Deno.test("however outcomes are ordered, components get whole decisions, in order", () => {
  const episodes = Array.from({ length: 12 }, (_, index) => index + 1);
  const resultOf = (episode) => outcome(episode, episode % 4, episode / 100);
  const orders = fc.shuffledSubarray(episodes, { minLength: episodes.length });
  fc.assert(
    fc.property(orders, (order) => {
      const heard = [];
      const agent = new Agent({ ...ARMS, learner: listening(heard), late: true });
      const made = episodes.map(() => decide(agent));
      order.forEach((episode, index) => {
        agent.evolve(resultOf(episode));
        const final = order.slice(0, index + 1);
        const settled = episodes.filter((e) =>
          episodes.slice(0, e).every((d) => final.includes(d))
        );
        assert.deepEqual(heard, settled.flatMap((e) => [...made[e - 1], resultOf(e)]));
      });
    }),
    { seed: 1, numRuns: 50 },
  );
});

Deno.test("an outcome that is repeated, or that no decision awaits, is an error", () => {
  const { agent } = given({ late: true }, decided(1, 0), decided(2, 0), decided(3, 0));
  for (const episode of [1, 3]) agent.evolve(outcome(episode, 0, 1));
  for (const episode of [1, 3, 4]) {
    assert.throws(() => agent.evolve(outcome(episode, 0, 1)), /is not waiting for an outcome/);
  }
  assert.equal(agent.settled, 1);
});

Deno.test("where feedback is late, a wrapper that does not reserve is refused", () => {
  assert.throws(
    () => given({ wrappers: [belay.budgetFirst({ regret: 1 })], late: true }),
    /budget-first cannot be used where feedback is late/,
  );
  assert.throws(() => given({}, decided(1, 0)).when(arm(0)), /episode 1 has no outcome/);
});

Deno.test("a spoiled outcome is hidden from the learner, and is the worst to a bound", () => {
  const heard = [];
  const wrappers = [belay.genCb()];
  const spoiled = { ...outcome(1, 1, 1), spoiled: true };
  const { agent } = given(
    {
      learner: { name: "plain", create: () => ({ ...listening(heard).create(), plain: true }) },
      wrappers,
      late: true,
    },
    decided(1, 1),
    spoiled,
  );
  assert.deepEqual([heard, agent.saveAs(structuredClone).states[1].account], [[], { past: 0 }]);
});
