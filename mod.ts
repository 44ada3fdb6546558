/**
 * Conservative exploration: let a learner explore while its value stays above a floor set by a
 * baseline policy.
 *
 * @module
 */

export { live, run, type RunControls } from "./scenarios/run.ts";
export type { ConstraintOptions, RunOptions } from "./scenarios/prepare.ts";
export type { OfflineBaseline } from "./scenarios/offline.ts";
export { InputError } from "./streams/errors.ts";
export type { Summary } from "./streams/summary.ts";

export { bandit } from "./actors/environments/bandit.ts";
export { boltzmann } from "./actors/environments/boltzmann.ts";
export { cliff } from "./actors/environments/cliff.ts";
export { defineEnvironment } from "./actors/environments/define.ts";
export { optimalValue, policyValue } from "./actors/environments/evaluate.ts";
export { inventory } from "./actors/environments/inventory.ts";
export { linearBandit } from "./actors/environments/linear_bandit.ts";
export { linearMdp } from "./actors/environments/linear_mdp.ts";
export { randomMdp } from "./actors/environments/random_mdp.ts";
export { riverswim } from "./actors/environments/riverswim.ts";
export { deterministic, stochastic, uniform } from "./streams/policy.ts";

export { linUcb } from "./actors/learners/lin_ucb.ts";
export { lsviUcb } from "./actors/learners/lsvi_ucb.ts";
export { thompson } from "./actors/learners/thompson.ts";
export { ucb } from "./actors/learners/ucb.ts";
export { ucbvi } from "./actors/learners/ucbvi.ts";
export { withoutBaselineEpisodes } from "./actors/learners/without_baseline.ts";

export { defineWrapper } from "./streams/wrapper.ts";
export { budgetExploration } from "./streams/wrappers/budget_exploration.ts";
export { budgetFirst } from "./streams/wrappers/budget_first.ts";
export { clucb2 } from "./streams/wrappers/clucb2.ts";
export { epsMix } from "./streams/wrappers/eps_mix.ts";
export { genCb } from "./streams/wrappers/gen_cb.ts";
export { lcbce } from "./streams/wrappers/lcbce.ts";
export { stepMix } from "./streams/wrappers/step_mix.ts";
export { stepNoMix } from "./streams/wrappers/step_no_mix.ts";

export { armsBound, armTotalsBound } from "./actors/bounds/arms.ts";
export { featureTotalsBound } from "./actors/bounds/feature_totals.ts";
export { linearBound } from "./actors/bounds/linear.ts";
export { returnsBound } from "./actors/bounds/returns.ts";
export { tabularBound } from "./actors/bounds/tabular.ts";

export { allOf, anyOf, tolerate } from "./actors/monitors/combinators.ts";
export { drawnSide, perEpisode, realised } from "./actors/monitors/each.ts";
export { cumulative, realisedCumulative, slidingWindow } from "./actors/monitors/total.ts";
export { watch } from "./streams/monitor.ts";

export { budgetOf, regretRates } from "./streams/theory.ts";
