import type { PolicyLogic } from "../../streams/agent/bound.ts";
import type { Setting } from "../../streams/agent/logic.ts";
import { InputError } from "../../streams/model/errors.ts";
import type { MarkovPolicy } from "../../streams/model/policy.ts";
import { qOf, type StateView } from "../../streams/model/rule.ts";
import { demandSampled, meanIn } from "../../streams/model/sampled_policy.ts";
import { fitting, leastLeft } from "../math/linear_model.ts";
import { type SampledModel, SampledRegression } from "../math/sampled_model.ts";
import { checking } from "./in_range.ts";

type Values = (view: StateView) => number;

/** LCB-V as printed, on the stored transitions. */
export function sampledLcbV(
  { problem }: Setting,
  lambda: number,
  beta: number | undefined,
): PolicyLogic<SampledModel> {
  if (beta === undefined) {
    throw new InputError(
      "the linear bound's certified width needs a table of states, and this environment is " +
        "sampled; give beta (a number, or theory), or stay certified with lcbce or ratchet, " +
        "which need no model",
    );
  }
  const { horizon } = problem;
  const { starts, dimension } = problem.sampled!;
  const regression = new SampledRegression(problem, lambda, "the linear bound");
  const first = starts.map((state) => problem.sampled!.view(state, 0));

  /** The lower values at each step, of following `policy` for `steps` steps and then `after`. */
  function back(model: SampledModel, policy: MarkovPolicy, steps: number, after: Values): Values[] {
    demandSampled(policy, dimension);
    const values = [after];
    for (let step = steps - 1; step >= 0; step--) {
      const width = { beta: -beta!, least: leastLeft(problem, step) };
      const q = regression.fit(model, step, values[0], width);
      values.unshift((view) => meanIn(policy, step, view, (action) => qOf(q, view, action)));
    }
    return values;
  }

  const fromStart = ([values]: Values[]): number =>
    regression.scale * first.reduce((sum, view) => sum + values(view), 0) / first.length;

  return {
    ...checking(problem, fitting(regression)),
    lower: (model, policy) => fromStart(back(model, policy, horizon, () => 0)),
    suffixes(model, prefix, policy): (steps: number) => number {
      const suffix = back(model, policy, horizon, () => 0);
      return (steps) => fromStart(back(model, prefix, steps, suffix[steps]));
    },
  };
}
