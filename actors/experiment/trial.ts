// Every arm's comparisons with the baseline, in the simulator and the guard alike.

import type { TrialEvent } from "../../streams/events/notices.ts";
import type { PolicyProposed } from "../../streams/events/events.ts";
import {
  type Lead,
  LEARNERS_SIDE,
  type Match,
  type Verdict,
} from "../../streams/events/verdicts.ts";
import { type Aims, signOf, worseBy } from "../../streams/model/aims.ts";
import { clamp } from "../math/vector.ts";
import {
  addSample,
  addUncounted,
  type ArmComparison,
  isProven,
  leadOf,
  newComparison,
  startAfresh,
  verdictOf,
} from "./comparison.ts";
import { addProposal, type Proposals } from "./favour.ts";
import { addToSides } from "./missing.ts";

/** An arm's lead is noted first after this many samples, and then as they grow by this factor. */
const FIRST_NOTED = 20;
const NOTED_EVERY = 1.25;

export interface ArmTrial {
  /** One for each metric. */
  readonly comparisons: ArmComparison[];
  /** On the goal. */
  readonly segments: (ArmComparison | undefined)[];
  readonly history: (Lead & { readonly settled: number })[];
  nextNoted: number;
  /** Why it was dropped, while it is. */
  dropped: string | null;
  retired: boolean;
  /** The decisions up to this one no longer count: they were pending when it was withdrawn. */
  skipsUntil: number;
  restores: number;
  /** As it was last announced. */
  verdict: Verdict;
}

/** The comparisons so far, as plain data. */
export interface Trial {
  aims: Aims;
  readonly baseline: number;
  /** How many arms it began with, the baseline apart. */
  readonly firstArms: number;
  readonly firstSegments: number;
  /** Those that anything is known of. */
  readonly arms: Map<number, ArmTrial>;
  /** For each metric, the baseline's values so far. */
  readonly centres: { sum: number; count: number }[];
  /** The arms that are proven all that a winner must be. */
  readonly winners: Set<number>;
  /** The arms whose evidence has moved since their verdicts were last looked at. */
  readonly moved: Set<number>;
  readonly proposals: Proposals;
  /** As they were last announced. */
  announced: { winner: number | null; ready: boolean; proven: boolean };
}

/** One metric of a settled decision, whose unit saw what it was served. */
export interface Measurement {
  readonly episode: number;
  readonly metric: number;
  readonly onBaseline: boolean;
  readonly matches: readonly Match[];
  readonly value: number;
  readonly silent: boolean;
  readonly segment?: number;
}

export function newTrial(aims: Aims, baseline: number, arms: number): Trial {
  return {
    aims,
    baseline,
    firstArms: arms - 1,
    firstSegments: aims.segments.length,
    arms: new Map(),
    centres: aims.metrics.map(() => ({ sum: 0, count: 0 })),
    winners: new Set(),
    moved: new Set(),
    proposals: { latest: [], count: 0 },
    announced: { winner: null, ready: false, proven: false },
  };
}

/** δ_a. The first arms share nine tenths of δ, and however many are added share the rest. */
export function deltaOf({ aims: { delta }, baseline, firstArms }: Trial, arm: number): number {
  if (arm === LEARNERS_SIDE) return delta;
  return partOf(delta, arm < baseline ? arm + 1 : arm, firstArms);
}

/** The part of δ for the one at this place, from 1, where there were `first` at the start. */
function partOf(delta: number, place: number, first: number): number {
  const added = place - first;
  return added <= 0 ? 0.9 * delta / first : 0.1 * delta / (added * (added + 1));
}

export function armIn(trial: Trial, arm: number): ArmTrial {
  let found = trial.arms.get(arm);
  if (found) return found;
  found = {
    comparisons: trial.aims.metrics.map((metric) => newComparison(metric, deltaOf(trial, arm))),
    segments: [],
    history: [],
    nextNoted: FIRST_NOTED,
    dropped: null,
    retired: false,
    skipsUntil: 0,
    restores: 0,
    verdict: "undecided",
  };
  trial.arms.set(arm, found);
  return found;
}

export function addMeasurement(trial: Trial, measurement: Measurement): void {
  const { episode, metric: index, matches, value, silent, segment } = measurement;
  const { aims, centres } = trial;
  const [metric, seen] = [aims.metrics[index], centres[index]];
  const centre = clamp(seen.sum / (seen.count + 1), ...metric.range);
  for (const [arm, chance, served] of matches) {
    const own = armIn(trial, arm);
    if (episode <= own.skipsUntil) continue;
    const comparison = own.comparisons[index];
    const sample = { chance, served: served > 0, value, silent, centre };
    addSample(comparison, metric, sample);
    rank(trial, arm);
    if (index !== aims.goal) continue;
    if (comparison.above.count >= own.nextNoted) {
      own.nextNoted *= NOTED_EVERY;
      own.history.push({ settled: episode, ...leadOf(comparison, metric) });
    }
    if (segment === undefined) continue;
    const plain = { ...metric, margin: undefined, tolerance: undefined };
    own.segments[segment] ??= newComparison(
      plain,
      partOf(deltaOf(trial, arm), segment + 1, trial.firstSegments),
    );
    addSample(own.segments[segment], plain, sample);
  }
  if (!measurement.onBaseline) return;
  seen.sum += value;
  seen.count++;
}

/** Counts a settled decision against the comparisons that it was left out of. */
export function addLeftOut(
  trial: Trial,
  episode: number,
  metric: number,
  matches: readonly Match[],
): void {
  for (const [arm, chance, served] of matches) {
    const own = armIn(trial, arm);
    if (episode <= own.skipsUntil) continue;
    addToSides(own.comparisons[metric].missing.leftOut, chance, served > 0);
    rank(trial, arm);
  }
}

/** Takes in a change in what came late or was clipped, of one metric of a settled decision. */
export function reviseMeasurement(
  trial: Trial,
  metric: number,
  matches: readonly Match[],
  change: number,
): void {
  for (const [arm, chance, served] of matches) {
    addUncounted(armIn(trial, arm).comparisons[metric], chance, served > 0, change);
    rank(trial, arm);
  }
}

export function evolveTrial(trial: Trial, event: TrialEvent | PolicyProposed): void {
  if (event.type === "PolicyProposed") {
    if (!trial.aims.readyAtOnce) addProposal(trial.proposals, event);
  } else if (event.type === "WinnerChanged") {
    trial.announced = { winner: event.winner, ready: event.ready, proven: event.proven };
  } else if (event.type === "VerdictReached") armIn(trial, event.action).verdict = event.verdict;
  else {
    const own = armIn(trial, event.action);
    own.dropped = event.type === "ArmDropped" ? event.evidence : null;
    if (event.type === "ArmDropped") skipPending(trial, event.action, event.decisions);
    else {
      own.restores++;
      const delta = deltaOf(trial, event.action);
      own.comparisons.forEach((one, i) => startAfresh(one, trial.aims.metrics[i], delta));
    }
    rank(trial, event.action);
  }
}

/** Goes on under another `until` or `finish`. */
export function changeAims(trial: Trial, aims: Aims): void {
  trial.aims = aims;
  for (const arm of trial.arms.keys()) rank(trial, arm);
}

/**
 * A withdrawn arm's units get the baseline when they come back, and are then left out, while the
 * baseline's are not. Those who come back are no fair sample, so all that is pending is left out.
 */
function skipPending(trial: Trial, arm: number, decisions: number): void {
  armIn(trial, arm).skipsUntil = decisions;
  if (trial.aims.hasContexts) armIn(trial, LEARNERS_SIDE).skipsUntil = decisions;
}

/** A retired arm keeps its comparisons, and cannot win. `decisions` is how many have been made. */
export function setRetired(
  trial: Trial,
  arm: number,
  retired: boolean,
  decisions: number = 0,
): void {
  armIn(trial, arm).retired = retired;
  if (retired) skipPending(trial, arm, decisions);
  rank(trial, arm);
}

/** What a metric's known values say of an arm; undefined where it has to be measured. */
export function knownVerdict(trial: Trial, arm: number, index: number): Verdict | undefined {
  const metric = trial.aims.metrics[index];
  const [own, baseline] = [metric.perArm?.[arm], metric.perArm?.[trial.baseline]];
  if (own === undefined || baseline === undefined) return undefined;
  const sign = signOf(metric);
  if (sign * (own - baseline) > 0) return "better";
  const least = worseBy(metric.margin ?? 0, metric) * baseline;
  return sign * (own - least) >= 0 ? "no-worse" : "worse";
}

export function verdictOn(trial: Trial, arm: number, index: number): Verdict {
  const own = trial.arms.get(arm);
  if (own?.dropped && index === trial.aims.goal) return "dropped";
  return knownVerdict(trial, arm, index) ??
    (own ? verdictOf(own.comparisons[index], trial.aims.metrics[index]) : "undecided");
}

export function isProvenOn(
  trial: Trial,
  arm: number,
  index: number,
  wanted: "better" | "no-worse",
): boolean {
  const known = knownVerdict(trial, arm, index);
  if (known) return known === "better" || known === wanted;
  const [comparison, metric] = [armIn(trial, arm).comparisons[index], trial.aims.metrics[index]];
  return isProven(comparison, metric, "better") ||
    wanted === "no-worse" && isProven(comparison, metric, wanted);
}

/** With contexts, only the learner's side can be one. */
export function hasWinner({ announced, winners }: Trial): boolean {
  return announced.winner !== null || winners.has(LEARNERS_SIDE);
}

/** Whether a winner must be proven anything on a metric. */
export function isJudged({ metrics, goal }: Aims, index: number): boolean {
  return index === goal || metrics[index].margin !== undefined;
}

function rank(trial: Trial, arm: number): void {
  const { metrics, goal, until, hasContexts } = trial.aims;
  const { dropped, retired } = trial.arms.get(arm)!;
  trial.moved.add(arm);
  let wins = !dropped && !retired && hasContexts === (arm === LEARNERS_SIDE);
  for (let index = 0; wins && index < metrics.length; index++) {
    if (!isJudged(trial.aims, index)) continue;
    wins = isProvenOn(trial, arm, index, index === goal ? until : "no-worse");
  }
  if (wins) trial.winners.add(arm);
  else if (trial.winners.size > 0) trial.winners.delete(arm);
}
