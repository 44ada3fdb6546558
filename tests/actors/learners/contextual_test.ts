import assert from "node:assert/strict";
import { bandit, linThompson, linUcb, thompson, ucb } from "../../../mod.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { completed, near } from "../../support.ts";

const { problem: plain } = bandit({ means: [0.5, 0.5] });

/** A learner's answer in a context, after pulls given as [context, arm, reward]. */
function after(learner, contexts, pulls) {
  const logic = learner.create({ problem: { ...plain, contexts }, delta: 0.05, history: [] });
  let state = logic.initial();
  for (const [context, arm, reward] of pulls) {
    state = logic.evolve(state, { type: "PolicyProposed", episode: 1, context });
    state = logic.evolve(state, completed([0, 0], [arm], [reward]));
  }
  state = structuredClone(state);
  return (context, episode = 2) =>
    logic.decide(state, episode, randomStream(1, "test")(episode), context);
}

const visitor = (...indices) => ({ features: { indices, values: indices.map(() => 1) } });
const ARMS = { armFeatures: { dimension: 2, thetaNorm: 1 } };
const AXES = { armFeatures: [[1, 0], [0, 1]] };

Deno.test("lin-ucb keeps a model for each arm on the visitor's features", () => {
  const answer = after(linUcb(), { features: 2 }, [[visitor(0), 1, 1]]);
  near(answer(visitor(0)).scores, [1, 0.5 + Math.SQRT1_2]);
  near(answer(visitor(1)).scores, [1, 1]);
});

Deno.test("a shared model carries one arm's lesson to another, and one for each arm does not", () => {
  const swapped = { armFeatures: [[0, 1], [1, 0]] };
  const scores = (model) => after(linUcb({ beta: 0, model }), ARMS, [[AXES, 0, 1]])(swapped).scores;
  near(scores("shared"), [0, 0.5]);
  near(scores("per-arm"), [0, 0]);
  assert.throws(
    () => after(linUcb({ model: "shared" }), { features: 2 }, []),
    /only the visitor has any; use model: per-arm/,
  );
});

for (const model of ["shared", "per-arm"]) {
  Deno.test(`lin-thompson draws from the posterior, with the ${model} model`, () => {
    // Λ = I + 3·(0.6, 0.8)(0.6, 0.8)ᵀ, so Λ⁻¹ = I − 0.75·(0.6, 0.8)(0.6, 0.8)ᵀ.
    const pull = [{ armFeatures: [[0.6, 0.8], [0, 0]] }, 0, 1];
    const answer = after(linThompson({ beta: 2, model }), ARMS, [pull, pull, pull]);
    const draws = Array.from({ length: 20_000 }, (_, i) => [...answer(AXES, i).scores]);
    const mean = (of) => draws.reduce((sum, draw) => sum + of(draw), 0) / draws.length;
    const shared = model === "shared";
    near([mean(([a]) => a), mean(([, b]) => b)], [0.45, shared ? 0.6 : 0], 0.05);
    near(mean(([a]) => (a - 0.45) ** 2), 4 * 0.73, 0.12);
    near(mean(([a, b]) => (a - 0.45) * b), shared ? 4 * -0.36 : 0, 0.1);
  });
}

for (const learner of [thompson, ucb]) {
  Deno.test(`${learner.name} learns each segment apart, unless told to pool them`, () => {
    const pulls = [[0, 0, 1], [0, 1, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1]]
      .flatMap(([segment, arm, reward]) => Array(200).fill([{ segment }, arm, reward]));
    const arms = (options) => {
      const answer = after(learner(options), { segments: ["a", "b"] }, pulls);
      return [0, 1].map((segment) => answer({ segment }).policy.actions[0][0]);
    };
    assert.deepEqual(arms({}), [0, 1]);
    assert.deepEqual(arms({ bySegment: false }), [0, 0]);
    assert.throws(() => after(learner({ bySegment: true }), undefined, []), /into no segments/);
  });
}
