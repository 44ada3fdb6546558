import type { Decision } from "../agent/wrapper.ts";
import type { Comparison } from "../events/events.ts";
import type { Policy } from "../model/policy.ts";
import { handover, type Situation } from "./per_episode.ts";

/** The least number of baseline steps that makes the proposal safe, and the bounds around it. */
export interface Safest {
  /** The paper's h_n, from 1 to H. */
  readonly steps: number;
  /** The bound with that many baseline steps, which reaches the floor. */
  readonly safe: number;
  /** The bound with one step fewer, which does not. */
  readonly unsafe: number;
}

/**
 * The search that StepMix and StepNoMix share. It passes a safe proposal, and falls back when even
 * the baseline's bound is under the floor; in between, `choose` names the policy and its bound.
 */
export function searchHandover(
  situation: Situation,
  choose: (found: Safest) => { policy: Policy; lcb: number },
): Decision {
  const { setting, bound: { logic, state }, proposal, announce } = situation;
  const { baseline, floor, problem: { horizon } } = setting;
  const lowAfter = logic.suffixes?.(state, baseline, proposal) ??
    ((steps) =>
      logic.lower(state, steps === 0 ? proposal : handover(baseline, proposal, steps, 1)));
  const have = lowAfter(0);
  const bounds = [announce("candidate", have)];
  let steps = 0;
  let safe = have;
  let unsafe = have;
  while (safe < floor && ++steps <= horizon) {
    unsafe = safe;
    safe = steps < horizon ? lowAfter(steps) : situation.baselineLow();
    if (steps === horizon) bounds.push(announce("baseline", safe));
  }
  const compared: Comparison = { have, need: floor, baselineSteps: steps, safe, unsafe };
  if (steps === 0) return { policy: proposal, compared, bounds };
  if (steps > horizon) return { policy: baseline, compared, bounds };
  const { policy, lcb } = choose({ steps, safe, unsafe });
  if (policy !== baseline) bounds.push(announce("chosen", lcb));
  return { policy, compared, bounds };
}
