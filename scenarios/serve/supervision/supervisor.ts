import type { ExperimentState } from "../../../actors/experiment/state.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { quote } from "../../support/text/words.ts";
import { GuardError } from "../calls/api.ts";
import type { Clock } from "../driver/clock.ts";
import { Experiment } from "../driver/experiment.ts";
import { within } from "../driver/patience.ts";
import { inExperiment } from "../driver/plan.ts";
import { restore } from "../driver/restore.ts";
import { Overran } from "../driver/time_limit.ts";
import { type Call, Turns } from "../driver/turns.ts";
import { DamagedHistory, lost } from "../stores/lost.ts";
import { messageOf } from "../stores/open.ts";
import type { Journal, Store } from "../stores/store.ts";
import type { Planned, Planner } from "./definitions.ts";
import { QUICK_READ } from "./preview.ts";

/** After a failure it starts again in this many milliseconds, and twice as many each time. */
const [FIRST_RETRY, LAST_RETRY] = [1000, 300_000];

/**
 * Callers wait this long for a start with little to read, as when a server takes over: the baseline
 * would be another answer than a unit has had.
 */
const START_MS = 10_000;

/** What all the supervisors of a guard share. */
export interface Host {
  readonly store: Store;
  readonly clock: Clock;
  readonly planner: Planner;
  notify(message: string): void;
  /** Hears of an experiment's events once they are in the store, and of where they have left it. */
  committed(state: ExperimentState, events: readonly LiveEvent[]): void;
  /** Stops every supervisor, and gives the refusal that their callers get. */
  storeFailed(error: unknown): GuardError;
}

/** The refusal of an experiment that has failed or is catching up, while its store is sound. */
export class Down extends GuardError {
  constructor(experiment: string, readonly fault: string, readonly isFailure: boolean) {
    super("unavailable", `${quote(experiment)} gives everyone the baseline, since ${fault}`);
  }
}

/** From a start to the next stop. Whatever an earlier one still does has no effect. */
interface Life {
  experiment?: Experiment;
  turns?: Turns;
  /** Whether its start has much history to read. */
  isLong?: boolean;
  /** Lets go of the callers who wait for it to start. */
  giveUpWaiting?: () => void;
  /** Its latest question to the store, until that is answered. */
  asked?: Promise<unknown>;
  /** What its callers get once it is over. */
  refusal?: GuardError;
}

/** Runs one experiment, whose lock the guard holds: it starts it, ticks its clock, and mends it. */
export class Supervisor {
  /** The definition in force, once the store has been read. */
  planned: Planned | undefined;
  /** Whether its history began at its latest start. */
  isFresh = false;
  /** As it stood when it last stopped. */
  #lastStatus: ExperimentStatus | undefined;
  #life: Life = {};
  #refusal: GuardError;
  /** It resolves when a start is over, or has taken too long to keep callers waiting. */
  #starting: Promise<unknown> | undefined;
  /** It resolves when no earlier life can write any more. */
  #stopped: Promise<unknown> = Promise.resolve();
  #retry = { at: Infinity, after: FIRST_RETRY };
  #hadHistory = false;
  #hasOverrun = false;
  #isRetry = false;
  #ticking = false;
  #notifiedFault: string | null = null;

  constructor(readonly name: string, public inFile: Planned | undefined, readonly host: Host) {
    this.planned = inFile;
    this.#refusal = new GuardError("unavailable", `${quote(name)} is starting`);
  }

  get isOpen(): boolean {
    return this.#life.turns !== undefined;
  }

  /** Whether it is down for a failure, and not for a start or its store. */
  get hasFailed(): boolean {
    return !this.isOpen && this.#refusal instanceof Down && this.#refusal.isFailure;
  }

  /** Why new units get the baseline with no decision. */
  get fault(): string | null {
    if (this.isOpen) return this.#life.experiment!.fault;
    return this.#refusal instanceof Down ? this.#refusal.fault : this.#refusal.message;
  }

  /** Where it stands, without a turn; or stood, if it is down. Undefined if that is not known. */
  glance(): ExperimentStatus | undefined {
    const status = this.isOpen ? this.#life.experiment!.glance() : this.#lastStatus;
    if (this.isOpen || !status) return status;
    const gate = { verdict: "wait", whyVerdict: this.#refusal.message } as const;
    return { ...status, ...status.verdict === "pass" && gate, fault: this.fault };
  }

  get isBehind(): boolean {
    return this.#life.turns?.isBehind ?? false;
  }

  /** It changes whenever `glance` may. */
  get version(): string {
    return `${this.#life.experiment?.events} ${this.fault} ${this.isBehind}`;
  }

  /** What everyone gets while it is down. */
  get fallback(): { readonly arm: string; readonly value: unknown } | undefined {
    const spec = this.planned?.plan.spec;
    const arm = this.#lastStatus?.finishedWith ?? spec?.baseline;
    if (arm === undefined) return undefined;
    return structuredClone(spec!.arms?.find((one) => one.arm === arm) ?? { arm, value: arm });
  }

  take<Answer>(call: Call<Answer>): Promise<Answer> {
    return this.#life.turns?.take(call) ?? this.#takeOnceStarted(call);
  }

  async #takeOnceStarted<Answer>(call: Call<Answer>): Promise<Answer> {
    for (let waited; waited !== this.#starting;) await (waited = this.#starting);
    const { turns, asked, isLong, refusal } = this.#life;
    if (turns) return await turns.take(call);
    // A slow store is no fault of the experiment's, and no reason to change a unit's answer.
    if (!asked || isLong || refusal || this.#isRetry) throw this.#refusal;
    throw new GuardError("unavailable", `${quote(this.name)} is waiting for its store`);
  }

  /**
   * Starts from the store, or starts again, under `wanted` if that is given. It gives the error
   * that stopped it, if one did.
   */
  start(wanted?: Planned, isRetry: boolean = false): Promise<unknown> {
    const catchingUp = new Down(this.name, "it is catching up with its history", false);
    const stopping = this.stop(isRetry && !this.isOpen ? this.#refusal : catchingUp, true);
    const life: Life = this.#life = {};
    this.#isRetry = isRetry;
    const opening = stopping.then(() => this.#open(life, wanted))
      .catch((error) => (this.#fail(life, error), error));
    // Callers of one that has failed are not kept waiting again.
    if (isRetry) return opening;
    const isLong = new Promise<void>((resolve) => life.giveUpWaiting = resolve);
    this.#starting = within(Promise.race([opening, isLong]), START_MS)
      .then(() => life.refusal ?? this.#tell());
    return opening;
  }

  async #open(life: Life, wanted: Planned | undefined): Promise<void> {
    const { name, host: { store, clock, planner } } = this;
    // The definition comes first, so that its baseline is known whatever the history is like.
    const definition = await this.#asking(life, () => store.definition(name));
    const planned = wanted ?? await planner.inForce(name, this.inFile, definition);
    this.planned ??= planned;
    const journal = this.#watched(life, await this.#asking(life, () => store.journal(name)));
    if (journal.isAhead) {
      throw new InputError("it failed, and memory keeps no history to start from");
    }
    const { plan, stored, given } = planned;
    const restored = await inExperiment(name, () => restore(plan, journal, store.durable, clock));
    this.isFresh = restored.opening[0]?.type === "GuardStarted";
    if (this.isFresh && this.#hadHistory) {
      await this.#asking(life, () => Promise.reject(lost(store.name, "was emptied")));
    }
    const committed = (events: readonly LiveEvent[]): void =>
      this.host.committed(restored.standing, events);
    const experiment = new Experiment(restored, journal, clock, committed);
    await experiment.open(
      plan.spec.maxPending,
      stored,
      wanted?.stored.body ? given.text : undefined,
    );
    [this.planned, this.#hadHistory] = [planned, true];
    if (life.refusal) throw life.refusal;
    life.experiment = experiment;
    life.turns = new Turns(experiment, store.durable, (error) => this.#fail(life, error));
    this.#tell();
  }

  /** The journal, with its failures told apart from the experiment's own. */
  #watched(life: Life, journal: Journal): Journal {
    if (!this.host.store.durable) return journal;
    const asking = <Result>(work: () => Result): Promise<Awaited<Result>> =>
      this.#asking(life, work);
    const { key, alive, definition, length } = journal;
    const parts = journal.parts!;
    return {
      ...{ key, alive, definition, length },
      parts: {
        read: (hash) => asking(() => parts.read(hash)),
        write: (hash, body) => asking(() => parts.write(hash, body)),
        complete: (snapshot) => asking(() => parts.complete(snapshot)),
        dropAllBut: (kept) => asking(() => parts.dropAllBut(kept)),
      },
      snapshot: () => asking(() => journal.snapshot()),
      compact: () => asking(() => journal.compact()),
      find: (units) => asking(() => journal.find(units)),
      waiting: (episode) => asking(() => journal.waiting(episode)),
      append: (change) => asking(() => journal.append(change)),
      async *read(seq): AsyncGenerator<LiveEvent[]> {
        life.isLong ||= length - seq > QUICK_READ;
        if (life.isLong) life.giveUpWaiting?.();
        const batches = journal.read(seq);
        for (let next; !(next = await asking(() => batches.next())).done;) yield next.value;
      },
    };
  }

  async #asking<Result>(life: Life, work: () => Result): Promise<Awaited<Result>> {
    if (life.refusal) throw life.refusal;
    try {
      return await (life.asked = Promise.resolve(work()));
    } catch (error) {
      if (!(error instanceof DamagedHistory)) life.refusal ??= this.host.storeFailed(error);
      throw error;
    } finally {
      life.asked = undefined;
    }
  }

  /** State in memory may be ahead of the store's, so all of it goes. */
  #fail(life: Life, error: unknown): GuardError {
    if (life.refusal || life !== this.#life) return life.refusal ?? this.#refusal;
    const cause = messageOf(error).replace(`experiment ${quote(this.name)}: `, "");
    const fault = error instanceof InputError ? cause : `it failed: ${cause}`;
    // Once may be a pause of the machine. Each try of a module that loops holds everyone up.
    const after = error instanceof Overran && this.#hasOverrun ? LAST_RETRY : this.#retry.after;
    this.#hasOverrun ||= error instanceof Overran;
    this.stop(new Down(this.name, fault, true), false);
    if (this.host.store.durable) {
      this.#retry = { at: performance.now() + after, after: Math.min(2 * after, LAST_RETRY) };
    }
    this.#tell();
    return this.#refusal;
  }

  #tell(): void {
    const { fault } = this;
    if (fault === this.#notifiedFault) return;
    this.#notifiedFault = fault;
    const name = quote(this.name);
    this.host.notify(
      fault === null ? `${name} decides again` : `${name} gives the baseline, since ${fault}`,
    );
  }

  /** Refuses all later calls. A graceful stop answers those that it has, and leaves a snapshot. */
  stop(refusal: GuardError, graceful: boolean, last?: Call["run"]): Promise<unknown> {
    const [earlier, ending] = [this.#stopped, this.#end(refusal, graceful, last)];
    return this.#stopped = earlier.then(() => ending);
  }

  async #end(refusal: GuardError, graceful: boolean, last?: Call["run"]): Promise<void> {
    const life = this.#life;
    const { turns, experiment } = life;
    [this.#refusal, this.#retry.at, this.#starting, life.turns] = [
      refusal,
      Infinity,
      undefined,
      undefined,
    ];
    if (graceful && turns) {
      const run: Call["run"] = last ?? ((one) => one.catchUp());
      // Every answer is in the store already, so nothing is lost if this fails.
      await turns.take({ units: [], urgent: true, marks: "snapshot", run }).catch(() => {});
      if (this.host.store.durable) await experiment!.endUpkeep();
    }
    life.refusal ??= refusal;
    if (turns) this.#lastStatus = experiment!.glance();
    await turns?.stop(refusal);
    await life.asked?.catch(() => {});
  }

  /** Called every second. It gives whether it took a turn, which one that has nothing to do does not. */
  tick(): boolean {
    const { experiment, turns } = this.#life;
    if (performance.now() >= this.#retry.at) this.start(undefined, true);
    if (!turns) return false;
    this.#tell();
    if (experiment!.isHung && this.host.store.durable) {
      this.start(undefined, true);
      return true;
    }
    const marks = experiment!.mustNoteTime ? "time" : undefined;
    if (this.#ticking || !marks && experiment!.isIdle) return false;
    this.#ticking = true;
    turns.take({ units: [], marks, run: (one) => one.catchUp() })
      .then(() => this.#retry.after = FIRST_RETRY, () => {})
      .finally(() => this.#ticking = false);
    return true;
  }

  /** Whether it finished this many milliseconds ago, or more. */
  hasFinishedFor(span: number): boolean {
    const finishedAt = this.isOpen ? this.#life.experiment!.finishedAt : undefined;
    return finishedAt !== undefined && this.host.clock.now() - finishedAt >= span;
  }
}
