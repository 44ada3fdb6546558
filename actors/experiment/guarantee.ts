import { contextDoubt, type Doubt, labelGuarantee, voided } from "../../streams/agent/guarantee.ts";
import type { SetUpWrapper } from "../../streams/agent/set_up.ts";
import { knows } from "../../streams/agent/setting.ts";
import type { Assumption, ExperimentSpec, Promised } from "../../streams/events/live.ts";
import { InputError } from "../../streams/model/errors.ts";
import { floorOf, isBelow } from "../../streams/model/floor.ts";

/** The least `baselineAtMost` that says more than the reward's range does. */
export function baselineLimit(
  { reward }: ExperimentSpec,
  wrappers: readonly SetUpWrapper[],
): number | undefined {
  const limit = Math.min(
    ...wrappers.map(({ definition }) => definition.baselineAtMost ?? Infinity),
  );
  return limit < reward.range[1] ? limit : undefined;
}

/** The highest floor that the baseline is trusted to keep, where its value is not given. */
export function trustedFloor(
  { baselineValue }: ExperimentSpec,
  wrappers: readonly SetUpWrapper[],
): number | undefined {
  const floors = wrappers.flatMap(({ definition, setting }) =>
    definition.guards && knows(setting, "floor") ? [setting.floor] : []
  );
  return baselineValue === undefined && floors.length > 0 ? Math.max(...floors) : undefined;
}

/** Whether a proof bounds each policy by itself, and not only the total of all that was played. */
export function boundsPolicies(wrappers: readonly SetUpWrapper[]): boolean {
  return wrappers.some(({ definition }) => definition.guards === "per-episode") ||
    boundByArms(wrappers) !== undefined;
}

/** A bound that may split δ among the arms. Those on returns alone do not. */
export function boundByArms(wrappers: readonly SetUpWrapper[]): string | undefined {
  return wrappers.flatMap(({ definition }) => definition.bounds).map(({ name }) => name)
    .find((name) => name !== "returns" && name !== "betting");
}

function keepsFloor({ setting }: SetUpWrapper, spec: ExperimentSpec): boolean {
  const { alpha } = spec.constraint;
  if (alpha !== undefined && setting.givenAlpha !== undefined) return setting.givenAlpha <= alpha;
  const floor = floorOf(spec.constraint, spec.baselineValue);
  return floor !== undefined && knows(setting, "floor") && setting.floor >= floor;
}

/** Refuses assumptions that the file itself contradicts, since they would certify nothing. */
export function demandPossible(spec: ExperimentSpec, wrappers: readonly SetUpWrapper[]): void {
  const { baselineValue, reward: { range: [least, most] } } = spec;
  const atMost = baselineLimit(spec, wrappers) ?? most;
  const floor = trustedFloor(spec, wrappers);
  const [what, atLeast] = baselineValue !== undefined
    ? ["baselineValue", baselineValue]
    : floor !== undefined && floor > least
    ? ["the floor", floor]
    : ["the least reward", least];
  if (!isBelow(atMost, atLeast)) return;
  throw new InputError(
    `${atMost < most ? "baselineAtMost" : "the greatest reward"}, ${atMost}, is under ${what}, ` +
      `${atLeast}; the baseline's mean reward must lie between them, so correct one`,
  );
}

/** Labels an experiment. Nobody knows the true model, so what its proofs need is listed. */
export function promiseOf(spec: ExperimentSpec, wrappers: readonly SetUpWrapper[]): Promised {
  const guarding = wrappers.filter(({ definition }) => definition.guards);
  const { default: silence, range: [least] } = spec.reward;
  const { byWrapper: _, ...label } = labelGuarantee(wrappers, {
    whyUnguarded: "no wrapper guards the experiment's floor",
    keepsFloor: (wrapper) => keepsFloor(wrapper, spec),
    boundDoubts: ({ assumes }, subject) =>
      assumes ? [voided(`${subject} assumes a linear model, which nothing here checks`)] : [],
    *wrapperDoubts(wrapper): Generator<Doubt> {
      const unsteady = wrapper.setting.problem.contexts &&
        contextDoubt(wrapper, "live traffic has none");
      if (unsteady) yield unsteady;
      // A named metric whose floor cannot be certified is refused.
      if (silence === least || spec.metrics) return;
      yield voided(
        `a unit with no report earns ${silence}, so an outage would bank savings that were never ` +
          `earned; leave reward.default out, and report every reward above the least, ${least}`,
      );
    },
  });
  return { ...label, assumptions: [...assumptionsOf(spec, guarding)] };
}

function* assumptionsOf(
  spec: ExperimentSpec,
  guarding: readonly SetUpWrapper[],
): Generator<Assumption> {
  yield {
    name: "recorded-reward",
    statement: "Reports go missing alike on every arm, since the floor and the gain are about " +
      "the rewards that are reported.",
    tested: false,
  };
  const apart = "One unit's arm does not change another's reward.";
  yield { name: "no-interference", statement: apart, tested: false };
  yield {
    name: "fallbacks-alike",
    statement: "Whether a unit falls back, or asks during a pause, does not depend on its arm. " +
      "The comparisons of the arms leave those units out.",
    tested: false,
  };
  const atMost = baselineLimit(spec, guarding);
  if (atMost !== undefined) {
    const bySegment = guarding.some(({ definition }) => definition.bySegment);
    const over = bySegment ? "in each segment" : "over all units";
    const kept = bySegment ? "each segment's average" : "that average, not for each kind of unit";
    const statement = `The baseline's mean reward, ${over}, is never above ${atMost} ` +
      `(baselineAtMost). The floor is kept on ${kept}.`;
    yield { name: "baselineAtMost", statement, tested: true };
  }
  yield* floorAssumptions(spec);
  if (spec.baselineValue !== undefined) {
    const statement = `The baseline's mean reward is ${spec.baselineValue} (baselineValue).`;
    yield { name: "baselineValue", statement, tested: true };
  }
  const steady = guarding.some(({ definition }) => !definition.followsBaseline);
  if (steady) {
    const statement = "The world is steady: no arm's mean reward changes over time.";
    yield { name: "steady-world", statement, tested: true };
  }
  const floor = trustedFloor(spec, guarding);
  if (floor !== undefined) {
    const statement = `The baseline's mean reward is at or above the floor, ${floor}.`;
    yield { name: "baseline-above-floor", statement, tested: true };
  }
  // A winner, or a proof with one value for the baseline, fails if a caller picks each arm's units.
  if (spec.learner.kind === "caller") {
    const statement = boundsPolicies(guarding)
      ? "A candidate's name always means one policy, and the candidate does not depend on the unit."
      : "The candidate does not depend on the unit.";
    yield { name: "stable-candidates", statement, tested: false };
  }
}

function* floorAssumptions({ metrics = {} }: ExperimentSpec): Generator<Assumption> {
  for (
    const [name, { floor, better, range, perArm, default: silence }] of Object.entries(metrics)
  ) {
    if (!floor || perArm) continue;
    const [key, whose] = better === "lower"
      ? ["armsAtMost", "Whatever the learner proposes, for any kind of unit, its"] as const
      : ["baselineAtMost", "The baseline's"] as const;
    if ((floor[key] ?? Infinity) < range[1]) {
      const statement = `${whose} mean ${name} is never above ${floor[key]} (${key}).`;
      yield { name: `${key}:${name}`, statement, tested: true };
    }
    if (better === "lower" && silence === 0) {
      const statement = `A crash is reported: a unit with no report of ${name} truly had none.`;
      yield { name: `crash-reported:${name}`, statement, tested: false };
    }
  }
}
