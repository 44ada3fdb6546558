// The events that only a live experiment has, described as in descriptions.ts. An episode is a
// decision, and `at` is the clock's reading, in milliseconds since 1970.

import { SIDE } from "./descriptions.ts";

const BETWEEN = { between: "between" } as const;

/** What an experiment promises, if its assumptions hold. */
export const PROMISED = {
  guarantee: "guarantee",
  guards: "constraint[]",
  /** Why the guarantee is not `certified`. */
  reasons: "text[]",
  assumptions: "assumption[]",
} as const;

/** What a report of a reward has. */
const REWARDED = {
  at: "time",
  /** With named metrics, the index of the one reported, by whose window it is pending or late. */
  metric: "count?",
  /** The unit's whole reward from here on. */
  reward: "real",
  final: "flag?",
  fallback: "flag?",
  /** If an amount was added: the keyed hash of its id, and the amount. */
  id: "text?",
  add: "real?",
} as const;

/** Each is a `Description`. */
export const LIVE_EVENTS = {
  /** The first event of a live history, where a simulated one has `RunStarted`. */
  GuardStarted: {
    live: { start: "between" },
    fields: {
      at: "time",
      formatVersion: "count",
      experiment: "text",
      seed: "count",
      versions: "versions",
      spec: "experiment",
      /** The user's modules that the spec names. */
      files: "file[]",
      /** Pulls the baseline's arm. Arms count from 0, in the spec's order and then as added. */
      baseline: "baseline",
      ...PROMISED,
      /** What its arms are judged by. Format 2 judged none. */
      aims: "aims?",
      /** What is kept of the spec's `history`, for the learner alone. */
      warmStart: {
        optional: {
          /** The rows that were used, and those left out since their arms are not the spec's. */
          rows: "count",
          leftOut: "count",
          /** A sample of them, with each metric's value, or the reward. */
          examples: {
            each: { action: "count", context: "context?", values: { each: "real|null" } },
          },
        },
      },
    },
  },
  /** The guard came back. Every open window is extended by the milliseconds that it was down. */
  GuardRestarted: {
    live: BETWEEN,
    fields: {
      at: "time",
      downtime: "time",
      versions: "versions",
      /** As the file has it from here on. */
      maxPending: "count",
      /** The format of the events from here on. Format 2 has neither this nor `promised`. */
      formatVersion: "count?",
      promised: { optional: PROMISED },
      aims: "aims?",
    },
  },
  /** The clock leapt, or the process stood still. Windows take no notice of these milliseconds. */
  ClockJumped: { live: BETWEEN, fields: { at: "time", downtime: "time" } },
  /** The last event of a decision: the coins were tossed, and a unit was given an arm. */
  ArmServed: {
    live: { committed: "between" },
    episode: "latest",
    fields: {
      at: "time",
      /** The unit's keyed hash. */
      unit: "hash",
      /** The arm that the committed policy drew. */
      action: "count",
      side: SIDE,
      /** The chance of the arm that was served. See `drawn`, in `PolicyCommitted`. */
      probability: "real",
      /** The window closes when the clock, less all downtime since the start, reaches this. */
      due: "time",
      /** The policy leaned on a retired arm, so the baseline was served whatever it drew. */
      diverted: "flag?",
    },
  },
  /** A reward came for a pending decision. */
  RewardReported: {
    live: BETWEEN,
    episode: "pending",
    fields: {
      ...REWARDED,
      /** If `reward` has been clipped: the whole, and the unit's arm. */
      total: "real?",
      action: "count?",
    },
  },
  /** A reward for a pending decision was out of range, where `clip` is off. It does not count. */
  RewardRefused: { live: BETWEEN, episode: "pending", fields: REWARDED },
  /** A reward came for a decision that had settled. It does not count. */
  RewardCameLate: {
    live: BETWEEN,
    episode: "settled",
    fields: {
      ...REWARDED,
      /** The unit's arm, and how many milliseconds had passed since its window closed. */
      action: "count?",
      lateBy: "time?",
    },
  },
  RewardUncounted: {
    live: BETWEEN,
    episode: "settled",
    fields: {
      metric: "count?",
      /** The arm that was served. */
      action: "count",
      /** The unit's segment, where there are any. */
      segment: "count?",
      /** The reward that it settled with. */
      counted: "real",
      /** Its latest total less that, until now and from now on. */
      before: "real",
      /** See `before`. */
      after: "real",
      /** 1 over the baseline's chance if the unit drew the baseline, and otherwise 0. */
      weight: "real",
      /** The comparisons that the decision is in. */
      matches: "match[]?",
    },
  },
  /** A pending decision's unit asked during a pause, or after its arm was retired or dropped. */
  BaselineShown: { live: BETWEEN, episode: "made", fields: { at: "time" } },
  BaselineLimitChanged: {
    live: BETWEEN,
    fields: {
      /** The new limit; null for none but the greatest reward. */
      baselineAtMost: "real|null",
      /** With named metrics, the one whose floor it is. Where lower is better, it is `armsAtMost`. */
      metric: "count?",
    },
  },
  /** The outcome is final. The decision's `EpisodeCompleted` follows at once. */
  DecisionSettled: {
    live: { between: "settling" },
    episode: "settles",
    fields: {
      at: "time",
      /** The arm that was served. */
      action: "count",
      reward: "real",
      /** No reward came, so it has the default. */
      defaulted: "flag",
      /** The comparisons that it is in. Absent if its unit may have been shown another arm. */
      matches: "match[]?",
      /** Those that it would otherwise have been in. */
      leftOut: "match[]?",
      segment: "count?",
    },
  },
  /** Where a wrapper that keeps a share for the baseline stands, before its next decision. */
  LedgerRead: {
    live: BETWEEN,
    fields: {
      /** Its own terms. */
      compared: "comparison",
      /** What they come to. */
      report: "report",
      /** What sets that share. */
      shareCause: "shareCause",
      /** The α of the floor that its slack stands above. */
      alpha: "real",
    },
  },
  /** The rewards contradict an assumption, by a test at level 0.001 that is valid at all times. */
  AssumptionRefuted: {
    live: BETWEEN,
    episode: "made",
    fields: {
      at: "time",
      assumption: "assumptionName",
      /** A sentence for people. */
      evidence: "text",
    },
  },
  /** A sign that the floor is broken has appeared, or has gone. */
  DoubtChanged: {
    live: BETWEEN,
    fields: {
      at: "time",
      /** A sentence for people; null once it has gone. */
      evidence: "text|null",
    },
  },
  /** The requests that left no other event, since the last such event. */
  RequestsCounted: {
    live: BETWEEN,
    fields: {
      at: "time",
      /** New units that got the baseline with no decision. */
      unrecorded: "count",
      /** Units that had a decision already, and those of them whose decision had settled. */
      repeated: "count",
      returning: "count",
      /** Rewards for units that have no decision. */
      unknownRewards: "count",
      /** The decisions that were asked for most, each with no more than its count. */
      busiest: "pair[]",
      unseen: { each: { feature: "text", value: "text|null", count: "count" } },
    },
  },
  /** The file or a request named a new arm, or the file brought a retired one back. */
  ArmAdded: { live: BETWEEN, fields: { at: "time", action: "count", arm: "text", value: "json" } },
  /** An admin brought a dropped arm back, and its test of harm starts afresh. */
  ArmRestored: { live: BETWEEN, fields: { at: "time", action: "count" } },
  /** The file no longer names an arm. */
  ArmRetired: { live: BETWEEN, fields: { at: "time", action: "count" } },
  /** A feature has a new category. Its index, and its segments, come after all the earlier ones. */
  CategoryAdded: { live: BETWEEN, fields: { at: "time", feature: "text", category: "text" } },
  /** The file names another learner, which is shown the whole history. */
  LearnerChanged: { live: BETWEEN, fields: { at: "time", learner: "component" } },
  /** A request has made or changed the experiment, with this definition. */
  DefinitionPut: { live: BETWEEN, fields: { at: "time", definition: "json" } },
  /** Everyone gets the baseline. */
  GuardPaused: { live: BETWEEN, fields: { at: "time" } },
  GuardResumed: { live: BETWEEN, fields: { at: "time" } },
  /** Everyone gets this arm from here on. */
  GuardFinished: { live: { between: "end" }, fields: { at: "time", action: "count" } },
} as const;
