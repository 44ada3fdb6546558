import { type EpisodeCompleted, UNNUMBERED } from "../../streams/events/events.ts";
import type { DecisionSettled, LiveEvent } from "../../streams/events/live.ts";
import type { RewardUncounted } from "../../streams/events/notices.ts";
import type { Lane } from "./lanes.ts";
import { metricSettled } from "./measure.ts";
import { type Assignment, assignmentOf, type Waiting } from "./serve.ts";
import type { ExperimentState } from "./state.ts";
import { type Report, reportOn, uncountedIn } from "./unit_report.ts";

const seq = UNNUMBERED;

/** Whether a decision's window on a metric has closed, or there is nothing more to wait for. */
export function isDue(
  { downtime }: ExperimentState,
  lane: Lane,
  { report, served }: Waiting,
  at: number,
): boolean {
  return reportOn(report, lane.metric)?.final || at - downtime >= served.due + lane.lag ||
    !lane.isGraded(served.episode);
}

/** The events that settle a lane's oldest pending decision. */
export function settlementOf(
  standing: ExperimentState,
  lane: Lane,
  waiting: Waiting,
  at: number,
): LiveEvent[] {
  const { baselineArm, pausedAfter, arms, trial } = standing;
  const { served: { episode, action: drawn, side, diverted }, report } = waiting;
  const assignment = { ...assignmentOf(standing, waiting), report };
  const { action, weight, segment } = assignment;
  const reported = trial?.aims.metrics[lane.index].perArm?.[action] ??
    reportOn(report, lane.metric)?.reward;
  const [reward, defaulted] = [reported ?? lane.default, reported === undefined];
  const isGraded = lane.isGraded(episode);
  const isInTrial = trial && !diverted && episode > standing.comparedAfter;
  const matches = isInTrial && !report?.fallback ? assignment.matches : undefined;
  const leftOut = isInTrial && !matches ? assignment.matches : undefined;
  const events: LiveEvent[] = [];
  if (lane.metric !== undefined) {
    const measured = {
      action,
      weight,
      value: isGraded ? reward : null,
      silent: isGraded && defaulted,
      matches,
      leftOut,
    };
    events.push(metricSettled(trial!.aims.metrics, lane.metric, waiting.decision, measured));
  }
  if (lane.isGoal) {
    const settled: DecisionSettled = {
      seq,
      type: "DecisionSettled",
      episode,
      at,
      action,
      reward,
      defaulted,
    };
    if (matches && lane.metric === undefined) {
      Object.assign(settled, { matches }, segment !== null && { segment });
    }
    if (leftOut && lane.metric === undefined) Object.assign(settled, { leftOut });
    const outcome: EpisodeCompleted = {
      seq,
      type: "EpisodeCompleted",
      episode,
      states: [0, 0],
      actions: [drawn],
      rewards: [lane.better === "lower" ? 0 - reward : reward],
      done: false,
      side,
    };
    if (defaulted && reward > 0 && lane.metric === undefined && standing.formatVersion >= 3) {
      Object.assign(outcome, { silent: true });
    }
    const spoiled = !isGraded || drawn !== baselineArm &&
        (diverted || report?.fallback ||
          episode <= Math.max(pausedAfter, arms[drawn].retiredAfter));
    events.push(settled, spoiled ? { ...outcome, spoiled } : outcome);
  }
  events.push(...revisionOf(standing, lane, assignment, undefined));
  return events;
}

/** The event, if there is one, that takes what was not counted of a unit up to its latest report. */
export function revisionOf(
  { comparedAfter }: ExperimentState,
  lane: Lane,
  { episode, action, weight, segment, matches, report }: Assignment,
  earlier: Report | undefined,
): RewardUncounted[] {
  const { metric } = lane;
  const latest = reportOn(report, metric);
  const [before, after] = [uncountedIn(earlier, lane), uncountedIn(latest, lane)];
  if (before === after) return [];
  const isCompared = matches.length > 0 && !report?.fallback && episode > comparedAfter;
  return [{
    ...{ seq, type: "RewardUncounted", episode, action, before, after, weight },
    counted: latest?.reward ?? lane.default,
    ...metric !== undefined && { metric },
    ...isCompared && { matches },
    ...segment !== null && { segment },
  }];
}
