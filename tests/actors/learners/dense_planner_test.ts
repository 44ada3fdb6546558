import assert from "node:assert/strict";
import * as fc from "fast-check";
import { play } from "../../../actors/environments/play.ts";
import { DensePlanner } from "../../../actors/learners/dense_planner.ts";
import { GreedyPlanner } from "../../../actors/learners/greedy.ts";
import { noteNeglect, raiseNeglected } from "../../../actors/learners/neglect.ts";
import { addVisits, noVisits, remainingRange } from "../../../actors/learners/visits.ts";
import { meanOver } from "../../../actors/math/successors.ts";
import { defineEnvironment } from "../../../mod.ts";
import { randomStream, simplexPoint } from "../../../streams/runtime/random.ts";

/** Some actions are closed. With `ends`, the last state has none, and ends the episode. */
function worldOf({ states, actions, horizon, ends, offset }, random) {
  const isEnd = (state) => ends && state === states - 1;
  return defineEnvironment({
    ...{ states, actions, horizon },
    outcomes: (state, action) =>
      isEnd(state) || action < actions - 1 && random.uniform() < 0.2
        ? []
        : simplexPoint(states, random).map((probability, next) => (
          { next, probability, reward: offset + random.uniform(), done: isEnd(next) }
        )),
  });
}

Deno.test("the dense planner chooses as the plain one does, episode after episode", () => {
  const worlds = fc.record({
    states: fc.integer({ min: 2, max: 9 }),
    actions: fc.integer({ min: 1, max: 5 }),
    horizon: fc.integer({ min: 2, max: 5 }),
    ends: fc.boolean(),
    offset: fc.constantFrom(0, -3, 1000),
    untried: fc.constantFrom(undefined, (actions) => actions.at(-1)),
    seed: fc.nat(1000),
  });
  const property = fc.property(worlds, (world) => {
    const random = randomStream(world.seed, "test")(0);
    const environment = worldOf(world, random);
    const { problem } = environment;
    const ranges = Array.from({ length: world.horizon }, (_, h) => remainingRange(problem, h));
    const rangeAt = (step) => ranges[step][1] - ranges[step][0];
    const [table, plain, c] = [noVisits(problem), new GreedyPlanner(problem), 0.3];
    const qAt = (step, later, q) => {
      table.successors.forEach((seen, pair) =>
        q[pair] = table.meanReward[pair] + (seen ? meanOver(seen, later) : 0) +
          c * rangeAt(step) * table.uncertainty[pair]
      );
      raiseNeglected(problem, table, { first: 0, c, range: rangeAt(step) }, later, q);
      return q;
    };
    let dense = new DensePlanner(problem, table);
    for (let episode = 1; episode <= 100; episode++) {
      if (episode === 50) dense = new DensePlanner(problem, table);
      const policy = dense.plan(ranges, (step) => c * rangeAt(step), c, world.untried);
      const expected = plain.plan(qAt, (step) => ranges[step], world.untried);
      assert.equal(JSON.stringify(policy), JSON.stringify(expected));
      const played = play(environment, policy, random, random);
      addVisits(table, problem, played);
      noteNeglect(table, problem, played);
      played.actions.forEach((action, step) => dense.copyPair(played.states[step], action));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
