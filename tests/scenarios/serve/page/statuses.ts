import type { ArmStatus, ExperimentStatus } from "../../../../streams/events/live_status.ts";

export const START = Date.UTC(2026, 2, 1, 9);

export function armOf(arm: string, settled: number, mean: number | null): ArmStatus {
  const defaults = settled / 4;
  const defaultShare = settled > 0 ? 0.25 : null;
  return {
    arm,
    decisions: settled,
    settled,
    mean,
    defaults,
    defaultShare,
    verdict: "undecided",
    difference: null,
    lift: null,
    metrics: {},
    history: [],
    whyDropped: null,
    restores: 0,
    spoiled: 0,
    clipped: 0,
    late: 0,
    uncounted: 0,
    retired: false,
  };
}

export const AT_MOST = {
  name: "baselineAtMost",
  statement: "The baseline's mean reward is never above 0.2.",
  tested: true,
  refuted: false,
  evidence: null,
} as const;

/** A running experiment that has earned 1,200, of which 200 is its gain. */
export function statusOf(changes: Partial<ExperimentStatus> = {}): ExperimentStatus {
  return {
    experiment: "checkout",
    state: "running",
    baseline: "control",
    finishedWith: null,
    winner: null,
    ready: false,
    verdict: "wait",
    whyVerdict: "No winner is proven yet.",
    missingReports: null,
    learnersSide: null,
    goal: "reward",
    until: "better",
    finish: "manual",
    metrics: [{
      name: "reward",
      range: [0, 1],
      better: "higher",
      margin: 0.1,
      tolerance: 0.1,
      window: 86_400_000,
      settled: 10_000,
      slackAtLeast: 42,
      suggestedWindow: null,
    }],
    heldBy: null,
    startedAt: START,
    reward: { range: [0, 1], window: 86_400_000, default: 0, clip: false },
    constraint: { alpha: 0.1, delta: 0.05, allowance: 0 },
    guarantee: "certified",
    guards: ["cumulative"],
    reasons: [],
    assumptions: [AT_MOST],
    decisions: 10_040,
    settled: 10_000,
    pending: 40,
    dropped: 0,
    late: 3,
    unrecorded: 0,
    returning: 0,
    unknownRewards: 0,
    busiestUnit: null,
    unseen: [],
    suggested: { window: null, baselineAtMost: null },
    doubt: null,
    fault: null,
    uncountedGain: 0,
    lastRewardAt: START,
    lastRewardAge: 125,
    baselineShare: 0.3,
    shareCause: "caution",
    ledger: { have: 42, need: 0.18 },
    choices: [],
    slackAtLeast: 42,
    gain: { estimate: 200, low: 75, high: 400 },
    arms: [armOf("video", 4000, 0.15), armOf("control", 6000, 0.1)],
    traffic: [0, 1, 3].map((minute) => ({
      from: START + minute * 60_000,
      to: START + (minute + 1) * 60_000,
      decisions: 100,
      shares: [(1 + minute) / 10, (9 - minute) / 10],
    })),
    ...changes,
  };
}
