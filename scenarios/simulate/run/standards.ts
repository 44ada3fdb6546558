import type { Environment } from "../../../actors/environments/environment.ts";
import { optimalValue } from "../../../actors/environments/evaluate.ts";
import { usualStandards } from "../../../actors/environments/rounds.ts";
import { referenceValue, type RunHeader } from "../../../streams/events/header.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { type ConstraintOptions, floorOf, roundingOf } from "../../../streams/model/floor.ts";
import { settleBaseline, type SettledBaseline } from "./offline.ts";
import type { RunOptions } from "./options.ts";
import { estimateBaseline } from "./sampled.ts";

/** What a run is judged against. It is worked out from the true model. */
export type Standards = Pick<
  RunHeader,
  | "baselineValue"
  | "behaviourValue"
  | "optimalValue"
  | "floor"
  | "allowance"
  | "varies"
  | "alpha"
  | "segments"
  | "rounding"
  | "costLimit"
  | "estimated"
>;

/** Values the baseline and the optimum, as they usually are if they vary, and sets the floor. */
export function standardsOf(
  { environment, episodes, baseline: given = environment.baseline }: RunOptions,
  constraint: ConstraintOptions & { readonly delta: number },
  seed: number,
): { baseline: SettledBaseline; standards: Standards } {
  const { alpha, allowance, delta } = constraint;
  const { rounds, simulator, problem: { contexts, cost, returnRange } } = environment;
  if (!given) {
    throw new InputError("this environment has no baseline of its own; give one, such as uniform");
  }
  if (rounds && given.kind === "pevi") {
    throw new InputError("a baseline is learned offline only where the arms do not vary; name one");
  }
  const usual = (simulator ? estimateBaseline : settleBaseline)(environment, given, seed, delta);
  const first = rounds && usualStandards(rounds, { seed, episodes }, usual.policy);
  const baseline = first
    ? { ...usual, value: first.baselineValue, credit: first.baselineValue }
    : usual;
  const { value: baselineValue, behaviourValue = null, estimated } = baseline;
  const values = { baselineValue, behaviourValue, ...estimated && { estimated } };
  const floor = floorOf(constraint, referenceValue(values))!;
  const rounding = cancellationIn(environment);
  return {
    baseline,
    standards: {
      ...values,
      optimalValue: simulator
        ? simulator.optimalValue ?? returnRange[1]
        : first?.optimalValue ?? optimalValue(environment),
      floor,
      ...allowance ? { allowance } : {},
      ...rounds && { varies: rounds.varies },
      ...rounds && alpha !== undefined && { alpha },
      ...contexts?.segments && { segments: contexts.segments },
      ...cost && { costLimit: cost.limit },
      ...rounding > roundingOf(floor, baseline.value) && { rounding },
    },
  };
}

/** Some fifty times the rounding of one sum, as a share of the size of its terms. */
const CANCELLATION = 1e-14;

/**
 * How far rounding can move a value that is the small difference of large gains and losses. It goes
 * by the rewards that are paid, since a wide declared range must not hide a violation.
 */
function cancellationIn({ dynamics, problem: { horizon } }: Environment): number {
  let [gains, losses] = [0, 0];
  for (const { offsets, probability, reward } of dynamics) {
    for (let pair = 0; pair + 1 < offsets.length; pair++) {
      let [gain, loss] = [0, 0];
      for (let i = offsets[pair]; i < offsets[pair + 1]; i++) {
        if (reward[i] > 0) gain += probability[i] * reward[i];
        else loss -= probability[i] * reward[i];
      }
      [gains, losses] = [Math.max(gains, gain), Math.max(losses, loss)];
    }
  }
  return CANCELLATION * horizon * Math.min(gains, losses);
}
