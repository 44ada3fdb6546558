import type { Comparison, MixtureChosen } from "./events.ts";
import {
  type ArmServed,
  type ArmSpec,
  type AssumptionName,
  type ComponentSpec,
  firstArms,
  type GuardStarted,
  type LiveEvent,
} from "./live.ts";
import { addTraffic, noTraffic, type Traffic } from "./live_traffic.ts";

export interface ArmStanding extends ArmSpec {
  retired: boolean;
  /** It was last brought back after this decision, so it was retired while earlier ones waited. */
  returnedAfter: number;
  decisions: number;
  settled: number;
  sum: number;
  defaults: number;
  spoiled: number;
}

/** The fold of a live history, apart from the agent. It is plain data, and does not grow. */
export interface Standing {
  readonly header: GuardStarted;
  /** The `seq` that is due. */
  next: number;
  state: "running" | "paused" | "finished";
  readonly baselineArm: number;
  finishedWith: number | null;
  learner: ComponentSpec;
  maxPending: number;
  readonly arms: ArmStanding[];
  decisions: number;
  settled: number;
  late: number;
  unrecorded: number;
  /** How many decisions had been made at the latest pause. */
  pausedAfter: number;
  /** The clock at the latest event that read it, and all the downtime until then. */
  at: number;
  downtime: number;
  lastRewardAt: number | null;
  /** The baseline's share of the latest decisions, the older of which fade. */
  recentShare: number;
  choices: MixtureChosen[];
  ledger: Comparison | null;
  /** The evidence against each refuted assumption. */
  readonly refuted: Partial<Record<AssumptionName, string>>;
  readonly traffic: Traffic;
}

const RECENT = 100;

function newArm({ arm, value }: ArmSpec): ArmStanding {
  const counts = { decisions: 0, settled: 0, sum: 0, defaults: 0, spoiled: 0 };
  return { arm, value, retired: false, returnedAfter: 0, ...counts };
}

export function startStanding(header: GuardStarted): Standing {
  const { spec, at } = header;
  const arms = firstArms(spec).map(newArm);
  return {
    header,
    next: 1,
    state: "running",
    baselineArm: arms.findIndex(({ arm }) => arm === spec.baseline),
    finishedWith: null,
    learner: spec.learner,
    maxPending: spec.maxPending,
    arms,
    decisions: 0,
    settled: 0,
    late: 0,
    unrecorded: 0,
    pausedAfter: 0,
    at,
    downtime: 0,
    lastRewardAt: null,
    recentShare: 1,
    choices: [],
    ledger: null,
    refuted: {},
    traffic: noTraffic(at),
  };
}

/** Takes in the next event, in place. Give no standing with the first. */
export function evolveStanding(standing: Standing | undefined, event: LiveEvent): Standing {
  if (!standing) return startStanding(event as GuardStarted);
  standing.next++;
  switch (event.type) {
    case "PolicyProposed":
      standing.choices = [];
      return standing;
    case "MixtureChosen":
      standing.choices.push(event);
      return standing;
    case "LCBComputed":
    case "PolicyCommitted":
      return standing;
    case "EpisodeCompleted":
      if (event.spoiled) standing.arms[event.actions[0]].spoiled++;
      return standing;
    case "LedgerRead":
      standing.ledger = event.compared;
      return standing;
    case "ArmServed":
      serve(standing, event);
      break;
    case "DecisionSettled": {
      const arm = standing.arms[event.action];
      standing.settled++;
      arm.settled++;
      arm.sum += event.reward;
      if (event.defaulted) arm.defaults++;
      break;
    }
    case "RewardCameLate":
      standing.late++;
      standing.lastRewardAt = event.at;
      break;
    case "RewardReported":
      standing.lastRewardAt = event.at;
      break;
    case "GuardRestarted":
      standing.maxPending = event.maxPending;
      standing.downtime += event.downtime;
      break;
    case "ClockJumped":
      standing.downtime += event.downtime;
      break;
    case "AssumptionRefuted":
      standing.refuted[event.assumption] = event.evidence;
      break;
    case "UnitsUnrecorded":
      standing.unrecorded += event.count;
      break;
    case "ArmAdded":
      if (event.action === standing.arms.length) standing.arms.push(newArm(event));
      else {
        standing.arms[event.action].retired = false;
        standing.arms[event.action].returnedAfter = standing.decisions;
      }
      break;
    case "ArmRetired":
      standing.arms[event.action].retired = true;
      break;
    case "LearnerChanged":
      standing.learner = event.learner;
      break;
    case "GuardPaused":
      standing.state = "paused";
      standing.pausedAfter = standing.decisions;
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

function serve(standing: Standing, { action, diverted, at }: ArmServed): void {
  const served = diverted ? standing.baselineArm : action;
  standing.arms[served].decisions++;
  const surprise = (served === standing.baselineArm ? 1 : 0) - standing.recentShare;
  standing.recentShare += surprise / Math.min(++standing.decisions, RECENT);
  addTraffic(standing.traffic, at, served);
}

export function pendingOf({ state, decisions, settled }: Standing): number {
  return state === "finished" ? 0 : decisions - settled;
}
