import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { bandit, defineWrapper, ramp, run } from "../../../mod.ts";
import { bet, noBets } from "../../../streams/model/betting.ts";
import { near, stuckOn } from "../../support.ts";
import { arm, armsProblem, given, outcome } from "../history.ts";

const FOLDER = new URL("../../fixtures/ramp/", import.meta.url);
const close = (actual, expected) => near(actual, expected, 1e-9 * Math.max(1, Math.abs(expected)));
const ledgerOf = (agent) => agent.saveAs(structuredClone).states[1][0];
const files = readdirSync(FOLDER).filter((name) => name.endsWith(".json"));

Deno.test("there are vectors for ramp", () => assert.ok(files.includes("ramp-1.json")));

for (const name of files) {
  const { betting, ramp: cases = [] } = JSON.parse(readFileSync(new URL(name, FOLDER), "utf8"));

  if (betting) {
    Deno.test(`the betting bound matches ${name}`, () => {
      const { least, scale, delta, samples, lowerAfter } = betting;
      const bets = noBets(scale, delta);
      const lows = samples.map((sample, index) => {
        bet(bets, sample, least);
        return Math.max((index + 1) * least, bets.lower);
      });
      for (const [count, low] of Object.entries(lowerAfter)) close(lows[count - 1], low);
    });
  }

  cases.forEach(
    ({ alpha, delta, allowance, range, baselineAtMost, holdout, decisions, gain }, n) => {
      Deno.test(`ramp matches case ${n + 1} of ${name}`, () => {
        const { agent, when } = given({
          problem: armsProblem(2, range),
          constraint: { alpha, delta, allowance },
          baselineValue: undefined,
          wrappers: [ramp({ baselineAtMost, holdout })],
          late: true,
        });
        function settle(count) {
          while (agent.settled < count) {
            const { side, reward } = decisions[agent.settled];
            const drawn = { same: null, baseline: "fallback", candidate: "explore" }[side];
            agent.evolve(outcome(agent.settled + 1, side === "candidate" ? 1 : 0, reward, drawn));
          }
        }
        for (const { settled, share, past, side } of decisions) {
          settle(settled);
          const [{ compared }] = when(arm(side === "same" ? 0 : 1));
          close(compared.share, share);
          close(compared.past, past);
        }
        settle(gain.settled);
        const ledger = ledgerOf(agent);
        const measured = {
          estimate: ledger.gain.sum,
          low: ledger.gain.lower,
          high: -ledger.loss.lower,
        };
        for (const key of ["estimate", "low", "high"]) close(measured[key], gain[key]);
      });
    },
  );
}

Deno.test("with nothing saved, ramp gives the candidate the share α", () => {
  const [chosen, committed] = given({ wrappers: [ramp()] }).when(arm(1));
  assert.deepEqual([chosen.choice, chosen.weight, chosen.compared.share], [
    "episode-mixture",
    0.25,
    0.75,
  ]);
  assert.deepEqual(committed.policy, {
    kind: "episode-mixture",
    weight: 0.25,
    explore: arm(1),
    fallback: arm(0),
  });
});

Deno.test("pending decisions spend an allowance once", () => {
  const { when } = given({
    constraint: { alpha: 0.25, allowance: 20 },
    wrappers: [ramp({ baselineAtMost: 0.5 })],
    late: true,
  });
  const shares = Array.from({ length: 500 }, () => when(arm(1))[0].compared.share);
  // 20 = 20·R halves the share; 107 such decisions could lose 107 · 0.375 · 0.5, just over 20.
  assert.deepEqual([shares[0], shares[105], shares[107]], [0.375, 0.375, 0.75]);
  near(shares.reduce((lost, share) => lost + (0.75 - share) * 0.5, 0), 20);
});

Deno.test("a decision that a later wrapper vetoed counts as the baseline's own", () => {
  const never = defineWrapper({
    name: "never",
    guards: null,
    vetoOnly: true,
    bounds: [],
    create: ({ baseline }) => ({
      plain: true,
      initial: () => null,
      evolve: () => null,
      decide: () => ({ policy: baseline, compared: { have: 0, need: 1 } }),
    }),
  });
  const { agent, when } = given({ wrappers: [ramp(), never] });
  when(arm(1));
  agent.evolve(outcome(1, 0, 1));
  const { slack, gain, baselineCount } = ledgerOf(agent);
  assert.deepEqual([slack.sum, gain.sum, baselineCount], [0.25, 0, 1]);
});

const stuck = {
  environment: bandit({ means: [0.5, 0] }),
  baseline: arm(0),
  constraint: { alpha: 0.1 },
  learner: stuckOn(1),
  episodes: 2000,
};

Deno.test("a baselineAtMost that is too low voids the label, and the returns refute it", async () => {
  const { guarantee, reasons } = await run({ ...stuck, wrappers: [ramp({ baselineAtMost: 0.2 })] });
  assert.equal(guarantee, "none");
  assert.deepEqual(reasons, ["ramp's baselineAtMost is 0.2, and the baseline's value reaches 0.5"]);

  const limitAfter = (baselineAtMost) => {
    const { agent, when } = given({ wrappers: [ramp({ baselineAtMost })] });
    for (let episode = 1; episode <= 300; episode++) {
      when(arm(0));
      agent.evolve(outcome(episode, 0, episode % 2));
    }
    return when(arm(1))[0].compared.baselineAtMost;
  };
  assert.deepEqual([limitAfter(0.2), limitAfter(0.5)], [1, 0.5]);
});

Deno.test("ramp refuses what its proof does not cover", async () => {
  const refused = (changes, message) =>
    assert.rejects(run({ ...stuck, wrappers: [ramp()], ...changes }), message);
  await refused({ constraint: { floor: 0.4 } }, /needs the floor as alpha/);
  await refused({ environment: bandit({ means: [0.5, 0], noise: 0.1 }) }, /Gaussian noise/);
  await refused({ environment: bandit({ means: [0.5, -1], noise: 0 }) }, /run from -1 to 1/);
  assert.throws(() => ramp({ holdout: 0 }), /holdout is 0/);
  assert.throws(() => ramp({ baselineAtMost: 0 }), /baselineAtMost is 0/);
});
