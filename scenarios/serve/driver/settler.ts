import { type Lane, lanesOf } from "../../../actors/experiment/lanes.ts";
import { isDue, settlementOf } from "../../../actors/experiment/settle.ts";
import type { Journal, MaybePromise } from "../stores/store.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import type { Restored } from "./restore.ts";

/** Settles each metric of an experiment's decisions, in order, as its windows close. */
export class Settler {
  readonly #lanes: readonly Lane[];

  /** `flush` commits the decisions and reports that the journal has yet to hold. */
  constructor(
    readonly restored: Restored,
    readonly journal: Journal,
    readonly flush: () => MaybePromise<void>,
  ) {
    this.#lanes = lanesOf(restored.standing.header);
  }

  /**
   * A lane whose oldest pending decision is due, or has yet to be fetched. So is one whose window,
   * outages and all, had closed by `overdueAt`.
   */
  next(at: number, overdueAt: number = -Infinity): Lane | undefined {
    const { standing, backlogs } = this.restored;
    if (standing.state === "finished") return undefined;
    return this.#lanes.find((lane) => {
      const { oldest } = backlogs[lane.index];
      const isPending = standing.tallies[lane.index].settled < standing.decisions;
      return isPending &&
        (!oldest || isDue(standing, lane, oldest, at) ||
          oldest.served.at + lane.window <= overdueAt);
    });
  }

  /** Settles what is due, up to `most` decisions' worth of metrics, and gives how many it did. */
  async settle(at: number, most: number, overdueAt?: number): Promise<number> {
    const lanes = this.#lanes.length;
    let [timeSlice, count] = [new TimeSlice(), 0];
    const { standing, backlogs, dispatcher, timed } = this.restored;
    for (let lane; count < most * lanes && (lane = this.next(at, overdueAt));) {
      if (timeSlice.isDue) await timeSlice.giveWay();
      const [backlog, { settled }] = [backlogs[lane.index], standing.tallies[lane.index]];
      if (!backlog.oldest) {
        await this.flush();
        backlog.refill(settled, await this.journal.waiting(settled + 1));
        timeSlice = new TimeSlice();
        continue;
      }
      const events = settlementOf(standing, lane, backlog.oldest, at);
      timed(() => dispatcher.drain(events));
      // The agent takes the goal's off as it hears of the outcome.
      if (!lane.isGoal) backlog.shift();
      count++;
    }
    return count / lanes;
  }
}
