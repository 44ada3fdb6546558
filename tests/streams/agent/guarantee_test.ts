import assert from "node:assert/strict";
import { promiseOf } from "../../../actors/experiment/guarantee.ts";
import { armsBound, defineWrapper, lcbce, ramp, returnsBound, ucb } from "../../../mod.ts";
import { Agent } from "../../../streams/agent/agent.ts";
import { ARMS } from "../history.ts";

Deno.test("with contexts, live traffic voids the proofs that a simulator would", () => {
  const spec = { ...ARMS, reward: { range: [0, 1], default: 0 }, learner: { kind: "ucb" } };
  const promised = (wrapper, contexts) => {
    const problem = { ...ARMS.problem, contexts };
    const agent = new Agent({ ...ARMS, problem, learner: ucb(), wrappers: [wrapper] });
    return promiseOf(spec, agent.wrappers);
  };
  const blind = defineWrapper({ ...ramp().definition, name: "mine", bounds: [armsBound()] });
  const segments = { segments: ["new", "returning"] };
  assert.equal(promised(ramp(), segments).guarantee, "certified");
  for (
    const [wrapper, reason] of [
      [blind, /^mine's arms bound assumes that an arm is worth the same in every context/],
      [lcbce({ bound: returnsBound() }), /^lcbce must be told .* live traffic has none/],
    ]
  ) {
    assert.equal(promised(wrapper, undefined).guarantee, "certified");
    const { guarantee, reasons } = promised(wrapper, segments);
    assert.equal(guarantee, "none");
    assert.match(reasons[0], reason);
  }
});
