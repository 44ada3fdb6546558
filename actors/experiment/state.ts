import { type Lane, lanesOf } from "./lanes.ts";
import { firstLimits, type Limit, setLimit } from "./limits.ts";
import { compareMetric } from "./measure.ts";
import { evolveTallies, noTallies, type Tallies } from "./tallies.ts";
import type { MixtureChosen } from "../../streams/events/events.ts";
import {
  type AddedCategory,
  type ArmServed,
  type ArmSpec,
  type ComponentSpec,
  firstArms,
  type GuardStarted,
  type LedgerReading,
  type LiveEvent,
  type Promised,
} from "../../streams/events/live.ts";
import { addRequests, forgetUnseen, noRequests, type RequestTotals } from "./requests.ts";
import {
  addLeftOut,
  addMeasurement,
  changeAims,
  evolveTrial,
  newTrial,
  reviseMeasurement,
  setRetired,
  type Trial,
} from "./trial.ts";
import { addTraffic, noTraffic, type Traffic } from "./traffic.ts";

export interface ArmState extends ArmSpec {
  retired: boolean;
  /** In format 2, which did not record who asked: it was last retired after this decision. */
  retiredAfter: number;
  decisions: number;
  spoiled: number;
}

/** The fold of a live history, apart from the agent. It is plain data, and does not grow. */
export interface ExperimentState {
  readonly header: GuardStarted;
  /** The `seq` that is due. */
  next: number;
  /** The format that its events are being written in. */
  formatVersion: number;
  promised: Promised;
  /** For each metric. */
  readonly limits: readonly Limit[];
  state: "running" | "paused" | "finished";
  readonly baselineArm: number;
  finishedWith: number | null;
  learner: ComponentSpec;
  maxPending: number;
  readonly arms: ArmState[];
  /** The categories that its features have gained, in order. */
  readonly categories: AddedCategory[];
  decisions: number;
  /** How many decisions have settled on the goal. */
  settled: number;
  late: number;
  /** For each metric. */
  readonly tallies: readonly Tallies[];
  /** The estimated gain over the baseline, in the rewards that were not counted. */
  uncountedGain: number;
  readonly requests: RequestTotals;
  /** In format 2, how many decisions had been made at the latest pause. */
  pausedAfter: number;
  /** The clock at the latest event that read it, and all the downtime until then. */
  at: number;
  downtime: number;
  lastRewardAt: number | null;
  /** The baseline's share of the latest decisions, the older of which fade. */
  recentShare: number;
  choices: MixtureChosen[];
  ledger: LedgerReading | null;
  /** Whether the wrappers have heard anything since they were last asked where they stand. */
  hasMoved: boolean;
  /** The evidence against each refuted assumption. */
  readonly refuted: Record<string, string>;
  doubt: string | null;
  /** The comparisons of its arms, which format 2 had not, and the decisions made before they began. */
  trial: Trial | undefined;
  comparedAfter: number;
  readonly traffic: Traffic;
}

const RECENT = 100;

function newArm({ arm, value }: ArmSpec): ArmState {
  return { arm, value, retired: false, retiredAfter: 0, decisions: 0, spoiled: 0 };
}

export function initialExperiment(header: GuardStarted): ExperimentState {
  const { spec, at } = header;
  const arms = firstArms(spec).map(newArm);
  const baselineArm = arms.findIndex(({ arm }) => arm === spec.baseline);
  return {
    header,
    next: 1,
    formatVersion: header.formatVersion,
    promised: header,
    limits: firstLimits(spec),
    state: "running",
    baselineArm,
    finishedWith: null,
    learner: spec.learner,
    maxPending: spec.maxPending,
    arms,
    categories: [],
    decisions: 0,
    settled: 0,
    late: 0,
    tallies: lanesOf(header).map(noTallies),
    uncountedGain: 0,
    requests: noRequests(),
    pausedAfter: 0,
    at,
    downtime: 0,
    lastRewardAt: null,
    recentShare: 1,
    choices: [],
    ledger: null,
    hasMoved: true,
    refuted: {},
    doubt: null,
    trial: header.aims && newTrial(header.aims, baselineArm, arms.length),
    comparedAfter: 0,
    traffic: noTraffic(at),
  };
}

/** Takes in the next event, in place. Give no standing with the first. */
export function evolveExperiment(
  standing: ExperimentState | undefined,
  event: LiveEvent,
): ExperimentState {
  if (!standing) return initialExperiment(event as GuardStarted);
  standing.next++;
  compare(standing, event);
  evolveTallies(standing.tallies, lanesOf(standing.header), event);
  switch (event.type) {
    case "PolicyProposed":
      standing.choices = [];
      standing.hasMoved = true;
      return standing;
    case "MixtureChosen":
      standing.choices.push(event);
      return standing;
    case "MetricSettled":
    case "VerdictReached":
    case "ArmDropped":
    case "WinnerChanged":
      standing.hasMoved = true;
      return standing;
    case "LCBComputed":
    case "PolicyCommitted":
      return standing;
    case "EpisodeCompleted":
      if (event.spoiled && goalOf(standing).isGraded(event.episode)) {
        standing.arms[event.actions[0]].spoiled++;
      }
      return standing;
    case "LedgerRead":
      standing.ledger = event;
      standing.hasMoved = false;
      return standing;
    case "RewardUncounted":
      standing.hasMoved = true;
      if (event.metric === goalOf(standing).metric) {
        const { better, graded = 1 } = goalOf(standing);
        standing.uncountedGain += (better === "lower" ? -1 : 1) * (event.after - event.before) *
          (1 - event.weight) / graded;
      }
      return standing;
    case "BaselineLimitChanged":
      standing.hasMoved = true;
      setLimit(standing.limits[event.metric ?? 0], event.baselineAtMost, standing.decisions);
      return standing;
    case "DoubtChanged":
      standing.doubt = event.evidence;
      break;
    case "RequestsCounted":
      addRequests(standing.requests, event);
      break;
    case "ArmServed":
      serve(standing, event);
      break;
    case "DecisionSettled":
      standing.settled++;
      standing.hasMoved = true;
      break;
    case "RewardCameLate":
      standing.late++;
      standing.lastRewardAt = event.at;
      break;
    case "RewardReported":
      standing.lastRewardAt = event.at;
      break;
    case "GuardRestarted":
      standing.maxPending = event.maxPending;
      standing.formatVersion = event.formatVersion ?? 2;
      standing.promised = event.promised ?? standing.promised;
      standing.downtime += event.downtime;
      break;
    case "ClockJumped":
      standing.downtime += event.downtime;
      break;
    case "AssumptionRefuted":
      standing.refuted[event.assumption] = event.evidence;
      break;
    case "ArmAdded":
      if (event.action === standing.arms.length) standing.arms.push(newArm(event));
      else standing.arms[event.action].retired = false;
      break;
    case "ArmRetired":
      standing.arms[event.action].retired = true;
      if (standing.formatVersion < 3) standing.arms[event.action].retiredAfter = standing.decisions;
      break;
    case "CategoryAdded":
      standing.categories.push({ feature: event.feature, category: event.category });
      forgetUnseen(standing.requests, event.feature);
      break;
    case "LearnerChanged":
      standing.learner = event.learner;
      break;
    case "GuardPaused":
      standing.state = "paused";
      if (standing.formatVersion < 3) standing.pausedAfter = standing.decisions;
      break;
    case "GuardResumed":
      standing.state = "running";
      break;
    case "GuardFinished":
      standing.state = "finished";
      standing.finishedWith = event.action;
      break;
  }
  standing.at = event.at;
  return standing;
}

/** Gives the comparisons their share of an event. */
function compare(standing: ExperimentState, event: LiveEvent): void {
  const { trial, baselineArm, arms } = standing;
  if (event.type === "GuardRestarted" && event.aims) {
    if (trial) return changeAims(trial, event.aims);
    const begun = standing.trial = newTrial(event.aims, baselineArm, arms.length);
    standing.comparedAfter = standing.decisions;
    arms.forEach(({ retired }, action) => retired && setRetired(begun, action, true));
  }
  if (!trial) return;
  switch (event.type) {
    case "DecisionSettled": {
      const { episode, action, reward: value, defaulted: silent, matches, segment } = event;
      if (event.leftOut) addLeftOut(trial, episode, 0, event.leftOut);
      const onBaseline = action === baselineArm;
      return matches &&
        addMeasurement(trial, { episode, metric: 0, onBaseline, matches, value, silent, segment });
    }
    case "MetricSettled":
      return compareMetric(trial, event);
    case "RewardUncounted":
      return reviseMeasurement(
        trial,
        event.metric ?? 0,
        event.matches ?? [],
        event.after - event.before,
      );
    case "ArmAdded":
    case "ArmRetired":
      return setRetired(trial, event.action, event.type === "ArmRetired", standing.decisions);
    case "PolicyProposed":
    case "VerdictReached":
    case "ArmDropped":
    case "ArmRestored":
    case "WinnerChanged":
      return evolveTrial(trial, event);
  }
}

function goalOf({ header }: ExperimentState): Lane {
  return lanesOf(header)[header.aims?.goal ?? 0];
}

function serve(standing: ExperimentState, { action, diverted, at }: ArmServed): void {
  const served = diverted ? standing.baselineArm : action;
  standing.arms[served].decisions++;
  const surprise = (served === standing.baselineArm ? 1 : 0) - standing.recentShare;
  standing.recentShare += surprise / Math.min(++standing.decisions, RECENT);
  addTraffic(standing.traffic, at, served);
}

/** How many decisions have settled on every metric. */
export function settledOf({ tallies }: ExperimentState): number {
  let least = Infinity;
  for (let i = 0; i < tallies.length; i++) least = Math.min(least, tallies[i].settled);
  return least;
}

export function pendingOf(standing: ExperimentState): number {
  return standing.state === "finished" ? 0 : standing.decisions - settledOf(standing);
}
