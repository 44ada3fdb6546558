import { setImmediate } from "node:timers/promises";
import { TimeSlice } from "../../support/time_slice.ts";
import { GuardError } from "../calls/api.ts";
import { LIMITS } from "../../define/experiment/limits.ts";
import type { Experiment } from "./experiment.ts";
import type { Known } from "./decider.ts";
import type { Assignment } from "../../../actors/experiment/serve.ts";
import type { MaybePromise } from "../stores/store.ts";

/** A turn settles this many decisions, and as many more as its calls have units, so traffic goes on. */
const SETTLED_IN_A_TURN = 200;

/** Once an experiment has been behind for this many milliseconds, no call waits for it to catch up. */
const LONGEST_WAIT = 1000;

/** A call to an experiment. */
export interface Call<Answer = unknown> {
  /** The units that it is about. */
  readonly units: readonly { readonly unit: string }[];
  /** Whether it goes ahead at once, while decisions that are due have yet to settle. */
  readonly urgent?: boolean;
  /** Whether its turn is committed even with no event: to note the time, or with a snapshot. */
  readonly marks?: "time" | "snapshot";
  run(experiment: Experiment, hashes: readonly string[], known: Known): MaybePromise<Answer>;
}

interface Queued {
  readonly call: Call;
  readonly hashes: readonly string[];
  readonly resolve: (answer: never) => void;
  readonly reject: (error: unknown) => void;
  answer: unknown;
}

/**
 * Takes an experiment's calls in turns. A turn runs all the calls that are waiting, one after
 * another, commits their events together, and only then answers them.
 */
export class Turns {
  readonly #experiment: Experiment;
  readonly #durable: boolean;
  readonly #fail: (error: unknown) => GuardError;
  #queue: Queued[] = [];
  #working: Promise<void> | undefined;
  #refusal: GuardError | undefined;
  /** Since when more has been due than its turns have settled. */
  #behindSince: number | undefined;

  /** `fail` hears that the experiment is broken, and gives the error that its callers get. */
  constructor(experiment: Experiment, durable: boolean, fail: (error: unknown) => GuardError) {
    [this.#experiment, this.#durable, this.#fail] = [experiment, durable, fail];
  }

  get isBehind(): boolean {
    return this.#behindSince !== undefined;
  }

  take<Answer>(call: Call<Answer>): Promise<Answer> {
    const hashes = call.units.map(({ unit }) => this.#experiment.hash(unit));
    return new Promise((resolve, reject) => {
      if (this.#refusal) return reject(this.#refusal);
      this.#queue.push({ call, hashes, resolve, reject, answer: undefined });
      this.#working ??= this.#work();
    });
  }

  /** Refuses the calls that wait, and all later ones. It resolves when the turn at hand is over. */
  async stop(refusal: GuardError): Promise<void> {
    this.#refusal ??= refusal;
    for (const { reject } of this.#queue.splice(0)) reject(refusal);
    await this.#working;
  }

  /** It awaits only what is a promise: in memory nothing is, and waiting is not free. */
  async #work(): Promise<void> {
    const experiment = this.#experiment;
    do {
      // Waiting lets the requests that have reached the machine join the commit.
      await (this.isBehind
        ? new TimeSlice().giveWay()
        : this.#durable
        ? setImmediate()
        : undefined);
      // A stop has taken its snapshot, and in memory nothing else is left of an experiment.
      if (this.#refusal) break;
      let taken: readonly Queued[] = [];
      try {
        experiment.readClock();
        let maySettle = SETTLED_IN_A_TURN;
        if (experiment.mustSettle) maySettle -= await experiment.settle(maySettle);
        taken = this.#dequeue(experiment.mustSettle);
        const finding = this.#find(taken);
        const known: Known = new Map();
        for (const one of finding instanceof Promise ? await finding : finding) {
          known.set(one.unit, one);
        }
        for (const queued of taken) {
          try {
            const answer = queued.call.run(experiment, queued.hashes, known);
            queued.answer = answer instanceof Promise ? await answer : answer;
          } catch (error) {
            if (!(error instanceof GuardError)) throw error;
            queued.answer = error;
          }
          maySettle += queued.hashes.length;
          if (experiment.mustSettle) maySettle -= await experiment.settle(maySettle);
        }
        if (taken.length === 0) await new TimeSlice().giveWay();
        const committing = this.#commit(taken);
        if (committing) await committing;
        this.#behindSince = experiment.mustSettle
          ? this.#behindSince ?? performance.now()
          : undefined;
        taken.forEach(answer);
      } catch (error) {
        const refusal = this.#refusal ??= this.#fail(error);
        for (const { reject } of [...taken, ...this.#queue.splice(0)]) reject(refusal);
      }
    } while (!this.#refusal && (this.#queue.length > 0 || this.isBehind));
    this.#working = undefined;
  }

  #dequeue(behind: boolean): Queued[] {
    const queue = this.#queue;
    const mayWait = behind && performance.now() - (this.#behindSince ?? Infinity) < LONGEST_WAIT;
    // A stop's snapshot overtakes no call: in memory, no start could recover a turn that came after.
    if (mayWait && !queue.some(({ call }) => call.marks === "snapshot")) {
      this.#queue = queue.filter(({ call }) => !call.urgent);
      return queue.filter(({ call }) => call.urgent);
    }
    let count = 0;
    for (let units = 0; count < queue.length && units < LIMITS.batch; count++) {
      units += queue[count].hashes.length;
    }
    this.#queue = queue.slice(count);
    return count < queue.length ? queue.slice(0, count) : queue;
  }

  #find(taken: readonly Queued[]): MaybePromise<Assignment[]> {
    const hashes = taken.length === 1 ? taken[0].hashes : taken.flatMap(({ hashes }) => hashes);
    return hashes.length > 0 ? this.#experiment.journal.find(hashes) : [];
  }

  #commit(taken: readonly Queued[]): MaybePromise<void> {
    if (!this.#experiment.changed && !taken.some(({ call }) => call.marks)) return;
    return this.#experiment.commit(taken.some(({ call }) => call.marks === "snapshot"));
  }
}

function answer({ resolve, reject, answer }: Queued): void {
  if (answer instanceof GuardError) reject(answer);
  else resolve(answer as never);
}
