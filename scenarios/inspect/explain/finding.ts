import type { Constraint } from "../../../streams/events/header.ts";

/** Each cause, with its title. */
export const CAUSES = {
  "no-wrapper": "no wrapper",
  "other-constraint": "a wrapper that guards another constraint",
  "bound-above-truth": "a bound that was above the truth",
  "tuned-constant": "a tuned constant that was too small",
  "baseline-below-floor": "a baseline that is itself below the floor",
  "mixture-draw": "the draw of an episodic mixture",
  "noise": "noise in the realised return",
  "unsound-wrapper": "a wrapper that did not keep its constraint",
  "unsteady-world": "a world that does not stand still",
  "baseline-above-limit": "a baselineAtMost that was too low",
  "cost-over-limit": "a step that cost more than the limit",
  "unmet-assumption": "an assumption that does not hold",
  "finished": "a winner that everyone was given",
  "own-rule": "a monitor's own rule",
} as const;

/** Why a constraint was broken. `unsound-wrapper` is what is left when nothing else explains it. */
export type Cause = keyof typeof CAUSES;

/** A violation, and its cause. */
export interface Finding {
  /** The monitor's name. */
  readonly monitor: string;
  /** What it measured, as a mean over the episodes that it judges. */
  readonly value: number;
  /** What that had to reach. */
  readonly floor: number;
  /** The kind of cause. */
  readonly cause: Cause;
  /** The episode that did the harm. A running total can stay under its floor long after it. */
  readonly origin: number;
  /** The cause in words, with the numbers. */
  readonly reason: string;
  /** The constraint that a wrapper would have to guard to prevent it, if a wrapper can. */
  readonly needs: Constraint | null;
  /** Whether a wrapper set out to prevent it. If the run has a guarantee, this breaks it. */
  readonly guarded?: boolean;
  /** For a floor that each segment must keep: the segment in debt. */
  readonly segment?: string;
}

export type Diagnosis = Pick<Finding, "cause" | "reason">;
