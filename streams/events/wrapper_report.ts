/** The numbers behind a wrapper's choice. It passes its candidate on when `have >= need`. */
export interface Comparison {
  /** What the wrapper could count on with the candidate. */
  readonly have: number;
  /** What the constraint asked for. */
  readonly need: number;
  /**
   * The wrapper's own terms, by name. Three mean the same whoever gives them: `baselineAtMost`, the
   * limit on V0 that it went by; `pending`, the decisions that have not settled; and `pendingLow`, the
   * least that they are worth.
   */
  readonly [term: string]: number;
}

/** An estimate, and an interval around it that may be read at any time. */
export interface Interval {
  /** The best guess. */
  readonly estimate: number;
  /** The lower end. */
  readonly low: number;
  /** The upper end. */
  readonly high: number;
}

/** The best policy that a wrapper has proven, which it falls back on in the baseline's place. */
export interface Champion {
  /** The episode in which the learner proposed it; null while it is the baseline. */
  readonly proposedAt: number | null;
  /** A lower bound on its value. */
  readonly provenValue: number;
}

/** Where the floor on one metric stands. */
export interface FloorReport {
  /** The least that the decisions so far stand on its good side, the pending ones at their worst. */
  readonly slackAtLeast: number;
  /** What it takes `baselineAtMost`, or `armsAtMost`, to be. */
  readonly atMost: number;
}

/** What a wrapper says of itself. Summaries, charts and the status show whatever it gives. */
export interface WrapperReport {
  /** The chance that it keeps for the baseline, whatever is proposed. */
  readonly baselineShare?: number;
  /** The least that the decisions so far stand above its floor, the pending ones at their worst. */
  readonly slackAtLeast?: number;
  /** The settled decisions' total gain over the baseline, at 1 − δ. */
  readonly gain?: Interval;
  /** With named metrics, where each floor stands, by its metric's name. */
  readonly floors?: Readonly<Record<string, FloorReport>>;
  /** The metric whose floor asks for that chance, unless the chance is the least that it keeps. */
  readonly heldBy?: string;
  /** What it falls back on. */
  readonly champion?: Champion;
}

/** What sets the chance that a wrapper keeps for the baseline. */
export type ShareCause = "unproven" | "pending" | "caution" | "uncounted" | "holdout";
