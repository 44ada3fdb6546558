// After a change here, `deno task schema` brings /openapi.json up to date.
import type { Metric } from "../model/aims.ts";
import type { Constraint, Guarantee } from "./header.ts";
import type { ArmJudged, Judged } from "./verdicts.ts";
import type { Comparison, Interval, ShareCause } from "./wrapper_report.ts";

/**
 * @asType integer
 * @internal
 */
export type Count = number;

/** What one arm has been reported to earn, on one metric. */
export interface ArmTally {
  /** How many of its decisions have settled with a value. */
  readonly settled: Count;
  /** Their mean reward as recorded; null before the first. */
  readonly mean: number | null;
  /** How many of them settled with the default, since no reward came. */
  readonly defaults: Count;
  /** `defaults` as a share of `settled`; null before the first. */
  readonly defaultShare: number | null;
  /** How many of its rewards were clipped to the range. */
  readonly clipped: Count;
  /** How many of its rewards came after their decision had settled. */
  readonly late: Count;
  /** The total that its settled units were reported to earn, less what was counted. */
  readonly uncounted: number;
}

/** A metric, and where it stands. */
export interface MetricStatus extends Metric {
  /** How long a decision waits for it, in milliseconds. */
  readonly window: number;
  /** How many decisions it has settled for. */
  readonly settled: Count;
  /** The least that its total stands on the good side of its floor; null without one. */
  readonly slackAtLeast: number | null;
  /** A window that would have caught 95% of its late reports, if there are any. */
  readonly suggestedWindow: number | null;
}

/** How one arm has fared, and where it stands beside the baseline. */
export interface ArmStatus extends ArmJudged, ArmTally {
  /** The same for each metric, by name. The fields beside this are the goal's. */
  readonly metrics: Readonly<Record<string, Judged & ArmTally>>;
  /** Its name. */
  readonly arm: string;
  /** How many decisions served it. */
  readonly decisions: Count;
  /** How many of them may have shown the baseline in its place. */
  readonly spoiled: Count;
  /** While it is dropped, a sentence that says why. */
  readonly whyDropped: string | null;
  /** How many times it has been restored after a drop. */
  readonly restores: Count;
  /** Whether the file has left it out. */
  readonly retired: boolean;
}

/** An assumption, and whether it still stands. */
export interface AssumptionStatus {
  /** Which it is, such as `baselineAtMost`. */
  readonly name: string;
  /** A sentence for people. */
  readonly statement: string;
  /** Whether the guard tests it against the rewards as they come. */
  readonly tested: boolean;
  /** Whether the rewards have contradicted it, which is for good. */
  readonly refuted: boolean;
  /** If so, a sentence that says how. */
  readonly evidence: string | null;
}

/** Where an experiment stands. It is plain JSON. */
export interface ExperimentStatus {
  /** Its name. */
  readonly experiment: string;
  /** Whether it is deciding. */
  readonly state: "running" | "paused" | "finished";
  /** The baseline's arm. */
  readonly baseline: string;
  /** The arm that everyone gets, once it has finished. */
  readonly finishedWith: string | null;
  /** An arm that is proven all that a winner must be; among several, the learner's favourite. */
  readonly winner: string | null;
  /** Whether the learner has settled on the winners, so that the experiment is ready to finish. */
  readonly ready: boolean;
  /** For a deployment's gate: `pass` with a ready winner, `fail` if none is to come, else `wait`. */
  readonly verdict: "pass" | "fail" | "wait";
  /** A sentence that says why. */
  readonly whyVerdict: string;
  /** A sign that reports are missing, which holds a win back and may flatter the gain. */
  readonly missingReports: string | null;
  /** With contexts, where no arm wins for everyone: all that the learner proposed, as one arm. */
  readonly learnersSide: ArmJudged | null;
  /** The name of the metric that the learner seeks. */
  readonly goal: string;
  /** What a winner must be proven on the goal. */
  readonly until: "better" | "no-worse";
  /** Whether it finishes by itself on a ready winner. */
  readonly finish: "auto" | "manual";
  /** What its arms are judged by. */
  readonly metrics: readonly MetricStatus[];
  /** With named metrics, the one whose floor holds the traffic back, if any does. */
  readonly heldBy: string | null;
  /** When it first started, in milliseconds since 1970. */
  readonly startedAt: number;
  /** As in the file, with the window in milliseconds. */
  readonly reward: {
    readonly range: readonly [least: number, most: number];
    readonly window: number;
    readonly default: number;
    readonly clip: boolean;
  };
  /** As in the file. */
  readonly constraint: {
    readonly alpha?: number;
    readonly floor?: number;
    readonly delta: number;
    readonly allowance: number;
  };
  /** What is promised if the assumptions hold. It is `none` once one is refuted, and under a `doubt`. */
  readonly guarantee: Guarantee;
  /** The constraints that the guarantee covers. */
  readonly guards: readonly Constraint[];
  /** Why the guarantee is not `certified`. */
  readonly reasons: readonly string[];
  /** While late or clipped rewards suggest that the floor is broken, a sentence that says so. */
  readonly doubt: string | null;
  /** While it has failed, hangs or is catching up, why: new units get the baseline, unrecorded. */
  readonly fault: string | null;
  /** What the guarantee rests on. */
  readonly assumptions: readonly AssumptionStatus[];
  /** How many decisions have been made. */
  readonly decisions: Count;
  /** How many of them have settled. */
  readonly settled: Count;
  /** How many are waiting to. */
  readonly pending: Count;
  /** How many were pending when it finished. */
  readonly dropped: Count;
  /** How many rewards came after their decision had settled. */
  readonly late: Count;
  /** How many requests for new units got the baseline with no decision. */
  readonly unrecorded: Count;
  /** How many requests came from units whose decision had settled. */
  readonly returning: Count;
  /** How many rewards came for units that have no decision. */
  readonly unknownRewards: Count;
  /** A unit that has made a tenth of the requests or more, by its decision's number. */
  readonly busiestUnit: { readonly decision: Count; readonly share: number } | null;
  /** Values of new units' features that the file does not declare. Null stands for all the rest. */
  readonly unseen: readonly {
    readonly feature: string;
    readonly value: string | null;
    readonly count: Count;
  }[];
  /** Settings that would have served better; each is null while the file's will do. */
  readonly suggested: {
    /** A window, in milliseconds, that would have caught 95% of the late rewards. */
    readonly window: number | null;
    /** A limit nearer to what the baseline earns. */
    readonly baselineAtMost: number | null;
  };
  /** When a reward last came, in milliseconds since 1970; null if none has. */
  readonly lastRewardAt: number | null;
  /** How many seconds ago that was. */
  readonly lastRewardAge: number | null;
  /**
   * The share of new units that is kept for the baseline. With a `ledger` it is that of the next
   * decision; without, the baseline's share of about the last hundred.
   */
  readonly baselineShare: number;
  /**
   * What sets that share. The experiment is `paused`, `finished`, or `full` of pending decisions.
   * With a `ledger`: no savings are proven (`unproven`), they are staked on `pending` decisions,
   * they are still small (`caution`), `uncounted` rewards take from them, or the share is down to
   * the `holdout`. Otherwise it is the `wrappers`, whose numbers are in `choices`.
   */
  readonly shareCause: ShareCause | "paused" | "finished" | "full" | "wrappers";
  /**
   * The numbers for the next decision, such as `past` and `baselineAtMost`, of a wrapper that
   * reports a ledger. Without one it is null, as are `slackAtLeast`, `gain` and `uncountedGain`.
   * With a ledger for each segment, they are totals, and `share` is the mean over traffic.
   */
  readonly ledger: Comparison | null;
  /** What each wrapper chose in the latest decision, and the numbers that it compared. */
  readonly choices: readonly {
    readonly wrapper: string;
    readonly choice: string;
    readonly weight: number;
    readonly compared: Comparison;
  }[];
  /** The least that total value stands above the floor, pending decisions too. */
  readonly slackAtLeast: number | null;
  /** The settled decisions' total gain over the baseline, readable at any time. */
  readonly gain: Interval | null;
  /** The estimated gain in the rewards that came late or were clipped. */
  readonly uncountedGain: number | null;
  /** Every arm that it has had. */
  readonly arms: readonly ArmStatus[];
  /** At most 120 equal stretches, oldest first. Those with no decision are left out. */
  readonly traffic: readonly {
    /** Its start, in milliseconds since 1970. */
    readonly from: number;
    /** Its end, likewise. */
    readonly to: number;
    /** How many decisions were made in it. */
    readonly decisions: Count;
    /** Each arm's share of them, in the order of `arms`. Arms past the 64th have no entry. */
    readonly shares: readonly number[];
  }[];
}

/** The decisions of one stretch of time. */
export type TrafficSpan = ExperimentStatus["traffic"][number];
