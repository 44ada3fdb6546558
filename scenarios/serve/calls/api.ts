// After a change to an answer, `deno task schema` brings /openapi.json up to date.
import type { Observable } from "rxjs";
import type { Count, ExperimentStatus } from "../../../streams/events/live_status.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";

/** Asks which arm a unit should get. */
export interface DecideRequest {
  /** A visitor, a request or an episode. A whole number stands for its digits. */
  readonly unit: string | number;
  /** What is known of the unit. Keys that the experiment does not declare are ignored. */
  readonly context?: Readonly<Record<string, unknown>>;
  /** With `learner: caller`, the arm to try. */
  readonly candidate?: string;
  /** Arms that this unit must not get, as when a product is out of stock. Not the baseline. */
  readonly exclude?: readonly string[];
}

/** The arm to show. */
export interface Decided {
  /** Its name. */
  readonly arm: string;
  /** Its value in the file, or else its name. */
  readonly value: unknown;
  /** The chance that this arm had. Where the agent drew lots, it is the chance given that draw. */
  readonly probability: number;
  /** The decision's number, from 1; null if none was recorded, so that no reward is wanted. */
  readonly decision: Count | null;
  /** Where some metrics are `graded`: those to measure for this unit. */
  readonly grade?: readonly string[];
}

/** Reports a unit's reward: as its total so far, or as an amount to add. */
export interface ObserveRequest {
  /** The unit, as it was decided. */
  readonly unit: string | number;
  /** Its whole reward so far, in place of any earlier one. */
  readonly reward?: number;
  /** With named metrics, in place of `reward`: the totals so far of any of them, by name. */
  readonly metrics?: Readonly<Record<string, number>>;
  /** In place of those, an amount to add; or with named metrics, the amounts by name. */
  readonly add?: number | Readonly<Record<string, number>>;
  /** With `add`, names the amount, such as by its order's number, so that a repeat adds nothing. */
  readonly id?: string | number;
  /** No more will come of what this call reports, so that need not wait for its window to close. */
  readonly final?: boolean;
  /** The unit was shown the baseline, since the guard did not answer in time. */
  readonly fallback?: boolean;
}

/** What became of a reward. */
export interface Observed {
  /** `late` if the decision had settled. The last two stand only in an array's answer. */
  readonly status: "recorded" | "late" | "unknown" | "invalid";
  /** Present if the unit's total is outside the reward's range, and so counts as its nearer end. */
  readonly clipped?: true;
  /** The metrics that came late, where others of the call did not. */
  readonly late?: readonly string[];
  /** With `unknown` or `invalid`, a sentence that says why. */
  readonly error?: string;
}

/**
 * Only a `ready` guard answers. One on `standby` waits for another writer to go, and one that is
 * `recovering` waits for its store.
 */
export type Readiness = "ready" | "standby" | "recovering" | "closed";

/** Something that an experiment's owner should know. */
export interface Concern {
  /** What it is. All but `winner-ready` are trouble. */
  readonly kind:
    | "fault"
    | "refuted"
    | "in-doubt"
    | "behind"
    | "backlog"
    | "full"
    | "paused"
    | "no-rewards"
    | "rewards-stopped"
    | "arm-dropped"
    | "no-guarantee"
    | "no-winner"
    | "winner-ready";
  /** The same, for people. */
  readonly text: string;
}

/** An experiment in a line. */
export interface Outline {
  /** Its name. */
  readonly experiment: string;
  /** As in its status. */
  readonly fault: string | null;
  /** What its owner should know, the gravest first. */
  readonly concerns: readonly Concern[];
  /** A part of its status; null where a fault keeps that from being known. */
  readonly standing:
    | null
    | Pick<
      ExperimentStatus,
      | "state"
      | "guarantee"
      | "verdict"
      | "winner"
      | "ready"
      | "finishedWith"
      | "doubt"
      | "shareCause"
      | "decisions"
      | "settled"
      | "pending"
      | "startedAt"
      | "lastRewardAt"
      | "reward"
    >
      & {
        /** The names of the assumptions that are refuted. */
        readonly refuted: readonly string[];
        /** The arms that are dropped as harmful. */
        readonly droppedArms: readonly string[];
        /** Whether many decisions are due, and have yet to settle. */
        readonly behind: boolean;
      };
}

/** Every experiment, the file's first. */
export interface Experiments {
  /** Their names. */
  readonly experiments: readonly string[];
  /** Where each stands. */
  readonly overview: readonly Outline[];
}

/** Conditions on a definition. A call that is repeated after it has succeeded passes them. */
export interface DefineOptions {
  /** A name that is taken is a `conflict`. */
  readonly onlyNew?: boolean;
  /** The definition that was read. If another is in force by now, the error's kind is `changed`. */
  readonly replacing?: unknown;
}

/** Guards live experiments. No call resolves before its effect is in the store. */
export interface Guard {
  /** The names of its experiments, the file's first. */
  readonly experiments: readonly string[];
  /** Whether it answers. */
  readonly readiness: Readiness;
  /** The arms that the file gives an experiment, with their values. */
  arms(experiment: string): readonly { readonly arm: string; readonly value: unknown }[];
  /** Gives a unit its arm. Asking again gives the same one, and spends nothing. */
  decide(experiment: string, request: DecideRequest): Promise<Decided>;
  /** The same for several, in order. One bad value refuses them all. */
  decide(experiment: string, requests: readonly DecideRequest[]): Promise<Decided[]>;
  /** Records a unit's reward. */
  observe(experiment: string, request: ObserveRequest): Promise<Observed>;
  /** The same for several, in order. Each has its own answer, so a bad one loses no other. */
  observe(experiment: string, requests: readonly ObserveRequest[]): Promise<Observed[]>;
  /** Where an experiment stands. */
  status(experiment: string): Promise<ExperimentStatus>;
  /** Gives everyone the baseline, units already decided too. */
  pause(experiment: string): Promise<ExperimentStatus>;
  /** Ends a pause. */
  resume(experiment: string): Promise<ExperimentStatus>;
  /** Gives everyone this arm for good, and ends the guarantee's record. A loser needs `force`. */
  finish(
    experiment: string,
    request: { readonly arm: string; readonly force?: boolean },
  ): Promise<ExperimentStatus>;
  /** Brings back an arm that was dropped, and starts its test of harm afresh. */
  restore(experiment: string, request: { readonly arm: string }): Promise<ExperimentStatus>;
  /** Makes or changes an experiment, from what the file would hold. It can name no module or file. */
  define(
    experiment: string,
    definition: object,
    options?: DefineOptions,
  ): Promise<ExperimentStatus>;
  /** The definition in force, as it was given. */
  definition(experiment: string): Promise<unknown>;
  /** Deletes a finished experiment with its history; or with `force`, one that has failed. */
  remove(experiment: string, options?: { readonly force?: boolean }): Promise<void>;
  /** Every experiment in a line. */
  overview(): Promise<Outline[]>;
  /** An experiment's events from now on, each once it is in the store. It completes at `close`. */
  events(experiment: string): Observable<LiveEvent>;
  /** Answers the calls that it has taken, and lets go of the store. */
  close(): Promise<void>;
}

/** Options of {@linkcode createGuard}. */
export interface GuardOptions {
  /** The path of an SQLite file, a `postgres://` URL, or "memory", which loses all at exit. */
  readonly store: string;
  /** The seed of experiments that start for the first time, for tests. By default it is random. */
  readonly seed?: number;
  /** The clock, in milliseconds, for tests. */
  readonly now?: () => number;
  /** Hears of each change of readiness and each refuted assumption, as a sentence. */
  readonly notify?: (message: string) => void;
}

/** A call that the guard refused. */
export class GuardError extends Error {
  /** Always "GuardError". */
  override name = "GuardError";

  /**
   * The experiment or the unit is `unknown`; a value is `invalid`; the call is in `conflict` with
   * a finished experiment; the definition that it would replace has `changed`; or the guard is
   * `unavailable`, and the call may be tried again.
   */
  readonly kind: "unknown" | "invalid" | "conflict" | "changed" | "unavailable";

  /** Makes one. */
  constructor(kind: GuardError["kind"], message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}
