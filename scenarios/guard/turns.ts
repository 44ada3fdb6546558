import { setImmediate } from "node:timers/promises";
import { GuardError } from "./api.ts";
import type { Experiment, Known } from "./experiment.ts";
import { LIMITS } from "./limits.ts";
import { hashOf } from "./stores/units.ts";

/** A turn settles about this many decisions, so that a long run of them does not stop traffic. */
const SETTLED_IN_A_TURN = 20_000;

const TURNS_IN_A_ROW = 100;

/** A call to an experiment. */
export interface Call<Answer = unknown> {
  /** The units that it is about. */
  readonly units: readonly { readonly unit: string }[];
  /** Whether it may go ahead while decisions that are due have yet to settle. */
  readonly urgent?: boolean;
  /** Whether its turn is committed even with no event: to note the time, or with a snapshot. */
  readonly marks?: "time" | "snapshot";
  run(experiment: Experiment, hashes: readonly string[], known: Known): Answer | Promise<Answer>;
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

  /** `fail` hears that the experiment is broken, and gives the error that its callers get. */
  constructor(experiment: Experiment, durable: boolean, fail: (error: unknown) => GuardError) {
    [this.#experiment, this.#durable, this.#fail] = [experiment, durable, fail];
  }

  get pending(): number {
    return this.#experiment.pending;
  }

  take<Answer>(call: Call<Answer>): Promise<Answer> {
    const { key } = this.#experiment.journal;
    const hashes = call.units.map(({ unit }) => hashOf(key, unit));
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

  async #work(): Promise<void> {
    let [turns, behind] = [0, false];
    do {
      // Waiting lets requests that have reached the machine join the commit.
      await (this.#durable || behind || ++turns % TURNS_IN_A_ROW === 0
        ? setImmediate()
        : undefined);
      const taken: Queued[] = [];
      try {
        await this.#turn(taken);
        behind = this.#experiment.mustSettle;
        for (const { resolve, reject, answer } of taken) {
          if (answer instanceof GuardError) reject(answer);
          else resolve(answer as never);
        }
      } catch (error) {
        const refusal = this.#refusal ??= this.#fail(error);
        for (const { reject } of [...taken, ...this.#queue.splice(0)]) reject(refusal);
      }
    } while (!this.#refusal && (this.#queue.length > 0 || behind));
    this.#working = undefined;
  }

  async #turn(taken: Queued[]): Promise<void> {
    const experiment = this.#experiment;
    experiment.readClock();
    const last = experiment.settled + SETTLED_IN_A_TURN;
    if (experiment.mustSettle) await experiment.settle(last);
    const hashes = this.#dequeue(taken, experiment.mustSettle);
    const known: Known = new Map();
    if (hashes.length > 0) {
      for (const found of await experiment.journal.find(hashes)) known.set(found.unit, found);
    }
    let marks: Call["marks"];
    for (const queued of taken) {
      if (marks !== "snapshot") marks = queued.call.marks ?? marks;
      try {
        queued.answer = await queued.call.run(experiment, queued.hashes, known);
      } catch (error) {
        if (!(error instanceof GuardError)) throw error;
        queued.answer = error;
      }
      if (experiment.mustSettle) await experiment.settle(last);
    }
    if (marks || experiment.changed) await experiment.commit(marks === "snapshot");
  }

  /** Moves this turn's calls from the queue, and gives the hashes of their units. */
  #dequeue(taken: Queued[], behind: boolean): string[] {
    const hashes: string[] = [];
    const left: Queued[] = [];
    for (const queued of this.#queue) {
      if (hashes.length >= LIMITS.batch || (behind && !queued.call.urgent)) left.push(queued);
      else {
        taken.push(queued);
        for (const hash of queued.hashes) hashes.push(hash);
      }
    }
    this.#queue = left;
    return hashes;
  }
}
