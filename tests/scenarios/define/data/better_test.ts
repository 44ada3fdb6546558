import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { gainPValue } from "../../../../actors/environments/evidence/gain_p_value.ts";
import { roundsOf } from "../../../../actors/environments/rounds.ts";
import { runScenario } from "../../../../scenarios/sweep/run_scenario.ts";
import { build, lines, refuses } from "./support.ts";

Deno.test("with better: lower, a guarded agent saves, and its floor is a cost 10% higher", async () => {
  const file = new URL("../../../fixtures/faults/data/cost-column/scenario.yaml", import.meta.url);
  const set = { "environment.better": "lower", "environment.resample": false };
  const [summary] = await runScenario(fileURLToPath(file), { set, jobs: 1 });
  assert.deepEqual([summary.baselineValue, summary.floor, summary.optimalValue], [-10, -11, -7]);
  // The cheap arm saves 3 in each of 2,000 episodes.
  assert.ok(summary.gain > 5000 && summary.gain < 6000, String(summary.gain));
});

Deno.test("with better: lower, only a lower rate counts as a lead in the data", async () => {
  const pValue = async (churned) => {
    const { environment, baseline } = await build({
      environment: { kind: "arms", file: "f", better: "lower" },
      baseline: { kind: "arm", arm: "a" },
    }, { f: lines("arm,trials,successes", "a,5000,500", `b,5000,${churned}`) });
    return gainPValue(environment, baseline)!;
  };
  assert.ok(await pValue(400) < 0.01);
  assert.ok(await pValue(600) > 0.4);
});

Deno.test("a range, a clip, periods and a history are all in the file's own units", async () => {
  const f = lines("day,arm,cost", "1,a,2", "1,a,50", "2,a,0", "2,a,4");
  const columns = { reward: "cost" };
  const { environment, history } = await build({
    environment: {
      kind: "arms",
      file: "f",
      columns: { ...columns, period: "day" },
      better: "lower",
      clip: 10,
      rewardRange: [0, 20],
    },
    history: { kind: "arms", file: "h", columns },
  }, { f, h: lines("arm,cost", "a,3") });
  assert.deepEqual(environment.problem.rewardRange, [-20, 0]);
  const roundAt = roundsOf(environment.rounds!, { seed: 1, episodes: 2 });
  assert.deepEqual([roundAt(1).means, roundAt(2).means], [[-6], [-2]]);
  assert.deepEqual(history().map(({ rewards }) => rewards), [[-3]]);
});

Deno.test("tables and trajectories can hold costs", async () => {
  const files = {
    t: lines("state,action,next_state,probability,cost", "s,dear,s,1,5", "s,cheap,s,1,2"),
    e: lines("episode,state,action,next_state,cost", "1,s,dear,s,5", "1,s,cheap,s,2"),
  };
  const columns = { reward: "cost" };
  const table = { kind: "table", transitions: "t", horizon: 2, columns };
  const logged = { kind: "trajectories", file: "e", columns };
  for (const environment of [table, logged]) {
    await refuses({ environment }, files, /better: lower/);
    const { best, history } = await build({
      environment: { ...environment, better: "lower", rewardRange: [0, 9] },
      history: { ...logged, accept: ["overlap"] },
    }, files);
    assert.deepEqual([best, history()[0].rewards], [-4, [-5, -2]]);
  }
});

Deno.test("a history is read the same way as labelled rows of costs", async () => {
  const { history } = await build({
    environment: { kind: "labelled", file: "f", columns: { rewards: ["a", "b"] }, better: "lower" },
    history: { kind: "arms", file: "h" },
  }, { f: lines("a,b", "3,-4", "4,1"), h: lines("arm,reward", "a,3") });
  assert.deepEqual(history().map(({ rewards }) => rewards), [[-3]]);
});
