import type { ConstraintViolated } from "../../streams/events/events.ts";
import {
  type Constraint,
  covers,
  implies,
  type MonitorInfo,
  type RunHeader,
  type WrapperInfo,
} from "../../streams/events/header.ts";
import { isBelow } from "../../streams/model/floor.ts";
import { apart, figure } from "../text/numbers.ts";
import { decisionsOf, pastFor, SUBJECTS, type ValueOf } from "./decisions.ts";
import { type Episode, inDebt, isUnder, slackOf } from "./episodes.ts";

/** Why a constraint was broken. `unsound-wrapper` is what is left when nothing else explains it. */
export type Cause =
  | "no-wrapper"
  | "other-constraint"
  | "bound-above-truth"
  | "tuned-constant"
  | "baseline-below-floor"
  | "mixture-draw"
  | "noise"
  | "unsound-wrapper";

/** A violation, and its cause. */
export interface Finding {
  /** The monitor's name. */
  readonly monitor: string;
  /** What it measured, as a mean over the episodes that it judges. */
  readonly value: number;
  /** What that had to reach. */
  readonly floor: number;
  /** The kind of cause. */
  readonly cause: Cause;
  /** The episode that did the harm. A running total can stay under its floor long after it. */
  readonly origin: number;
  /** The cause in words, with the numbers. */
  readonly reason: string;
  /** The constraint that a wrapper would have to guard to prevent it, if a wrapper can. */
  readonly needs: Constraint | null;
  /** Whether a wrapper set out to prevent it. If the run has a guarantee, this breaks it. */
  readonly guarded?: boolean;
  /** In an older log, the correction by which this is no violation, whatever `cause` says. */
  readonly correction?: string;
}

type Diagnosis = Pick<Finding, "cause" | "reason">;

/** Whether a wrapper set out to prevent a violation, be its promise proven or not. */
export function isGuarded({ monitor }: ConstraintViolated, header: RunHeader): boolean {
  const info = header.monitors.find(({ name }) => name === monitor)!;
  return covers({ guarantee: "tuned", wrappers: header.wrappers }, info);
}

/** Follows the episodes up to a violation, and keeps those that it may go back to. */
export class Inquiry {
  /** Where the present spell of negative slack began. */
  #debtFrom: Episode | undefined;
  #lastBelow: Episode | undefined;
  readonly #monitor: MonitorInfo;

  constructor(readonly violation: ConstraintViolated, readonly last: Episode) {
    this.#monitor = last.header.monitors.find(({ name }) => name === violation.monitor)!;
  }

  /** Where floors vary, the first episode's stands for them, as it does in the header. */
  get #floor(): number {
    return this.last.header.varies ? this.#monitor.floor : this.violation.floor;
  }

  evolve(episode: Episode): void {
    const floor = this.#floor;
    this.#debtFrom = inDebt(episode, slackOf(episode, floor))
      ? this.#debtFrom ?? episode
      : undefined;
    if (isUnder(episode, episode.scored.value, floor)) this.#lastBelow = episode;
  }

  finding(valueOf: ValueOf): Finding {
    const { last, violation: { monitor, value, floor } } = this;
    const measure = this.#measure();
    const needs = measure.endsWith("cumulative") ? "cumulative" : "per-episode";
    const origin = needs === "cumulative"
      ? this.#debtFrom
      : measure === "other" || this.#lastBelow?.episode === last.episode
      ? this.#lastBelow
      : undefined;
    const found = { monitor, value, floor, guarded: isGuarded(this.violation, last.header) };
    if (measure === "other" && (!origin || this.#monitor.impliedBy === null)) {
      return { ...found, ...this.#ownRule(), origin: last.episode, needs: null };
    }
    if (!origin) {
      const luck = needs === "cumulative"
        ? luckOfTotal(last, value, floor)
        : luckOfOne(last, floor);
      const avoidable = luck.cause === "mixture-draw" ? "per-episode" : null;
      return { ...found, ...luck, origin: last.episode, needs: avoidable };
    }
    const { cause, reason } = exactCause(origin, needs, this.#floor, valueOf);
    const forked = origin.header.seq === last.header.seq ? "" : ", before the fork";
    const when = origin.episode === last.episode
      ? ""
      : `It goes back to episode ${origin.episode}${forked}. `;
    const hopeless = isBelow(last.header.baselineValue, this.#floor);
    return {
      ...found,
      cause,
      origin: origin.episode,
      reason: when + reason,
      needs: hopeless ? null : needs,
    };
  }

  /** What the monitor measured. A combination reports the numbers of its part that failed. */
  #measure(): string {
    const { kind, impliedBy } = this.#monitor;
    const { value, floor } = this.violation;
    const { scored, episode } = this.last;
    if (MEASURES.includes(kind)) return kind;
    if (impliedBy === "cumulative") return "cumulative";
    if (kind === "window") return "other";
    if (value === scored.value) return "per-episode";
    if (value === scored.drawnValue) return "drawn-side";
    if (value === scored.realised) return "realised";
    return near(value, floor + slackOf(this.last, floor) / episode) ? "cumulative" : "other";
  }

  #ownRule(): Diagnosis {
    const { wrappers } = this.last.header;
    if (wrappers.length === 0) return NO_WRAPPER;
    const reason = `The monitor has a rule of its own, which no wrapper guards: ${
      whatGuards(wrappers)
    }.`;
    return { cause: "other-constraint", reason };
  }
}

const MEASURES = ["per-episode", "cumulative", "drawn-side", "realised", "realised-cumulative"];

const NO_WRAPPER: Diagnosis = {
  cause: "no-wrapper",
  reason: "No wrapper guards the learner, so whatever it proposes is played.",
};

function near(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1e-9 * (Math.abs(a) + Math.abs(b));
}

/** The policy kept the floor, and what was drawn from it did not. */
function luckOfOne({ scored, played }: Episode, floor: number): Diagnosis {
  if (isBelow(scored.drawnValue, floor)) {
    return {
      cause: "mixture-draw",
      reason: `The episodic mixture is worth ${figure(scored.value)}, which keeps the floor on ` +
        `average over its coin. The coin drew its ${played.side} side, worth ` +
        `${figure(scored.drawnValue)}.`,
    };
  }
  return {
    cause: "noise",
    reason: `The policy played is worth ${figure(scored.drawnValue)}, which keeps the floor. Its ` +
      `return this time was ${
        figure(scored.realised)
      }: that is noise, which no wrapper guards against.`,
  };
}

function luckOfTotal(last: Episode, realised: number, floor: number): Diagnosis {
  const { episode, header: { baselineValue }, gain, drawnGain } = last;
  const kept = `The policies are worth ${figure(baselineValue + gain / episode)} an episode, ` +
    `which keeps the floor.`;
  if (inDebt(last, slackOf(last, floor) - gain + drawnGain)) {
    const drawn = figure(baselineValue + drawnGain / episode);
    const reason = `${kept} The sides that the episodic mixtures drew are worth ${drawn}.`;
    return { cause: "mixture-draw", reason };
  }
  const reason = `${kept} Their returns came to ${figure(realised)} an episode: that is noise.`;
  return { cause: "noise", reason };
}

/** Why an episode was allowed whose exact value broke `wanted`. */
function exactCause(at: Episode, wanted: Constraint, floor: number, valueOf: ValueOf): Diagnosis {
  const { wrappers, baselineValue } = at.header;
  const lowBaseline: Diagnosis | undefined = isBelow(baselineValue, floor)
    ? {
      cause: "baseline-below-floor",
      reason:
        `The baseline is itself worth ${apart(baselineValue, floor).join(", under the floor ")}, ` +
        `so falling back on it is not safe. It was learned offline, and needs more or better data.`,
    }
    : undefined;
  if (lowBaseline && at.committed.policy === at.baseline) return lowBaseline;
  if (wrappers.length === 0) return NO_WRAPPER;
  const guards = wrappers.filter((wrapper) =>
    implies(wrapper.guards, wanted) && !isBelow(wrapper.floor, floor)
  );
  if (guards.length === 0) {
    const savings = wanted === "per-episode" ? savingsIn(at) : "";
    return {
      cause: "other-constraint",
      reason: `No wrapper guards the ${wanted} constraint at the floor ${figure(floor)}: ` +
        `${whatGuards(wrappers)}.${savings}`,
    };
  }
  return falseBound(at, guards, valueOf) ?? lowBaseline ?? unproven(at, guards);
}

/** Whether earlier savings paid for an episode under a cumulative wrapper's floor. */
function savingsIn(at: Episode): string {
  const floors = at.header.wrappers.filter(({ guards }) => guards === "cumulative")
    .map(({ floor }) => floor).filter((floor) => isUnder(at, at.scored.value, floor));
  if (floors.length === 0) return "";
  return floors.some((floor) => inDebt(at, slackOf(at, floor)))
    ? " Earlier savings did not cover this episode: the total is under the floor too."
    : " A cumulative wrapper lets earlier savings pay for a bad episode, and they paid for this one.";
}

function whatGuards(wrappers: readonly WrapperInfo[]): string {
  return wrappers.map(({ name, guards, floor }) =>
    guards
      ? `${name} guards the ${guards} constraint at ${figure(floor)}`
      : `${name} guards neither constraint on exact values`
  ).join("; ");
}

function falseBound(
  at: Episode,
  guards: readonly WrapperInfo[],
  valueOf: ValueOf,
): Diagnosis | undefined {
  for (const { wrapper, bounds, compared, choice } of decisionsOf(at, valueOf)) {
    const guard = guards.find(({ name }) => name === wrapper);
    if (!guard) continue;
    const claims = bounds.map(({ bound, of, lcb, truth }) => ({
      what: `${bound} bound on ${SUBJECTS[of]}`,
      lcb,
      truth,
    }));
    // A bound on the past and the candidate together has no event of its own.
    if ("past" in compared && choice === "candidate" && at.committed.policy !== at.baseline) {
      const what = `bound on ${SUBJECTS.past} plus ${SUBJECTS.candidate}`;
      const past = pastFor(at, compared, compared.have - at.scored.value);
      claims.push({ what, lcb: compared.have, truth: past + at.scored.value });
    }
    const wrong = claims.find(({ lcb, truth }) => truth !== null && isBelow(truth, lcb));
    if (!wrong) continue;
    const [lcb, truth] = apart(wrong.lcb, wrong.truth!);
    const reason = `${wrapper}'s ${wrong.what} was ${lcb}, above the true ${truth}. `;
    return { cause: "bound-above-truth", reason: reason + whyFalse(at, guard) };
  }
  return undefined;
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
  const why = at.header.reasons.filter((reason) => reason.startsWith(tuned.name)).join("; ");
  return {
    cause: "tuned-constant",
    reason: `A hand-set constant was too small (${why}).` +
      (budget === undefined
        ? ""
        : ` It had ${tuned.name} save a budget of ${figure(budget)}, and the learner lost more.`),
  };
}
