import type { Environment } from "../../../actors/environments/environment.ts";
import { costLinearityFault, linearityFault } from "../../../actors/environments/linearity.ts";
import { conditionPerSample } from "../../../actors/math/linear_model.ts";
import { type Bound, takesHistory } from "../../../streams/agent/bound.ts";
import { type Doubt, labelGuarantee, voided } from "../../../streams/agent/guarantee.ts";
import type { Learner } from "../../../streams/agent/logic.ts";
import type { SetUpWrapper } from "../../../streams/agent/set_up.ts";
import { needed } from "../../../streams/agent/setting.ts";
import type { RunHeader, WrapperInfo } from "../../../streams/events/header.ts";
import type { Aims } from "../../../streams/model/aims.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import { round } from "../../support/text/numbers.ts";
import { limitFaults, type Measured } from "./metrics.ts";
import { type World, worldDoubts } from "./world_doubts.ts";

/** The parts of a run that its guarantee depends on. */
export interface Evidence extends World {
  readonly hasHistory: boolean;
  readonly aims?: Aims;
  readonly measured?: Measured;
  readonly wrappers: readonly SetUpWrapper[];
}

export type Verdict = Pick<RunHeader, "guarantee" | "guards" | "reasons" | "wrappers">;

/**
 * Labels a run, with the true model in hand. It is `certified` only if every assumption of every
 * proof that it leans on has been checked here. The learner plays no part.
 */
export function judgeGuarantee(evidence: Evidence): Verdict {
  const { environment, episodes, hasHistory, measured, standards: { floor } } = evidence;
  const floorKept = ({ setting }: SetUpWrapper): number =>
    measured ? floor : needed(setting, "floor");
  const whyUnguarded =
    evidence.wrappers.map(({ definition, setting }) =>
      definition.guards && !measured
        ? `${setting.name} guards the floor ${round(needed(setting, "floor"))}, under the run's ` +
          round(floor)
        : `${setting.name} guards neither constraint on exact values`
    ).join("; ") || "no wrapper guards the learner";
  const { byWrapper, ...label } = labelGuarantee(evidence.wrappers, {
    whyUnguarded,
    keepsFloor: (wrapper) => floorKept(wrapper) >= floor,
    wrapperDoubts: (wrapper) => [
      ...finishDoubts(floorKept(wrapper), evidence),
      ...baselineDoubts(floorKept(wrapper), evidence),
      ...measured
        ? Array.from(limitFaults(measured, evidence), voided)
        : worldDoubts(wrapper, evidence),
    ],
    *boundDoubts(bound, subject): Generator<Doubt> {
      yield* linearityDoubts(bound, subject, environment, episodes);
      if (!hasHistory || !takesHistory(bound)) return;
      yield voided(`${subject} is fed history that this environment did not generate`);
    },
  });
  const wrappers = evidence.wrappers.map(({ definition, setting }, index): WrapperInfo => ({
    name: setting.name,
    guards: definition.guards ?? null,
    floor: floorKept({ definition, setting }),
    delta: setting.delta,
    ...byWrapper[index],
    bounds: definition.bounds.map(({ name }) => name),
    ...definition.bySegment && { bySegment: true },
  }));
  return { ...label, wrappers };
}

/** Labels the run of a learner that keeps each step's cost within the limit, and guards no floor. */
export function judgeCostLimit(
  { name, keepsCostLimit }: Learner,
  { environment, episodes }: World,
): Verdict {
  const subject = `${name}'s bound on the cost`;
  const fault = costLinearityFault(environment);
  const reasons = fault
    ? [`${subject} assumes a linear model, but ${fault}`]
    : [...roundingDoubts(keepsCostLimit!.lambda, subject, environment, episodes)]
      .map(({ reason }) => reason);
  return reasons.length > 0
    ? { guarantee: "none", guards: [], reasons, wrappers: [] }
    : { guarantee: "certified", guards: ["step-wise"], reasons, wrappers: [] };
}

/** After an automatic finish no wrapper acts, so the floor rests on what was proven of the winner. */
function* finishDoubts(floor: number, { aims, standards, baseline }: Evidence): Generator<Doubt> {
  if (aims?.finish !== "auto") return;
  if (standards.varies) {
    yield voided("finish: auto keeps its winner for good, and this world drifts");
  }
  if (aims.named || aims.until !== "no-worse") return;
  // The winner is compared with the baseline that is played, which may be a learned one.
  if (isBelow((1 - aims.metrics[aims.goal].margin!) * baseline.credit, floor)) {
    yield voided(
      "finish: auto may choose an arm that is within the tolerance, and under the floor",
    );
  }
}

/** Fitting a model is the costly check, and a sweep asks it of one environment many times. */
const faults = new WeakMap<Environment, string | undefined>();

/**
 * The worst-conditioned Gram matrix that a certified bound may invert. With collinear features and
 * exact rewards, the bound begins to overshoot at some fifty times this.
 */
const MAX_CONDITION = 1e9;

function* linearityDoubts(
  bound: Bound,
  subject: string,
  environment: Environment,
  samples: number,
): Generator<Doubt> {
  if (bound.assumes !== "linear") return;
  if (!faults.has(environment)) faults.set(environment, linearityFault(environment));
  const fault = faults.get(environment);
  if (fault) yield voided(`${subject} assumes a linear model, but ${fault}`);
  if (bound.lambda) yield* roundingDoubts(bound.lambda, subject, environment, samples);
}

function* roundingDoubts(
  lambda: number,
  subject: string,
  { problem: { features, contexts } }: Environment,
  samples: number,
): Generator<Doubt> {
  const perSample = contexts
    ? (contexts.armFeatures ? 1 : contexts.features ?? 1) / lambda
    : features && conditionPerSample(features, lambda);
  if (samples * (perSample ?? 0) > MAX_CONDITION) {
    const reason = `${subject} may be undone by rounding, over ${samples} episodes with features ` +
      `this large; scale them to a norm near 1, or raise lambda above ${lambda}`;
    yield voided(reason);
  }
}

/** Every wrapper falls back on the baseline, so a learned or estimated one must be shown to keep the floor. */
function* baselineDoubts(
  floor: number,
  { baseline, environment, standards }: Evidence,
): Generator<Doubt> {
  const { offline, credit } = baseline;
  if (standards.estimated && isBelow(credit, floor)) {
    const reason = `the baseline is only known to be worth ${round(credit)}, which is under the ` +
      `floor ${round(floor)}; lower the floor, or give the environment more ${
        standards.estimated.rollouts ? "rollouts" : "cells"
      }`;
    yield voided(reason);
  }
  if (!offline) return;
  const subject = "the learned baseline's bound";
  yield* linearityDoubts(offline.bound, subject, environment, offline.simulated);
  if (offline.simulated === 0) {
    yield voided(`${subject} is fed trajectories that this environment did not generate`);
  }
  if (isBelow(credit, floor)) {
    const reason = `${subject}, ${round(credit)}, is under the floor ${round(floor)}; ` +
      `more offline trajectories would raise it`;
    yield voided(reason);
  }
}
