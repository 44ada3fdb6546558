import type { Candidate, Logic } from "../agent/logic.ts";
import { builtInWrapper, type Decision, type Wrapper } from "../agent/wrapper.ts";
import { demand } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import { paperConstant, saveFirst } from "./save_first.ts";

/** Options of {@linkcode budgetExploration}. */
export interface BudgetExplorationOptions extends FloorOptions {
  /** C, such that the learner's regret stays under C·√t. By default the paper's, such as √A. */
  readonly constant?: number;
}

/**
 * Budget-Exploration (Yang et al., Alg. 1): saves `B = C²/(V0 − F + Δ0)` on the baseline, then
 * lets the learner go. Nothing checks C, so a run with it is `tuned`.
 */
export function budgetExploration(options: BudgetExplorationOptions = {}): Wrapper {
  const { constant, alpha, floor } = options;
  demand(constant === undefined || constant >= 0, "constant", constant, "0 or more");
  return builtInWrapper({
    name: "budget-exploration",
    guards: "cumulative",
    vetoOnly: true,
    bounds: [],
    tuned: "its constant C is not a proven bound on the learner's regret",
    sampled: true,
    alpha,
    floor,
    create(setting): Logic<undefined, Candidate, Decision> {
      const C = constant ?? paperConstant(setting);
      const headroom = setting.baselineValue - setting.floor + setting.baselineGap;
      return saveFirst(setting, C === 0 ? 0 : C ** 2 / Math.max(0, headroom));
    },
  });
}
