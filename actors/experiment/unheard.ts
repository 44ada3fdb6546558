// What a status says of reports that are missing. Each text is a sentence with no full stop.

import { LEARNERS_SIDE } from "../../streams/events/verdicts.ts";
import { lanesOf } from "./lanes.ts";
import { gapIn } from "./missing.ts";
import type { ExperimentState } from "./state.ts";
import { haveReportsStopped } from "./tallies.ts";
import { hasWinner, isJudged, type Trial } from "./trial.ts";

/** An arm whose units plainly go missing more often than the baseline's. */
interface Gap {
  readonly text: string;
  /** Whether a floor counts those units as doing no harm. */
  readonly voidsFloor: boolean;
  readonly isInUse: boolean;
}

function gapsOf({ arms }: ExperimentState, trial: Trial): Gap[] {
  return [...trial.arms].flatMap(([action, { comparisons, dropped, retired }]) =>
    trial.aims.metrics.flatMap(({ name, floor, perArm }, index) => {
      const gap = isJudged(trial.aims, index) && !perArm && gapIn(comparisons[index]);
      if (!gap) return [];
      const who = action === LEARNERS_SIDE
        ? "the learner's choice"
        : JSON.stringify(arms[action].arm);
      const text = gap === "silent"
        ? `${who} has no report of ${name} far more often than the baseline, which may hide its ` +
          `failures; report every unit`
        : `${who} falls back far more often than the baseline, which may hide its failures; ` +
          `report a failure as a reward, and not as a fallback`;
      return { text, voidsFloor: gap === "silent" && !!floor, isInUse: !dropped && !retired };
    })
  );
}

/** A sign that a floor counts harm that was not reported as none, if there is one. */
export function whyFloorUnheard(standing: ExperimentState, trial: Trial): string | undefined {
  const stopped = lanesOf(standing.header).find(({ floor, better, default: silence, index }) =>
    floor && better === "lower" && silence === 0 && haveReportsStopped(standing.tallies[index])
  );
  if (stopped) {
    return `the reports of ${stopped.name} have stopped, and silence counts as no harm; if there ` +
      `is none, report 0`;
  }
  return gapsOf(standing, trial).find(({ voidsFloor }) => voidsFloor)?.text;
}

/** A sign that missing reports are holding a win back, if there is one. */
export function signOfMissing(standing: ExperimentState, trial: Trial): string | undefined {
  return (hasWinner(trial) ? whyUnheard : whyUnproven)(standing, trial);
}

/** Why an arm that has won may not pass for now, if there is a reason. */
function whyUnheard(
  { tallies, lastRewardAt }: ExperimentState,
  { aims }: Trial,
): string | undefined {
  const stopped = aims.metrics.find((_, i) => isJudged(aims, i) && haveReportsStopped(tallies[i]));
  if (stopped) return `the reports of ${stopped.name} have stopped`;
  const isUnheard = lastRewardAt === null && aims.metrics.some(({ perArm }) => !perArm);
  return isUnheard ? "no reward has been reported" : undefined;
}

/** What missing reports have to do with there being no winner, if anything. */
function whyUnproven(standing: ExperimentState, trial: Trial): string | undefined {
  const gap = gapsOf(standing, trial).find(({ isInUse }) => isInUse);
  if (gap) return gap.text;
  const { metrics, goal, until } = trial.aims;
  const mute = lanesOf(standing.header).find(({ index, default: silence }) => {
    const { graded, reported } = standing.tallies[index];
    const needsMargin = index === goal ? until === "no-worse" : isJudged(trial.aims, index);
    return needsMargin && silence > 0 && reported < graded / 2;
  });
  return mute && `most units have no report of ${metrics[mute.index].name}, and silence proves ` +
      `no arm no worse; report every unit`;
}
