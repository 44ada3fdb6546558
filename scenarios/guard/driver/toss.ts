import { act, coinsOf, drawSide, sideOf } from "../../../streams/agent/coins.ts";
import { type PolicyCommitted, UNNUMBERED } from "../../../streams/events/events.ts";
import type { ArmServed } from "../../../streams/events/live.ts";
import type { Standing } from "../../../streams/events/live_standing.ts";
import { expectation, overSides, type Policy } from "../../../streams/model/policy.ts";

const seq = UNNUMBERED;
const type = "ArmServed";

/** Draws the arm of a committed policy for a unit's hash, at a time. It changes nothing. */
export type Toss = (committed: PolicyCommitted, unit: string, at: number) => ArmServed;

/** The chance that a policy plays an arm that passes this test. */
export function chanceOf(policy: Policy, test: (action: number) => boolean): number {
  if (policy.kind === "deterministic") return test(policy.actions[0][0]) ? 1 : 0;
  const indicator = (_: number, action: number): number => test(action) ? 1 : 0;
  return overSides(policy, (side) => expectation(side, 0, 0, indicator));
}

/** Tosses the simulator's coins for an experiment. Make another once an arm has been retired. */
export function tossFor(standing: Standing): Toss {
  const { arms, header: { seed, spec } } = standing;
  const coinsFor = coinsOf(seed);
  const hasRetired = arms.some(({ retired }) => retired);
  return ({ episode, policy }, unit, at) => {
    const coins = coinsFor(episode);
    const side = drawSide(policy, coins);
    const action = act(sideOf(policy, side), 0, 0, coins);
    if (!arms[action]) throw new Error(`it chose arm ${action} of 0 to ${arms.length - 1}`);
    const due = at - standing.downtime + spec.reward.window;
    const probability = chanceOf(policy, (other) => other === action);
    const served: ArmServed = { seq, type, episode, at, unit, action, side, probability, due };
    // A retired arm may be the proven side that pays for the other, so neither is safe to serve.
    const diverted = hasRetired && chanceOf(policy, (other) => arms[other]?.retired) > 0;
    return diverted ? { ...served, probability: 1, diverted } : served;
  };
}
