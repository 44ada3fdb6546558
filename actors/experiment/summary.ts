import { lanesOf } from "./lanes.ts";
import { fullStatement } from "./limits.ts";
import { armTally, windowFor } from "./tallies.ts";
import { type ExperimentState, pendingOf, settledOf } from "./state.ts";
import type { ArmStatus, ExperimentStatus } from "../../streams/events/live_status.ts";
import { busiestUnitOf, limitFor } from "./advice.ts";
import { LEARNERS_SIDE } from "../../streams/events/verdicts.ts";
import { aimsOf } from "./aims.ts";
import { gateOf } from "./gate.ts";
import { armJudged } from "./referee.ts";
import { newTrial, type Trial } from "./trial.ts";
import { CHARTED_ARMS, sharesOf } from "./traffic.ts";
import { signOfMissing, whyFloorUnheard } from "./unheard.ts";

/** The status of an experiment, at a time that is by default that of its latest event. */
export function statusOf(standing: ExperimentState, now: number = standing.at): ExperimentStatus {
  const { header, arms, ledger, refuted, decisions, tallies, lastRewardAt } = standing;
  const { promised, doubt, requests } = standing;
  const [settled, pending] = [settledOf(standing), pendingOf(standing)];
  const [baselineShare, shareCause] = shareOf(standing);
  const trial = standing.trial ?? noTrial(standing);
  const { aims, announced } = trial;
  const unheard = whyFloorUnheard(standing, trial);
  const evidence = [...Object.values(refuted), doubt, unheard].flatMap((text) => text ?? []);
  const isSlackKnown = doubt === null && !unheard;
  const learnersSide = aims.hasContexts ? armJudged(trial, LEARNERS_SIDE) : null;
  const whole = structuredClone(
    {
      experiment: header.experiment,
      state: standing.state,
      baseline: header.spec.baseline,
      finishedWith: standing.finishedWith === null ? null : arms[standing.finishedWith].arm,
      winner: announced.winner === null ? null : arms[announced.winner].arm,
      ready: announced.ready,
      ...gateOf(standing, trial),
      missingReports: signOfMissing(standing, trial) ?? null,
      fault: null,
      learnersSide,
      goal: aims.metrics[aims.goal].name,
      until: aims.until,
      finish: aims.finish,
      metrics: aims.metrics.map((metric, index) => ({
        ...metric,
        window: lanesOf(header)[index].window,
        settled: tallies[index].settled,
        slackAtLeast: aims.named
          ? (isSlackKnown ? ledger?.report.floors?.[metric.name]?.slackAtLeast : null) ?? null
          : slackOf(standing),
        suggestedWindow: windowFor(tallies[index]),
      })),
      heldBy: standing.state === "running" && ledger?.report.heldBy || null,
      startedAt: header.at,
      reward: header.spec.reward,
      constraint: header.spec.constraint,
      guarantee: evidence.length > 0 ? "none" : promised.guarantee,
      guards: evidence.length > 0 ? [] : promised.guards,
      reasons: [...promised.reasons, ...evidence],
      doubt,
      assumptions: promised.assumptions.map((assumption) => ({
        ...assumption,
        statement: fullStatement(assumption, standing.limits, header.spec),
        refuted: assumption.name in refuted,
        evidence: refuted[assumption.name] ?? null,
      })),
      decisions,
      settled,
      pending,
      dropped: decisions - settled - pending,
      late: standing.late,
      unrecorded: requests.unrecorded,
      returning: requests.returning,
      unknownRewards: requests.unknownRewards,
      busiestUnit: busiestUnitOf(standing),
      unseen: requests.unseen,
      suggested: { window: windowFor(tallies[aims.goal]), baselineAtMost: limitFor(standing) },
      lastRewardAt,
      lastRewardAge: lastRewardAt === null ? null : Math.max(0, now - lastRewardAt) / 1000,
      baselineShare,
      shareCause,
      ledger: ledger?.compared ?? null,
      choices: standing.choices.map(({ wrapper, choice, weight, compared }) => ({
        wrapper,
        choice,
        weight,
        compared,
      })),
      slackAtLeast: isSlackKnown ? slackOf(standing) : null,
      gain: ledger?.report.gain ?? null,
      uncountedGain: ledger && standing.uncountedGain,
      arms: [],
      traffic: sharesOf(standing.traffic, arms.length),
    } satisfies ExperimentStatus,
  );
  // These are made afresh, and to copy thousands would hold up other experiments.
  return { ...whole, arms: arms.map((_, action) => armStatus(standing, trial, action)) };
}

/** Format 2 compared no arms. */
function noTrial({ header: { spec }, baselineArm, arms }: ExperimentState): Trial {
  const problem = { rewardRange: spec.reward.range };
  const aims = aimsOf({}, { problem, constraint: spec.constraint, dropsByDefault: false });
  return newTrial(aims, baselineArm, arms.length);
}

function armStatus({ arms, tallies }: ExperimentState, trial: Trial, action: number): ArmStatus {
  const { arm, decisions, spoiled, retired } = arms[action];
  const { metrics, history, ...judged } = armJudged(trial, action);
  const each = trial.aims.metrics.map(({ name }, i) =>
    [name, { ...metrics[name], ...armTally(tallies[i], action) }] as const
  );
  return {
    ...{ arm, decisions, spoiled, retired },
    ...armTally(tallies[trial.aims.goal], action),
    ...judged,
    metrics: Object.fromEntries(each),
    // The page draws no more, and thousands of histories would swamp the status.
    history: action < CHARTED_ARMS ? structuredClone(history) : [],
    whyDropped: trial.arms.get(action)?.dropped ?? null,
    restores: trial.arms.get(action)?.restores ?? 0,
  };
}

function shareOf(standing: ExperimentState): [number, ExperimentStatus["shareCause"]] {
  const { state, ledger, finishedWith, baselineArm } = standing;
  if (state === "finished") return [finishedWith === baselineArm ? 1 : 0, state];
  if (state === "paused") return [1, state];
  if (pendingOf(standing) >= standing.maxPending) return [1, "full"];
  if (!ledger) return [standing.recentShare, "wrappers"];
  return [ledger.report.baselineShare!, ledger.shareCause];
}

/** A wrapper's slack is above its own floor, which says nothing of a higher one. */
function slackOf({ ledger, doubt, header: { spec } }: ExperimentState): number | null {
  const keepsFloor = ledger && ledger.alpha <= (spec.constraint.alpha ?? -1) + 1e-12;
  return keepsFloor && doubt === null ? ledger.report.slackAtLeast ?? null : null;
}
