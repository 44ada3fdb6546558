import type { Backlog, PendingDecision } from "../../../streams/agent/settlement.ts";
import type { ArmServed } from "../../../streams/events/live.ts";
import { merged, type Report, type Waiting, waitingOf } from "../stores/store.ts";

/** If a hundred outlive a collection, V8 takes all later ones to be long-lived, which is slow. */
const AT_HAND = 80;

/** The oldest pending decisions. The rest wait in the store, so memory does not grow with them. */
export class LiveBacklog implements Backlog {
  #waiting: Waiting[] = [];
  #oldest = 0;
  /** The decision after the last one at hand. */
  #end = 1;
  #made: PendingDecision | undefined;

  /** The oldest, unless it must be fetched or nothing is pending. */
  get oldest(): Waiting | undefined {
    return this.#waiting[this.#oldest];
  }

  /** Drops what is at hand, and goes on from these decisions, the first of which is the oldest. */
  refill(settled: number, waiting: Waiting[]): void {
    [this.#waiting, this.#oldest, this.#end] = [waiting, 0, settled + 1 + waiting.length];
  }

  push(decision: PendingDecision): void {
    this.#made = decision;
  }

  /** Completes the decision just pushed. It is given back if it is not kept at hand. */
  serve(served: ArmServed): Waiting | undefined {
    const waiting = waitingOf(this.#made!, served);
    if (served.episode !== this.#end || this.#waiting.length - this.#oldest >= AT_HAND) {
      return waiting;
    }
    this.#waiting.push(waiting);
    this.#end++;
    return undefined;
  }

  report(episode: number, report: Report): void {
    if (episode >= this.#end) return;
    const waiting = this.#waiting[this.#waiting.length - (this.#end - episode)];
    waiting.report = merged(waiting.report, report);
  }

  shift(): PendingDecision {
    const { decision } = this.#waiting[this.#oldest++];
    if (2 * this.#oldest >= this.#waiting.length) {
      this.#waiting = this.#waiting.slice(this.#oldest);
      this.#oldest = 0;
    }
    return decision;
  }
}
