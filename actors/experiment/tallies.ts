// What has been reported of each metric, by arm.

import type { LiveEvent } from "../../streams/events/live.ts";
import type { ArmTally } from "../../streams/events/live_status.ts";
import type { Lane } from "./lanes.ts";

interface Tally {
  settled: number;
  sum: number;
  defaults: number;
  clipped: number;
  late: number;
  uncounted: number;
}

/** One metric's, as plain data. */
export interface Tallies {
  /** How many decisions it has settled for, graded or not. */
  settled: number;
  /** Of those that were graded: how many there are, and how many had a report. */
  graded: number;
  reported: number;
  /** How many reports were to be expected since the last one, at each arm's own rate. */
  missed: number;
  readonly arms: Tally[];
  /** How many late reports came within 2ⁱ milliseconds of their decision, and after half of that. */
  readonly lateness: number[];
}

export function noTallies(): Tallies {
  return { settled: 0, graded: 0, reported: 0, missed: 0, arms: [], lateness: [] };
}

export function tallyOf({ arms }: Tallies, arm: number): Tally {
  return arms[arm] ??= { settled: 0, sum: 0, defaults: 0, clipped: 0, late: 0, uncounted: 0 };
}

function addSettled(
  tallies: Tallies,
  arm: number,
  value: number | null,
  isDefault?: boolean,
): void {
  tallies.settled++;
  if (value === null) return;
  const tally = tallyOf(tallies, arm);
  tally.settled++;
  tally.sum += value;
  if (isDefault) tally.defaults++;
  else tallies.reported++;
  tallies.graded++;
  tallies.missed = isDefault ? tallies.missed + 1 - tally.defaults / tally.settled : 0;
}

/** Far fewer would do at a steady rate, but errors come in bursts, and a crash loses a few reports. */
const MOST_MISSED = 40;

export function haveReportsStopped({ missed }: Tallies): boolean {
  return missed > MOST_MISSED;
}

export function evolveTallies(
  all: readonly Tallies[],
  lanes: readonly Lane[],
  event: LiveEvent,
): void {
  const index = "metric" in event ? event.metric ?? 0 : 0;
  const tallies = all[index];
  if (event.type === "MetricSettled") addSettled(tallies, event.action, event.value, event.silent);
  else if (event.type === "DecisionSettled") {
    if (lanes[0].metric === undefined) {
      addSettled(tallies, event.action, event.reward, event.defaulted);
    }
  } else if (event.type === "RewardUncounted") {
    tallyOf(tallies, event.action).uncounted += event.after - event.before;
  } else if (event.type === "RewardReported") {
    if (event.action !== undefined) tallyOf(tallies, event.action).clipped++;
  } else if (event.type === "RewardCameLate") {
    const { action, lateBy = 0 } = event;
    if (action !== undefined) tallyOf(tallies, action).late++;
    // One that follows a final reward may come before its window has closed.
    if (lateBy <= 0) return;
    const bucket = Math.ceil(Math.log2(lanes[index].window + lateBy));
    while (tallies.lateness.length <= bucket) tallies.lateness.push(0);
    tallies.lateness[bucket]++;
  }
}

export function armTally(tallies: Tallies, arm: number): ArmTally {
  const { sum, ...counts } = tallyOf(tallies, arm);
  const share = (total: number): number | null =>
    counts.settled > 0 ? total / counts.settled : null;
  return { ...counts, mean: share(sum), defaultShare: share(counts.defaults) };
}

/** A window that would have caught 95% of the late reports. */
export function windowFor({ lateness }: Tallies): number | null {
  let missed = 0.05 * lateness.reduce((sum, count) => sum + count, 0);
  const bucket = lateness.findLastIndex((count) => (missed -= count) < 0);
  return bucket < 0 ? null : 2 ** bucket;
}
