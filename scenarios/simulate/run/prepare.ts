import { environmentActor } from "../../../actors/environments/actor.ts";
import type { Environment } from "../../../actors/environments/environment.ts";
import { policyValue } from "../../../actors/environments/evaluate.ts";
import { gainPValue } from "../../../actors/environments/evidence/gain_p_value.ts";
import { underBaseline } from "../../../actors/environments/rounds.ts";
import { aimsOf } from "../../../actors/experiment/aims.ts";
import { monitorActor } from "../../../actors/monitors/actor.ts";
import { runMonitors } from "../../../actors/monitors/defaults.ts";
import { judgesOf } from "../../../actors/monitors/monitor.ts";
import { monitorSettingOf } from "../../../actors/monitors/setting.ts";
import { Agent } from "../../../streams/agent/agent.ts";
import { isBuiltIn } from "../../../streams/agent/isolation.ts";
import { checkedConstraint } from "../../../streams/agent/set_up.ts";
import { FORMAT_VERSION, type RunEvent, UNNUMBERED } from "../../../streams/events/events.ts";
import { type Provenance, referenceValue, type RunHeader } from "../../../streams/events/header.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { demandPlayableBaseline } from "../../../streams/model/playable.ts";
import {
  deterministic,
  type DeterministicPolicy,
  type MarkovPolicy,
} from "../../../streams/model/policy.ts";
import { isBandit } from "../../../streams/model/problem.ts";
import { Dispatcher } from "../../../streams/runtime/dispatcher.ts";
import { randomStream } from "../../../streams/runtime/random.ts";
import { isEarlierRelease } from "../../define/catalogue/earlier_defaults.ts";
import { VERSIONS } from "../../support/files/versions.ts";
import { type Boundary, driverActor } from "./driver.ts";
import { informAgent, lateFeedback } from "./feedback.ts";
import { judgeCostLimit, judgeGuarantee } from "./guarantee.ts";
import {
  goalConstraint,
  measuredOf,
  metricsActor,
  metricScorer,
  metricStandards,
} from "./metrics.ts";
import { rereadable } from "./offline.ts";
import { refereeActor } from "./referee.ts";
import { demandRunOptions, type RunOptions } from "./options.ts";
import { standardsOf } from "./standards.ts";

export type { RunOptions };

/** A run's options, with the way to end its learner's process if it has one. */
export type Parts = RunOptions & { readonly dismissLearner?: () => Promise<void> };

/** A run whose actors are all connected, before its first event. Subscribe, then play. */
export interface PreparedRun {
  readonly header: RunHeader;
  readonly baseline: MarkovPolicy;
  readonly environment: Environment;
  readonly dispatcher: Dispatcher;
  /** Folds an event of an earlier log into every actor. Give whole episodes, from `RunStarted`. */
  restore(event: RunEvent): void;
  /** The latest of those in which the plain operators did not choose as logged; else 0. */
  unrepeatedEpisode(): number;
  /** Plays on from what was restored, or else from the start. */
  play(boundary?: Boundary): Promise<Summary>;
  /** Ends the learner's process, if it has one. Whoever plays the run calls this afterwards. */
  dismiss(): Promise<void>;
}

const IN_CODE: Provenance = { scenario: null, settings: {}, files: [], dataDir: null };

/** Each group of a portfolio has its own luck, or under one seed they would all fail together. */
function luckOf(seed: number, group: string | undefined): number {
  if (group === undefined) return seed;
  return Math.floor(2 ** 32 * randomStream(seed, `group/${group}`)(0).uniform());
}

/**
 * Checks a run's parts against each other, decides its guarantee, and connects its actors. A run
 * that an earlier release planned is that release's, like one that it began.
 */
export function prepare(
  options: Parts,
  provenance: Provenance = IN_CODE,
  plannedBy: string = VERSIONS.belay,
): PreparedRun {
  demandRunOptions(options);
  const { learner, episodes, seed: given = 1, baseline: usual = options.environment.baseline } =
    options;
  const measured = measuredOf(options);
  const { named, environment: world = options.environment } = measured ?? {};
  const environment = usual && usual.kind !== "pevi" ? underBaseline(world, usual) : world;
  if (usual) demandPlayableBaseline(usual.kind === "pevi" ? usual.behaviour : usual, world.problem);
  const seed = luckOf(given, provenance.group);
  const { problem, labels, observedWinner } = environment;
  const history = rereadable(options.history ?? []);
  const hasHistory = !history[Symbol.iterator]().next().done;
  if (hasHistory && problem.contexts) {
    throw new InputError("history has no contexts, and this environment's rounds do; drop history");
  }
  const constraint = checkedConstraint(options.constraint ?? {}, named);
  const feedback = lateFeedback(
    named && options.metrics![named.metrics[named.goal].name].feedback || options.feedback,
  );
  const { baseline, standards } = standardsOf({ ...options, environment }, {
    ...constraint,
    ...measured && goalConstraint(measured),
  }, seed);
  const { offline, deltaLeft } = baseline;
  const { estimated } = standards;

  const comparesArms = isBandit(problem) && baseline.policy.kind === "deterministic" &&
    problem.noise === 0 && !problem.cost;
  if (!comparesArms && (options.finish === "auto" || options.until || options.tolerance)) {
    throw new InputError(
      "until, finish and tolerance compare a bandit's arms with the baseline's arm, and need " +
        "rewards within a range; drop them here",
    );
  }
  const agent = new Agent({
    comparesArms,
    // No wrapper guards what follows an automatic finish, so a false winner spends half of δ.
    deltaShare: options.finish === "auto" ? 0.5 : 1,
    problem,
    baseline: baseline.policy,
    constraint,
    learner,
    wrappers: options.wrappers,
    seed,
    named,
    late: feedback !== undefined || measured?.feedback.some(Boolean),
    history,
    baselineValue: baseline.credit,
    baselineGap: standards.optimalValue - baseline.credit,
    episodes,
    learned: (offline ?? estimated) && { behaviourValue: referenceValue(standards), deltaLeft },
  });
  const dispatcher = new Dispatcher();
  informAgent(agent, feedback !== undefined, dispatcher);
  const contextAt = environmentActor(environment, {
    baseline: baseline.policy,
    baselineValue: baseline.value,
    optimalValue: standards.optimalValue,
    seed,
    episodes,
    metrics: measured && metricScorer(measured, { seed, episodes }),
    estimated: estimated && {
      baseline: { value: baseline.value, error: estimated.baselineError },
      delta: constraint.delta,
    },
  }, dispatcher);
  const dropsByDefault = agent.wrappers.some(({ definition }) => definition.followsBaseline);
  const isEarlier = isEarlierRelease(plannedBy);
  if (isEarlier) agent.continueEarlierRelease();
  // A winner that takes over shares with the wrappers what a learned baseline has left of δ.
  const delta = options.finish === "auto" ? deltaLeft : constraint.delta;
  const aims = comparesArms && !isEarlier
    ? aimsOf(options, { problem, constraint: { ...constraint, delta }, dropsByDefault, named })
    : undefined;
  const byMetric = measured && { metricStandards: metricStandards(measured, { seed, episodes }) };
  const setting = monitorSettingOf({ ...standards, aims, ...byMetric });
  const judges = judgesOf(runMonitors(options.monitors, setting), setting);
  monitorActor(judges, dispatcher);
  const settleMetrics = measured && metricsActor(measured, seed, agent, dispatcher);
  let referee = aims &&
    refereeActor(aims, problem, baseline.policy as DeterministicPolicy, agent, dispatcher);
  function publishDue(episodes: number, isLast: boolean): void {
    settleMetrics?.(episodes);
    referee?.(episodes, isLast);
  }
  const drive = driverActor(
    { agent, contextAt, publishDue, judges: estimated && judges },
    dispatcher,
  );

  const { baselineValue, behaviourValue, optimalValue, floor, ...rare } = standards;
  const evidence = { environment, baseline, standards, seed, episodes, hasHistory, aims, measured };
  // A wrapper, or a user's variant of the learner, may play what the learner never checked.
  const keepsCostLimit = learner.keepsCostLimit && isBuiltIn(learner) &&
    agent.wrappers.length === 0 && !agent.hasPlainOperators;
  const header: RunHeader = {
    agent: options.name ?? learner.name,
    seed: given,
    episodes,
    versions: isEarlier ? { ...VERSIONS, belay: plannedBy } : VERSIONS,
    baselineValue,
    behaviourValue,
    optimalValue,
    observedWinner: observedWinner === undefined ? null : {
      arm: labels.actions[observedWinner],
      value: policyValue(environment, deterministic([[observedWinner]])),
    },
    fitted: environment.fitted ?? false,
    ...environment.sample && { gainPValue: gainPValue(environment, baseline.policy) },
    floor,
    delta: constraint.delta,
    ...keepsCostLimit
      ? judgeCostLimit(learner, evidence)
      : judgeGuarantee({ ...evidence, wrappers: agent.wrappers }),
    monitors: judges.map(({ info }) => info),
    ...provenance,
    labels,
    ...rare,
    ...feedback && { feedback },
    ...aims && { aims },
    ...byMetric,
  };
  let started = false;
  return {
    header,
    baseline: baseline.policy,
    environment,
    dispatcher,
    unrepeatedEpisode: () => agent.unrepeatedEpisode,
    dismiss: async () => await options.dismissLearner?.(),
    restore(event: RunEvent): void {
      started = true;
      if (event.type === "RunStarted") agent.continueFormat(event.formatVersion);
      if (event.type === "RunStarted" && isEarlierRelease(event.versions.belay)) {
        agent.continueEarlierRelease();
        referee = undefined;
      }
      dispatcher.restore(event);
    },
    play(boundary: Boundary = {}): Promise<Summary> {
      if (!started) {
        const fact = {
          seq: UNNUMBERED,
          type: "RunStarted",
          formatVersion: FORMAT_VERSION,
        } as const;
        dispatcher.publish({ ...fact, ...header, baseline: baseline.policy });
      }
      started = true;
      return drive(boundary);
    },
  };
}
