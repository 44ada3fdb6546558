import { defer, filter, mergeMap } from "rxjs";
import type { ConstraintViolated, EpisodeScored, RunEvent } from "../../streams/events/events.ts";
import type { Constraint, MonitorInfo } from "../../streams/events/header.ts";
import { InputError } from "../../streams/model/errors.ts";
import type { Operator } from "../../streams/runtime/rx.ts";

/** What a monitor is told before a run, or finds at the head of a log. */
export interface MonitorSetting {
  /** The value that `alpha` is a share of: V0, or the behaviour policy's value. */
  readonly baselineValue: number;
  /** The run's floor. */
  readonly floor: number;
}

/** A monitor is a fold of scores, so the same logic serves a live run and a log. */
export interface MonitorLogic<State = unknown> {
  /** The floor that it judges by. */
  readonly floor: number;
  /** The weakest constraint which, kept at this floor, satisfies the monitor; if there is one. */
  readonly impliedBy?: Constraint;
  /** The state before any episode. */
  initial(): State;
  /** Takes in an episode's score. May mutate its own state. */
  evolve(state: State, scored: EpisodeScored): State;
  /** Whether the constraint holds now. */
  holds(state: State): boolean;
  /** What it measured, to set beside the floor in a violation. */
  value(state: State): number;
  /** The floor that was missed, when that is not always `floor`. */
  missed?(state: State): number;
}

/** Judges a run from outside, by its exact scores. */
export interface Monitor<State = unknown> {
  /** What it watches. */
  readonly kind: string;
  /** The name under which its violations are counted; `kind` by default. */
  readonly name?: string;
  /** Whether its first violation stops the run. */
  readonly halt?: boolean;
  /** Sets the monitor up. */
  create(setting: MonitorSetting): MonitorLogic<State>;
}

/** A monitor at work on one run. */
export class Judge {
  readonly info: MonitorInfo;
  readonly #logic: MonitorLogic;
  readonly #halt: boolean;
  #state: unknown;

  constructor(monitor: Monitor, setting: MonitorSetting) {
    this.#logic = monitor.create(setting);
    this.#halt = monitor.halt ?? false;
    this.#state = this.#logic.initial();
    const { floor, impliedBy = null } = this.#logic;
    this.info = { name: monitor.name ?? monitor.kind, kind: monitor.kind, floor, impliedBy };
  }

  evolve(scored: EpisodeScored): void {
    this.#state = this.#logic.evolve(this.#state, scored);
  }

  /** The violation, if there is one after the episode last taken in. */
  verdict({ seq, episode }: EpisodeScored): ConstraintViolated | undefined {
    if (this.#logic.holds(this.#state)) return undefined;
    return {
      seq,
      type: "ConstraintViolated",
      episode,
      monitor: this.info.name,
      value: this.#logic.value(this.#state),
      floor: this.#logic.missed?.(this.#state) ?? this.info.floor,
      halt: this.#halt,
    };
  }
}

/** Sets monitors up, and refuses two with one name, whose counts would run together. */
export function judgesOf(monitors: readonly Monitor[], setting: MonitorSetting): Judge[] {
  const judges = monitors.map((monitor) => new Judge(monitor, setting));
  const names = judges.map(({ info }) => info.name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice !== undefined) {
    throw new InputError(`two monitors are named "${twice}"; give one of them another name`);
  }
  return judges;
}

/**
 * Judges a stream of a run's events, live or replayed, and emits the violations. Each has the
 * `seq` of the score that caused it. Floors default to the one in `RunStarted`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { lastValueFrom, toArray } from "rxjs";
 * import { cliff, cumulative, live, perEpisode, ucbvi, watch } from "@belay/belay";
 *
 * const parts = { environment: cliff(), constraint: { alpha: 0.2 }, learner: ucbvi(), episodes: 1 };
 * const violations = live(parts).pipe(watch(perEpisode(), cumulative()), toArray());
 * const found = await lastValueFrom(violations);
 * assert.deepEqual(found.map(({ monitor }) => monitor), ["per-episode", "cumulative"]);
 * ```
 */
export function watch(
  ...monitors: readonly Monitor[]
): Operator<RunEvent, ConstraintViolated> {
  return (events) =>
    defer(() => {
      let judges: Judge[] | undefined;
      // mergeMap subscribes once for each event, which is slow, so it gets only those that count.
      const needed = filter(({ type }: RunEvent) =>
        type === "EpisodeScored" || type === "RunStarted"
      );
      return events.pipe(
        needed,
        mergeMap((event) => {
          if (event.type === "RunStarted") {
            const baselineValue = event.behaviourValue ?? event.baselineValue;
            judges = judgesOf(monitors, { baselineValue, floor: event.floor });
          }
          if (event.type !== "EpisodeScored") return [];
          if (!judges) throw new InputError("watch() saw no RunStarted; do not filter it out");
          return judges.flatMap((judge) => {
            judge.evolve(event);
            return judge.verdict(event) ?? [];
          });
        }),
      );
    });
}
