// Each event of a simulated run, described once: its type, its check, its line in a log and its
// place there all follow. live_descriptions.ts has those that only live traffic has.

const DECIDING = { deciding: "deciding" } as const;

/** In a simulated log these belong to the episode that follows them, or to the run's end. */
const REFEREEING = {
  simulated: { between: "refereed", refereed: "refereed" },
  live: { between: "between" },
} as const;

/** The side that an episodic mixture drew. */
export const SIDE = ["explore", "fallback", null] as const;

/** Each is a `Description`. */
export const RUN_EVENTS = {
  /** It also has the fields of a `RunHeader`. */
  RunStarted: {
    simulated: { start: "between" },
    fields: {
      /** The version of the log's format. */
      formatVersion: "count",
      /** The policy that wrappers fall back on. */
      baseline: "baseline",
    },
  },
  /** It also has the fields of a `RunHeader`, which a log nests under `header`. */
  RunForked: {
    simulated: { between: "between", refereed: "between" },
    episode: "next",
    fields: {
      /** The settings that the fork changed, by their path in the scenario. */
      changes: "record",
    },
  },
  PolicyProposed: {
    simulated: { between: "deciding", refereed: "deciding" },
    live: { between: "deciding" },
    forAgents: true,
    episode: "new",
    fields: {
      /** The learner's proposal. */
      policy: "policy",
      /** What was known of the visitor, in a problem with contexts. */
      context: "context?",
      /** The arms that the request ruled out. */
      excluded: "count[]?",
      /** The share of the proposal that was spread evenly over arms, and what each got of it. */
      spread: "pair?",
    },
    onlyWith: { context: "contexts", excluded: "live" },
  },
  LCBComputed: {
    simulated: DECIDING,
    live: DECIDING,
    forAgents: true,
    episode: "latest",
    fields: {
      /** The wrapper's name, which is unique in its run. */
      wrapper: "name",
      /** The name of the bound that gave it. */
      bound: "name",
      /**
       * What it bounds: the value of the wrapper's `candidate`, of the `baseline`, or of the other
       * policy `chosen` by the wrapper; or the summed values of the `past` non-baseline episodes.
       */
      of: ["candidate", "baseline", "chosen", "past"],
      /** The bound, in the user's units. */
      lcb: "real",
    },
  },
  MixtureChosen: {
    simulated: DECIDING,
    live: DECIDING,
    forAgents: true,
    episode: "latest",
    fields: {
      /** The wrapper's name, which is unique in its run. */
      wrapper: "name",
      /** Its candidate unchanged, the baseline, a mixture, or some `other` policy. */
      choice: ["candidate", "baseline", "step-mixture", "episode-mixture", "other"],
      /** The weight on the candidate: 1, 0, or a mixture's ρ. The rest is on the baseline. */
      weight: "share",
      /** The step, from 0, at which a step mixture leaves the baseline. */
      step: "count|null",
      /** The numbers that it compared. */
      compared: "comparison",
      /** What it says of itself, if anything. */
      report: "report?",
    },
  },
  PolicyCommitted: {
    simulated: { deciding: "committed" },
    live: { deciding: "committed" },
    forAgents: true,
    episode: "latest",
    fields: {
      /** The learner's proposal unchanged, the baseline in its place, or a wrapper's own making. */
      source: ["learner", "baseline", "wrapper"],
      /** The policy to play. */
      policy: "policy",
      /** The learner or a wrapper drew lots for it, so its chances hold only given that draw. */
      drawn: "flag?",
    },
  },
  EpisodeCompleted: {
    simulated: { committed: "played" },
    live: { settling: "between" },
    forAgents: true,
    episode: "last-settled",
    fields: {
      /** The states visited: one more than the actions. Empty in a sampled environment. */
      states: "count[]",
      /** The action taken at each step. */
      actions: "count[]",
      /** The reward received at each step. */
      rewards: "value[]",
      /** Whether the last transition ended the episode. */
      done: "flag",
      /** Which side an episodic mixture drew. */
      side: SIDE,
      /** In a sampled environment: the states themselves. */
      visited: "visited?",
      /**
       * On live traffic: the baseline may have been shown in place of this other arm. Or the goal
       * was not graded. Learners then never hear of the episode, and bounds are given the least reward for it.
       */
      spoiled: "flag?",
      /** On live traffic with one metric: no reward came, and the default that it has is above 0. */
      silent: "flag?",
      /** The cost seen at each step, where steps have one. */
      costs: "value[]?",
    },
    onlyWith: { visited: "estimated", spoiled: "metrics", silent: "live", costs: "costs" },
  },
  EpisodeScored: {
    simulated: { played: "judging" },
    episode: "latest",
    fields: {
      /** The expected return of the committed policy, to within `error`. */
      value: "value",
      /** The value of the side that an episodic mixture drew; otherwise `value`. */
      drawnValue: "value",
      /** The sum of the rewards received. */
      realised: "value",
      /** How far `value` may be from the truth, either way: 0 unless the environment is sampled. */
      error: "error",
      /** The same for `drawnValue`. */
      drawnError: "error",
      /** V0 in this episode: the header's, unless it varies by time or by context. */
      baselineValue: "value",
      /** V* in this episode, likewise. */
      optimalValue: "value",
      /** The visitor's segment, in a problem that has segments. */
      segment: "count?",
      /** The same of each named metric, in its own units. The values above are then the goal's, as a reward. */
      metrics: "metricScore[]?",
      /** Each step's exact cost in the state that it met, on average over the policy's coin there. */
      expectedCosts: "value[]?",
    },
    onlyWith: {
      expectedCosts: "costs",
      metrics: "metrics",
      error: "estimated",
      drawnError: "estimated",
      baselineValue: "varies",
      optimalValue: "varies",
      segment: "contexts",
    },
  },
  ConstraintViolated: {
    simulated: { judging: "judging" },
    episode: "latest",
    fields: {
      /** The monitor's name. */
      monitor: "name",
      /** What the monitor measured, as a mean over the episodes that it judges. */
      value: "value",
      /** What it had to reach. */
      floor: "value",
      /** Whether the monitor stops the run here. */
      halt: "flag",
    },
  },
  EpisodeEnded: {
    simulated: { judging: "between" },
    episode: "latest",
    fields: {
      /** The monitors, if any, whose verdict on this episode lies within the scores' errors. */
      unjudged: "name[]?",
      /** Where feedback is late: how many episodes have settled by the time of the next decision. */
      settled: "count?",
    },
    onlyWith: { unjudged: "estimated", settled: "feedback" },
  },
  /**
   * One of several named metrics is final, for a decision and all before it. It reaches the agent
   * and the comparisons at once.
   */
  MetricSettled: {
    ...REFEREEING,
    episode: "made",
    fields: {
      /** Its index among the metrics. */
      metric: "count",
      /** The arm that was served. */
      action: "count",
      /** Null if the decision was not graded. */
      value: "value|null",
      /** 1 over the baseline's chance if that was drawn, and otherwise 0. */
      weight: "real",
      /** The chance that was kept for the baseline, and the limit that the metric's floor assumed. */
      share: "share",
      atMost: "real?",
      /** Nothing was reported, so the value is the default. */
      silent: "flag?",
      /** The comparisons that it is in. Absent if its unit may have been shown another arm. */
      matches: "match[]?",
      /** Those that it would otherwise have been in. */
      leftOut: "match[]?",
      segment: "count?",
    },
  },
  /** What is proven of an arm on the goal has changed, after so many decisions. */
  VerdictReached: {
    ...REFEREEING,
    fields: {
      decisions: "count",
      action: "count",
      verdict: ["dropped", "better", "no-worse", "worse", "undecided"],
    },
  },
  /** An arm is proven harmful. Learners leave it out, and its units get the baseline. */
  ArmDropped: {
    ...REFEREEING,
    fields: {
      decisions: "count",
      action: "count",
      /** Why, as a sentence for people. */
      evidence: "text",
    },
  },
  WinnerChanged: {
    ...REFEREEING,
    fields: {
      decisions: "count",
      /** The arm that is named, if there is any winner. */
      winner: "count|null",
      /** Whether the learner has settled on the winners. */
      ready: "flag",
      /** Whether there is a winner; or with contexts, whether the learner's side is better. */
      proven: "flag",
    },
  },
  /** Under `finish: auto`, every episode from here on plays the winner. */
  RunFinished: {
    simulated: REFEREEING.simulated,
    fields: { decisions: "count", action: "count" },
  },
  /** Where the comparisons stand at the run's end. */
  ArmsJudged: {
    simulated: REFEREEING.simulated,
    fields: {
      /** Each arm, beside the baseline. */
      arms: "judged[]",
      /** With contexts, all that the learner proposed. */
      learnersSide: "judged?",
    },
  },
  RunCompleted: {
    simulated: { between: "end", refereed: "end" },
    fields: {
      /** The fold of all the events before this one. */
      summary: "summary",
    },
  },
} as const;
