import type { PendingDecision } from "../../../streams/agent/settlement.ts";
import type { ArmServed, LiveEvent, RewardReported } from "../../../streams/events/live.ts";

/** A result that may have to be waited for. */
export type Soon<Result> = Result | Promise<Result>;

/** What a unit was told. */
export interface Assignment {
  /** Its hash. */
  readonly unit: string;
  readonly episode: number;
  readonly action: number;
  readonly probability: number;
}

/** A pending decision's latest reward. Once `final` or `fallback`, it stays so. */
export interface Report {
  readonly reward: number;
  readonly final: boolean;
  readonly fallback: boolean;
}

/** A pending decision, with all that settling it takes. */
export interface Waiting extends Pick<ArmServed, "action" | "side" | "due"> {
  readonly decision: PendingDecision;
  readonly diverted: boolean;
  report: Report | undefined;
}

/** All that one commit adds. It is kept whole or not at all. */
export interface Change {
  /** The `seq` that the history must have come to, or else another writer has taken over. */
  readonly expected: number;
  readonly events: LiveEvent[];
  /** The units that those events decide. */
  readonly units: Assignment[];
  /** The rewards among them, in order. */
  readonly reports: RewardReported[];
  /** The decisions among them that the guard does not keep at hand. */
  readonly shelved: Waiting[];
  /** How many decisions were no longer pending before these events, and after. */
  readonly closedBefore: number;
  closed: number;
  /** The clock. Downtime is counted from the last commit's. */
  alive: number;
  snapshot?: Uint8Array;
}

/** One experiment's place in a store. Whatever grows with its traffic is here. */
export interface Journal {
  /** The secret of the units' hashes. */
  readonly key: string;
  /** As they stood when the journal was opened. */
  readonly alive: number;
  readonly snapshot: Uint8Array | undefined;
  /** The decisions of those of these units that have one. */
  find(units: readonly string[]): Soon<Assignment[]>;
  /** This decision, which has been appended, and some that follow it. */
  waiting(episode: number): Soon<Waiting[]>;
  append(change: Change): Soon<void>;
  /** The events from the start of a commit on, as far as they went when it was opened. */
  read(seq: number): AsyncIterable<LiveEvent[]> | Iterable<LiveEvent[]>;
}

/** Where a guard keeps its experiments. */
export interface Store {
  /** For messages. It holds no password. */
  readonly name: string;
  /** Whether it keeps the history, so that a guard can be rebuilt from it. */
  readonly durable: boolean;
  /** Becomes the one writer of these experiments. False if it must stand by and ask again. */
  acquire(experiments: readonly string[]): Promise<boolean>;
  journal(experiment: string): Promise<Journal>;
  /** Fails if it may no longer be the writer. */
  check(): Promise<void>;
  /** Drops what a failure may have broken. `acquire` comes next. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

export function merged(earlier: Report | undefined, report: Report): Report {
  if (!earlier) return report;
  const final = earlier.final || report.final;
  return { reward: report.reward, final, fallback: earlier.fallback || report.fallback };
}

/** A report's two flags as bits, which `|` merges. */
export function flagsOf({ final, fallback }: Report): number {
  return (final ? 1 : 0) | (fallback ? 2 : 0);
}

export function reportOf(reward: number, flags: number): Report {
  return { reward, final: (flags & 1) > 0, fallback: (flags & 2) > 0 };
}

export function waitingOf(decision: PendingDecision, served: ArmServed): Waiting {
  const { action, side, due, diverted = false } = served;
  return { decision, action, side, due, diverted, report: undefined };
}
