import { scoreAt } from "../../../actors/math/estimates.ts";
import { factorFor, goalNameOf, waitOf } from "./metrics.ts";
import type { Question } from "./planned.ts";
import { DAY_MS } from "./question.ts";
import { momentsOf, timesMean } from "./rewards.ts";

/** The chance that a fixed test finds the lift. */
export const POWER = 0.8;

/** An even split with no floor, which is read once, at its end. */
export interface FixedTest {
  /** Its sample size for each arm. */
  readonly perArm: number;
  readonly visitors: number;
  /** Until the last of those visitors' windows has closed. */
  readonly days: number;
}

/** The sample size of two-sided z-tests against the baseline, which share δ (Bonferroni). */
export function fixedTestOf({ experiment, rewards, lift, perDay }: Question): FixedTest {
  const { arms, reward: { range }, constraint: { delta } } = experiment;
  const [usual, better] = [rewards, timesMean(rewards, factorFor(experiment, lift), range[1])].map(
    momentsOf,
  );
  const score = scoreAt(delta / 2 / (arms!.length - 1)) + scoreAt(1 - POWER);
  const variance = usual.variance + better.variance;
  const graded = experiment.metrics?.[goalNameOf(experiment)].graded ?? 1;
  const perArm = Math.max(1, Math.ceil(variance * (score / (lift * usual.mean)) ** 2 / graded));
  const visitors = perArm * arms!.length;
  return { perArm, visitors, days: visitors / perDay + waitOf(experiment) / DAY_MS };
}
