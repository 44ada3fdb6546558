import type { Backlog, PendingDecision } from "../../../streams/agent/settlement.ts";
import type { ArmServed } from "../../../streams/events/live.ts";
import type { Report } from "../../../actors/experiment/unit_report.ts";
import type { Waiting } from "../../../actors/experiment/serve.ts";

/** If a hundred outlive a collection, V8 takes all later ones to be long-lived, which is slow. */
const AT_HAND = 80;

/** The oldest pending decisions. The rest wait in the store, so memory does not grow with them. */
export class LiveBacklog implements Backlog {
  #waiting: Waiting[] = [];
  #oldest = 0;
  /** The decision after the last one at hand. */
  #end = 1;
  #made: PendingDecision | undefined;
  /** The decision that was served last. */
  newest!: Waiting;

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

  /** Completes the decision just pushed. */
  serve(served: ArmServed): void {
    this.add(this.newest = { decision: this.#made!, served, report: undefined });
  }

  /** Keeps the next decision at hand, if it is among the oldest. */
  add(waiting: Waiting): void {
    if (waiting.served.episode === this.#end && this.#waiting.length - this.#oldest < AT_HAND) {
      this.#waiting.push(waiting);
      this.#end++;
    }
  }

  report(episode: number, report: Report): void {
    const index = this.#waiting.length - (this.#end - episode);
    if (episode < this.#end && index >= this.#oldest) this.#waiting[index].report = report;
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
