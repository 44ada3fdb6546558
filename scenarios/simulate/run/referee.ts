import { matchesOf } from "../../../actors/experiment/matches.ts";
import { compareMetric } from "../../../actors/experiment/measure.ts";
import { armJudged, referee } from "../../../actors/experiment/referee.ts";
import { addMeasurement, evolveTrial, newTrial } from "../../../actors/experiment/trial.ts";
import type { Agent } from "../../../streams/agent/agent.ts";
import { UNNUMBERED } from "../../../streams/events/events.ts";
import { TRIAL_EVENTS } from "../../../streams/events/notices.ts";
import { LEARNERS_SIDE } from "../../../streams/events/verdicts.ts";
import type { Aims } from "../../../streams/model/aims.ts";
import { baselineIn } from "../../../streams/model/context.ts";
import type { DeterministicPolicy } from "../../../streams/model/policy.ts";
import type { Problem } from "../../../streams/model/problem.ts";
import type { Dispatcher } from "../../../streams/runtime/dispatcher.ts";

const seq = UNNUMBERED;

/**
 * Compares a simulated bandit's arms with the baseline, from the settled outcomes alone. It gives
 * back the way to publish what it has found, before an episode and at the run's end.
 */
export function refereeActor(
  aims: Aims,
  { actions, contexts }: Problem,
  baseline: DeterministicPolicy,
  agent: Agent,
  dispatcher: Dispatcher,
): (episodes: number, isLast: boolean) => void {
  const trial = newTrial(aims, baseline.actions[0][0], actions);
  let isFinished = false;
  agent.onSettled(({ proposed: { context }, committed: { policy }, outcome }) => {
    const { episode, actions: [action], rewards: [value], side } = outcome;
    const usual = (baselineIn(context, baseline) as DeterministicPolicy).actions[0][0];
    const onBaseline = action === usual;
    if (aims.named || isFinished || policy.kind === "deterministic" && !onBaseline) return;
    const all = matchesOf(policy, { action, side }, usual, aims.hasContexts);
    // Where the baseline's arm varies, no arm has one thing to be compared with.
    const matches = contexts?.baselineArm ? all.filter(([arm]) => arm === LEARNERS_SIDE) : all;
    const segment = context?.segment;
    addMeasurement(trial, {
      episode,
      metric: 0,
      onBaseline,
      matches,
      value,
      silent: false,
      segment,
    });
  });
  dispatcher.fold(["MetricSettled"], (event) => isFinished || compareMetric(trial, event));
  dispatcher.fold(["PolicyProposed"], (event) => evolveTrial(trial, event));
  dispatcher.fold(TRIAL_EVENTS, (event) => {
    evolveTrial(trial, event);
    agent.hearVerdict(event);
  });
  dispatcher.fold(["RunFinished"], (event) => {
    isFinished = true;
    agent.hearVerdict(event);
  });
  const drain = dispatcher.drain.bind(dispatcher);
  return (decisions, isLast) => {
    if (!isFinished) referee(trial, decisions, drain);
    const { winner, ready } = trial.announced;
    const isDue = ready && aims.finish === "auto" && !isFinished;
    if (isDue && !agent.reports().some((report) => Object.keys(report?.refuted ?? {}).length > 0)) {
      drain([{ seq, type: "RunFinished", decisions, action: winner! }]);
    }
    if (!isLast || trial.arms.size === 0) return;
    const arms = Array.from({ length: actions }, (_, arm) => armJudged(trial, arm));
    drain([{
      seq,
      type: "ArmsJudged",
      arms,
      ...contexts && { learnersSide: armJudged(trial, LEARNERS_SIDE) },
    }]);
  };
}
