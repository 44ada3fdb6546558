import { builtInWrapper, type Wrapper } from "../agent/wrapper.ts";
import { demand } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import { paperConstant, saveFirst } from "./save_first.ts";

/** Options of {@linkcode budgetFirst}. */
export interface BudgetFirstOptions extends FloorOptions {
  /** R, the learner's regret over the whole run. By default C·√episodes, with Yang et al.'s C. */
  readonly regret?: number;
}

/**
 * After BudgetFirst (Wu et al. 2016): saves the learner's whole regret on the baseline, then lets
 * it go. Nothing checks R, so a run with it is `tuned`.
 */
export function budgetFirst({ regret, alpha, floor }: BudgetFirstOptions = {}): Wrapper {
  demand(regret === undefined || regret >= 0, "regret", regret, "0 or more");
  return builtInWrapper({
    name: "budget-first",
    guards: "cumulative",
    vetoOnly: true,
    bounds: [],
    tuned: "its budget R is not a proven bound on the learner's regret",
    alpha,
    floor,
    create: (setting) =>
      saveFirst(setting, regret ?? paperConstant(setting) * Math.sqrt(setting.episodes)),
  });
}
