import type { Assignment, Waiting } from "../../../actors/experiment/serve.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { Report } from "../../../actors/experiment/unit_report.ts";

/** A result that may have to be waited for. */
export type MaybePromise<Result> = Result | Promise<Result>;

/** All that one commit adds. It is kept whole or not at all. */
export interface Change {
  /** The `seq` that the history must have come to, or else another writer has taken over. */
  readonly expected: number;
  readonly events: LiveEvent[];
  /** The units that those events decide. */
  readonly units: Assignment[];
  /** The reports that they change, by unit. */
  readonly reports: Map<string, Report>;
  /** How many decisions have settled on every metric, after these events. */
  settled: number;
  /** The clock. Downtime is counted from the last commit's. */
  alive: number;
  snapshot?: Uint8Array;
  definition?: StoredDefinition;
}

/** Where an experiment's definition came from. */
export interface StoredDefinition {
  /** The hash of the file's definition when this one was made; null if the file had none. */
  readonly file: string | null;
  /** What a request gave in its place, as JSON. */
  readonly body: string | null;
  readonly deleted: boolean;
}

/** An experiment that the store knows of. */
export interface Listing extends Omit<StoredDefinition, "body"> {
  readonly name: string;
  /** Its writer's address; "" if that has none, and null if there is no writer. */
  readonly owner: string | null;
}

export interface Survey {
  /** It may leave out the experiments that this guard writes, unless they are deleted. */
  readonly listings: readonly Listing[];
  /** How many other servers the team has. */
  readonly servers: number;
}

/** The parts of a large snapshot, by their hashes. */
export interface SnapshotParts {
  read(hash: string): MaybePromise<Uint8Array | undefined>;
  write(hash: string, body: Uint8Array): MaybePromise<void>;
  /** Replaces the snapshot with one whose parts have all been written. */
  complete(snapshot: Uint8Array): MaybePromise<void>;
  /** Deletes some of the others. False once none is left. */
  dropAllBut(kept: readonly string[]): MaybePromise<boolean>;
}

/** One experiment's place in a store. Whatever grows with its traffic is here. */
export interface Journal {
  /** The secret of the units' hashes. */
  readonly key: string;
  /** As they stood when the journal was opened. */
  readonly alive: number;
  readonly definition: StoredDefinition | undefined;
  /** How many events there were. */
  readonly length: number;
  /** In memory: whether there have been events since the snapshot, which no start could recover. */
  readonly isAhead?: boolean;
  /** The decisions of those of these units that have one. */
  find(units: readonly string[]): MaybePromise<Assignment[]>;
  /** This decision, which has been appended, and some that follow it. */
  waiting(episode: number): MaybePromise<Waiting[]>;
  append(change: Change): MaybePromise<void>;
  /** The events from the start of a commit on, as far as they went when it was opened. */
  read(seq: number): AsyncGenerator<LiveEvent[]>;
  /** Merges some small commits, and changes no event. False once there is no more to do. */
  compact(): MaybePromise<boolean>;
  /** The latest, which may be later than `length` if another guard is writing. */
  snapshot(): MaybePromise<Uint8Array | undefined>;
  /** Where a snapshot keeps an agent that is too large for one commit. Memory has no need of it. */
  readonly parts?: SnapshotParts;
}

/** Where a guard keeps its experiments. */
export interface Store {
  /** For messages. It holds no password. */
  readonly name: string;
  /** Whether it keeps the history, so that a guard can be rebuilt from it. */
  readonly durable: boolean;
  /** Whether other guards may use it at the same time. */
  readonly shared: boolean;
  /** Connects to write, or with `visit` only to read, beside any writer. */
  connect(): MaybePromise<void>;
  visit(): MaybePromise<void>;
  /** Tells who writes what. With an address, it makes this guard known as a server of the team. */
  survey(team: string, address?: string): MaybePromise<Survey>;
  /** Becomes the one writer of all these experiments, or else of none of them. */
  acquire(experiments: readonly string[]): MaybePromise<boolean>;
  release(experiment: string): MaybePromise<void>;
  journal(experiment: string): MaybePromise<Journal>;
  /** The same to read only, if the experiment has a history. */
  peek(experiment: string): Promise<Journal | undefined>;
  /** As its journal gives it, though the history be damaged. */
  definition(experiment: string): MaybePromise<StoredDefinition | undefined>;
  /** Frees an experiment's name, and leaves a note of when. Its rows are left to `purge`. */
  remove(experiment: string, tombstone: StoredDefinition, at: number): MaybePromise<void>;
  /** Deletes some rows of removed experiments. False once none is left. */
  purge(): MaybePromise<boolean>;
  /** Whether the webhook has had the news with this id, and a note that it has. */
  wasTold(id: string): MaybePromise<boolean>;
  noteTold(experiment: string, id: string): MaybePromise<void>;
  /** Fails if it may no longer be the writer. */
  check(): MaybePromise<void>;
  /** Drops what a failure may have broken. `connect` comes next. */
  reset(): MaybePromise<void>;
  close(): MaybePromise<void>;
}
