import { settledOf } from "../../../actors/experiment/state.ts";
import { type Assignment, assignmentOf } from "../../../actors/experiment/serve.ts";
import { reportAfter, type ReportEvent } from "../../../actors/experiment/unit_report.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import type { Dispatcher } from "../../../streams/runtime/dispatcher.ts";
import type { Change, Journal, MaybePromise } from "../stores/store.ts";
import type { Restored } from "./restore.ts";
import { Upkeep } from "./upkeep.ts";

export function noChange(expected: number): Change {
  return { expected, events: [], units: [], reports: new Map(), settled: 0, alive: 0 };
}

/** The store's actor: it hears an experiment's new events, and commits them in groups. */
export class Recorder {
  readonly #restored: Restored;
  readonly #journal: Journal;
  readonly #dispatcher: Dispatcher<LiveEvent>;
  #change: Change;
  readonly upkeep: Upkeep;

  constructor(restored: Restored, journal: Journal, dispatcher: Dispatcher<LiveEvent>) {
    const { standing, opening, backlogs, aims } = restored;
    [this.#restored, this.#journal, this.#dispatcher] = [restored, journal, dispatcher];
    this.#change = { ...noChange(standing.next - opening.length), events: [...opening] };
    this.upkeep = new Upkeep(restored, journal);
    dispatcher.react("all", (event) => this.#change.events.push(event));
    dispatcher.react(["ArmServed"], () => {
      this.#change.units.push(assignmentOf(standing, backlogs[aims.goal].newest));
    });
  }

  /** What has been recorded since the last commit. */
  get uncommitted(): Pick<Change, "events" | "units" | "reports" | "definition"> {
    return this.#change;
  }

  /** Publishes an event that changes what is known of a unit's reward, and keeps the result. */
  report(assignment: Assignment, event: ReportEvent): void {
    this.#dispatcher.drain([event]);
    const report = assignment.report = reportAfter(assignment.report, event);
    for (const backlog of this.#restored.backlogs) backlog.report(event.episode, report);
    this.#change.reports.set(assignment.unit, report);
  }

  commit(alive: number, snapshot: boolean): MaybePromise<void> {
    const { standing, durable } = this.#restored;
    const { saving } = this.upkeep;
    if (snapshot && saving) return saving.then(() => this.commit(alive, snapshot));
    const change = this.#change;
    this.#change = noChange(standing.next);
    change.alive = alive;
    change.settled = settledOf(standing);
    if (snapshot || this.upkeep.isSnapshotDue) change.snapshot = this.upkeep.snapshot();
    const appending = this.#journal.append(change);
    if (!durable) return appending;
    return Promise.resolve(appending)
      .then(() => this.upkeep.committed(change.expected + change.events.length));
  }
}
