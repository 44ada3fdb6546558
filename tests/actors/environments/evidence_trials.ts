import assert from "node:assert/strict";
import { gainPValue } from "../../../actors/environments/evidence/gain_p_value.ts";
import { underBaseline } from "../../../actors/environments/rounds.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { build, lines, near } from "../../scenarios/define/data/support.ts";

const FIRST = { kind: "arm", pick: "first" };

async function pValueOf(environment, rows, baseline: unknown = FIRST) {
  const built = await build({ environment: { file: "f", ...environment }, baseline }, {
    f: lines(...rows),
  });
  return gainPValue(underBaseline(built.environment, built.baseline), built.baseline);
}

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const successes = (random, trials, rate) =>
  times(trials, () => random.uniform() < rate).filter(Boolean).length;

Deno.test("an arm's lead is tested as two means are, against the best of the arms", async () => {
  const rows = ["arm,mean,deviation,trials", "a,10,20,800", "b,12,20,800"];
  // The score is 2 / √((400 + 4 + 400) / 800) = 1.995.
  near(await pValueOf({ kind: "arms" }, rows), 0.023, 0.0002);
  near(await pValueOf({ kind: "arms" }, [...rows, "c,3,20,800"]), 1 - 0.977 ** 2, 0.0004);
  assert.equal(await pValueOf({ kind: "arms" }, rows, { kind: "arm", arm: "b" }), 1);
});

Deno.test("a lucky arm of a few trials shows nothing, and hides no other arm's lead", async () => {
  const rows = ["arm,trials,successes", "a,4000,200", "b,1,1", "c,10,3"];
  assert.ok(await pValueOf({ kind: "arms" }, rows) > 0.05);
  assert.ok(await pValueOf({ kind: "arms" }, [...rows, "d,4000,300"]) < 0.001);
});

/** Each makes data in which one choice is better than the baseline by `lift`, if that is not 0. */
const WORLDS = {
  "thirty arms": (random, lift) =>
    pValueOf({ kind: "arms" }, [
      "arm,trials,successes",
      ...times(30, (arm) => `a${arm},400,${successes(random, 400, 0.2 + (arm === 7 ? lift : 0))}`),
    ]),
  "rare large orders": (random, lift) =>
    pValueOf({ kind: "arms" }, [
      "arm,reward",
      ...times(900, (row) => {
        const bought = random.uniform() < 0.05 + (row % 3 === 1 ? 2 * lift : 0);
        return `a${row % 3},${bought ? Math.exp(3 + random.normal()).toFixed(2) : 0}`;
      }),
    ], "logged"),
  ...Object.fromEntries(["context", "period"].map((role) => [
    `arms by ${role}`,
    (random, lift) =>
      pValueOf({ kind: "arms", columns: { [role]: "part" } }, [
        "part,arm,trials,successes",
        ...times(24, (at) => {
          const [part, arm] = [Math.floor(at / 3), at % 3];
          // What the arm gains in one part it loses in another.
          const rate = 0.1 + part / 20 + (arm === 1 ? [lift, 0, 0, 0, -lift][part] ?? 0 : 0);
          return `p${part},a${arm},400,${successes(random, 400, rate)}`;
        }),
      ]),
  ])),
  "labelled rows": (random, lift) =>
    pValueOf({ kind: "labelled" }, [
      "label,colour,size",
      ...times(400, () => {
        const [colour, size] = [Math.floor(12 * random.uniform()), random.uniform()];
        const isB = random.uniform() < 0.5 + (size > 0.5 ? 1.5 : -1.5) * lift;
        return `${isB ? "b" : "a"},c${colour},${size.toFixed(4)}`;
      }),
    ], { kind: "arm", arm: "a" }),
  "trajectories": (random, lift) =>
    pValueOf({ kind: "trajectories" }, [
      "episode,state,action,reward,next_state,done",
      ...times(300, (episode) => {
        let state = 0;
        return times(4, (step) => {
          // An action pays only through the state that it leads to.
          const [from, action] = [state, Math.floor(2 * random.uniform())];
          state = random.uniform() < 0.3 + 2 * lift * action ? 2 : Math.floor(2 * random.uniform());
          const reward = +(random.uniform() < (from === 2 ? 0.8 : 0.2));
          return `${episode},s${from},a${action},${reward},s${state},${+(step === 3)}`;
        });
      }).flat(),
    ], "logged"),
};

for (const [name, world] of Object.entries(WORLDS)) {
  Deno.test(`${name} show a gain when there is one, and seldom otherwise`, async () => {
    const shown = async (count, lift) => {
      let found = 0;
      for (let seed = 0; seed < count; seed++) {
        found += +(await world(randomStream(seed, name)(0), lift) < 0.025);
      }
      return found;
    };
    assert.ok(await shown(100, 0) <= 0.05 * 100);
    assert.equal(await shown(5, 0.2), 5);
  });
}

Deno.test("rows with no features are tested too, by their paired differences", async () => {
  const rows = [
    "a,b",
    ...times(12, () => "0,1"),
    ...times(4, () => "1,0"),
    ...times(50, () => "1,1"),
  ];
  const environment = { kind: "labelled", columns: { rewards: ["a", "b"] } };
  // The score is (12 − 4) / √16.
  near(await pValueOf(environment, rows), 0.02275, 0.0002);
});
