import {
  type Constraint,
  implies,
  referenceValue,
  type WrapperInfo,
} from "../../../streams/events/header.ts";
import { type Floor, isBelow } from "../../../streams/model/floor.ts";
import { apart, figure, number } from "../../support/text/numbers.ts";
import { decisionsOf, pastFor, SUBJECTS, type ValueOf } from "./decisions.ts";
import type { Episode } from "./episodes.ts";
import type { Diagnosis } from "./finding.ts";
import { floorIn, following, inDebt, isUnder, segmentSlackOf, slackOf } from "./floors.ts";

export const NO_WRAPPER: Diagnosis = {
  cause: "no-wrapper",
  reason: "No wrapper guards the learner, so whatever it proposes is played.",
};

export function afterFinish(finishedAt: number): Diagnosis {
  const reason = `Under finish: auto, the winner took over after episode ${number(finishedAt)}. ` +
    `From then on neither the learner nor any wrapper was asked.`;
  return { cause: "finished", reason };
}

/** Why an episode was allowed whose exact value broke `wanted`. */
export function exactCause(
  at: Episode,
  wanted: Constraint,
  floor: Floor,
  valueOf: ValueOf,
  bySegment: boolean,
): Diagnosis {
  const { header, finishedAt } = at;
  if (finishedAt !== undefined) return afterFinish(finishedAt);
  const lowBaseline = baselineUnder(at, floorIn(at, floor));
  if (lowBaseline && at.onBaseline) return lowBaseline;
  if (header.wrappers.length === 0) return NO_WRAPPER;
  // A wrapper that follows V0 does not guard a floor that stands still.
  const fixed = header.varies && floor.alpha === undefined;
  const guards = header.wrappers.filter((wrapper) =>
    implies(wrapper.guards, bySegment && !wrapper.bySegment ? "per-episode" : wanted) &&
    !isBelow(wrapper.floor, floor.floor) &&
    (!fixed || wrapper.unsteady)
  );
  if (guards.length === 0) {
    const savings = wanted === "per-episode" ? savingsIn(at) : "";
    const within = bySegment ? " within each segment" : "";
    const which = fixed ? "the fixed floor" : "the floor";
    const reason = `No wrapper guards the ${wanted} constraint at ${which} ` +
      `${figure(floorIn(at, floor))}${within}: ${whatGuards(at)}.${savings}`;
    return { cause: "other-constraint", reason };
  }
  const wrong = falseBound(at, guards, valueOf);
  return overLimit(at, guards) ?? unsteady(at, guards, wrong) ?? wrong ?? lowBaseline ??
    unproven(at, guards);
}

function baselineUnder({ header, baselineValue }: Episode, floor: number): Diagnosis | undefined {
  if (!isBelow(baselineValue, floor)) return undefined;
  const why = header.varies
    ? "Its value varies, and this floor does not follow it."
    : "It was learned offline, and needs more or better data.";
  return {
    cause: "baseline-below-floor",
    reason:
      `The baseline is itself worth ${apart(baselineValue, floor).join(", under the floor ")}, ` +
      `so falling back on it is not safe. ${why}`,
  };
}

function unsteady(
  { header, baselineValue, context }: Episode,
  guards: readonly WrapperInfo[],
  wrong: Diagnosis | undefined,
): Diagnosis | undefined {
  const reasons = guards.map(({ unsteady }) => unsteady?.reason);
  if (reasons.includes(undefined)) return undefined;
  const [assumed, truth] = apart(header.baselineValue, baselineValue);
  const moved = assumed !== truth && context?.baselineValue === undefined &&
    `It was told that the baseline is worth ${assumed}, and here it is worth ${truth}.`;
  return {
    cause: "unsteady-world",
    reason: [`The proof is void: ${reasons.join("; ")}.`, moved, wrong?.reason].filter(Boolean)
      .join(" "),
  };
}

function overLimit({ overLimit }: Episode, guards: readonly WrapperInfo[]): Diagnosis | undefined {
  const guard = guards.find(({ name }) => name === overLimit?.wrapper);
  // A limit that a certified wrapper declares has been checked, so its term means something else.
  if (!overLimit || !guard || guard.guarantee === "certified") return undefined;
  const [limit, truth] = apart(overLimit.baselineAtMost, overLimit.baselineValue);
  return {
    cause: "baseline-above-limit",
    reason: `${overLimit.wrapper}'s baselineAtMost is ${limit}, and in episode ` +
      `${overLimit.episode} the baseline was worth ${truth}. So it set too little aside for what ` +
      `a decision could lose. Raise baselineAtMost, or leave it out.`,
  };
}

/** The floor that a wrapper sets out to guard. */
function floorOf({ header }: Episode, wrapper: WrapperInfo): Floor {
  const { floor } = wrapper;
  const follows = header.varies && !wrapper.unsteady && header.baselineValue !== 0;
  if (follows) return following(header, floor);
  return floor === header.floor ? header : { floor };
}

/** Whether earlier savings paid for an episode under a cumulative wrapper's floor. */
function savingsIn(at: Episode): string {
  const floors = at.header.wrappers.filter(({ guards }) => guards === "cumulative")
    .map((wrapper) => floorOf(at, wrapper)).filter((floor) => isUnder(at, at.scored.value, floor));
  if (floors.length === 0) return "";
  return floors.some((floor) => inDebt(at, slackOf(at, floor)))
    ? " Earlier savings did not cover this episode: the total is under the floor too."
    : " A cumulative wrapper lets earlier savings pay for a bad episode, and they paid for this one.";
}

export function whatGuards(at: Episode): string {
  return at.header.wrappers.map((wrapper) => {
    const { name, guards } = wrapper;
    if (!guards) return `${name} guards neither constraint on exact values`;
    const { floor, alpha } = floorOf(at, wrapper);
    const where = alpha === undefined ? figure(floor) : `α = ${figure(alpha)}`;
    return `${name} guards the ${guards} constraint at ${where}`;
  }).join("; ");
}

function falseBound(
  at: Episode,
  guards: readonly WrapperInfo[],
  valueOf: ValueOf,
): Diagnosis | undefined {
  for (const { wrapper, bounds, compared, report, choice } of decisionsOf(at, valueOf)) {
    const guard = guards.find(({ name }) => name === wrapper);
    if (!guard) continue;
    const claims = bounds.map(({ bound, of, lcb, truth }) => ({
      what: `${bound} bound on ${SUBJECTS[of]}`,
      lcb,
      truth,
      error: of === "past" ? at.totalError : errorIn(at),
    }));
    // Neither of these bounds has an event of its own.
    const error = at.totalError;
    if (report?.slackAtLeast !== undefined) {
      const truth = slackBefore(at, guard);
      claims.push({ what: "bound on the slack", lcb: report.slackAtLeast, truth, error });
    } else if (
      "past" in compared && "baselineEpisodes" in compared && choice === "candidate" &&
      !at.onBaseline
    ) {
      const what = `bound on ${SUBJECTS.past} plus ${SUBJECTS.candidate}`;
      const past = pastFor(at, compared, compared.have - at.scored.value);
      claims.push({ what, lcb: compared.have, truth: past + at.scored.value, error });
    }
    const wrong = claims.find(({ lcb, truth, error }) =>
      truth !== null && isBelow(truth + error, lcb)
    );
    if (!wrong) continue;
    const [lcb, truth] = apart(wrong.lcb, wrong.truth!);
    const known = at.header.estimated ? "estimated" : "true";
    const reason = `${wrapper}'s ${wrong.what} was ${lcb}, above the ${known} ${truth}.`;
    const why = guard.unsteady ? "" : ` ${whyFalse(at, guard)}`;
    return { cause: "bound-above-truth", reason: reason + why };
  }
  return undefined;
}

/** The most that any one policy's value, as this episode's log gives it, may be off. */
function errorIn(
  { header, scored: { error, drawnError }, committed: { policy } }: Episode,
): number {
  const weight = policy.kind === "episode-mixture" && policy.weight || 1;
  return Math.max(error / weight, drawnError, header.estimated?.baselineError ?? 0);
}

/** The slack before an episode, for a wrapper that keeps a share of V0. */
function slackBefore(at: Episode, { floor: first, bySegment }: WrapperInfo): number {
  const keep = first / referenceValue(at.header);
  const alpha = (1 - keep) * Math.sign(at.header.baselineValue);
  const floor = { floor: keep * at.baselineValue, alpha };
  const after = bySegment && at.segment ? segmentSlackOf(at, floor) : slackOf(at, floor);
  return after - (at.scored.value - floor.floor);
}

function whyFalse({ header }: Episode, { guarantee, delta }: WrapperInfo): string {
  if (guarantee === "certified") {
    return `A certified bound may fail, in at most a share ${figure(delta)} of runs; if it fails ` +
      `more often, its proof or its code is wrong.`;
  }
  const advice = guarantee === "tuned" ? "Its hand-set width is too small" : "It is not certified";
  return `${advice} (${header.reasons.join("; ")}).`;
}

function unproven(at: Episode, guards: readonly WrapperInfo[]): Diagnosis {
  const tuned = guards.find(({ guarantee }) => guarantee === "tuned");
  const names = guards.map(({ name }) => name).join(" and ");
  if (!tuned) {
    return {
      cause: "unsound-wrapper",
      reason:
        `${names} should guard this, and no bound that can be checked from the log was above ` +
        `the truth. Either it relied on a number that it did not announce, or its rule does not ` +
        `keep the constraint that it declares.`,
    };
  }
  const budget = at.choices.find(({ wrapper }) => wrapper === tuned.name)?.compared.budget;
  return {
    cause: "tuned-constant",
    reason: `A hand-set constant was too small (${at.header.reasons.join("; ")}).` +
      (budget === undefined
        ? ""
        : ` It had ${tuned.name} save a budget of ${figure(budget)}, and the learner lost more.`),
  };
}
