import { copyForUser, isBuiltIn, withCopies } from "../../streams/agent/isolation.ts";
import type {
  ConstraintViolated,
  EpisodeEnded,
  EpisodeScored,
} from "../../streams/events/events.ts";
import type { Constraint, MonitorInfo } from "../../streams/events/header.ts";
import { signed } from "../../streams/model/aims.ts";
import { InputError } from "../../streams/model/errors.ts";
import { type MonitorSetting, scoreOn, settingOn } from "./setting.ts";

/** A monitor is a fold of scores, so the same logic serves a live run and a log. */
export interface MonitorLogic<State = unknown> {
  /** The floor that it judges by. */
  readonly floor: number;
  /** The weakest constraint which, kept at this floor, satisfies the monitor; if there is one. */
  readonly impliedBy?: Constraint;
  /** Whether the cumulative constraint satisfies it too, if it is kept within each segment. */
  readonly bySegment?: boolean;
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
  /** With named metrics, the one that it judges; by default the goal. */
  readonly metric?: string;
  /** Sets the monitor up. */
  create(setting: MonitorSetting): MonitorLogic<State>;
}

/** Sets a monitor up. A user's gets copies, since the log and the summary read the same scores. */
export function setUpMonitor(monitor: Monitor, setting: MonitorSetting): MonitorLogic {
  if (isBuiltIn(monitor)) return monitor.create(setting);
  const keys = ["floor", "impliedBy", "bySegment", "initial", "evolve", "holds", "value", "missed"];
  return withCopies(monitor.create(copyForUser(setting)), keys);
}

export function nameOf({ name, kind, metric }: Monitor): string {
  return name ?? (metric === undefined ? kind : `${kind}:${metric}`);
}

/**
 * A monitor at work on one run. Where scores are estimates, it also folds them at each end of their
 * errors, and gives a verdict only if all three agree. So no monitor needs to know of errors.
 */
export class Judge {
  readonly info: MonitorInfo;
  readonly #logic: MonitorLogic;
  readonly #halt: boolean;
  readonly #estimated: boolean;
  readonly #metric: MonitorSetting["metric"];
  #state: unknown;
  #ends: unknown[] | undefined;

  constructor(monitor: Monitor, run: MonitorSetting) {
    const setting = settingOn(run, monitor.metric);
    const metric = this.#metric = setting.metric;
    this.#logic = setUpMonitor(monitor, setting);
    this.#halt = monitor.halt ?? false;
    this.#estimated = setting.estimated !== undefined;
    this.#state = this.#logic.initial();
    const { floor, impliedBy = null, bySegment } = this.#logic;
    const name = nameOf(monitor);
    if (metric && floor === -Infinity) {
      throw new InputError(
        `the monitor "${name}" judges ${metric.name}, which has no floor; give the monitor ` +
          `alpha, or another metric`,
      );
    }
    const info = {
      ...{ name, kind: monitor.kind, floor: this.#inUnits(floor), impliedBy },
      ...metric && { metric: metric.name },
      // A wrapper speaks only for the metric's own floor, and for those below it.
      ...metric && !(metric.floor && floor <= setting.floor) && { impliedBy: null },
    };
    this.info = bySegment ? { ...info, bySegment } : info;
  }

  #inUnits(reward: number): number {
    return this.#metric ? signed(this.#metric, reward) : reward;
  }

  evolve(scored: EpisodeScored): void {
    if (this.#metric) scored = scoreOn(scored, this.#metric);
    this.#state = this.#logic.evolve(this.#state, scored);
    if (!this.#estimated) return;
    const { value, error, drawnValue, drawnError } = scored;
    this.#ends = [-1, 1].map((sign, i) =>
      this.#logic.evolve(this.#ends ? this.#ends[i] : this.#logic.initial(), {
        ...scored,
        value: value + sign * error,
        drawnValue: drawnValue + sign * drawnError,
      })
    );
  }

  /** Whether the errors of the scores leave open if the constraint holds now. */
  get undecided(): boolean {
    if (!this.#ends) return false;
    const holds = this.#logic.holds(this.#state);
    return this.#ends.some((end) => this.#logic.holds(end) !== holds);
  }

  /** The violation, if there is one after the episode last taken in. */
  verdict({ seq, episode }: EpisodeScored): ConstraintViolated | undefined {
    if (this.#logic.holds(this.#state) || this.undecided) return undefined;
    return {
      seq,
      type: "ConstraintViolated",
      episode,
      monitor: this.info.name,
      value: this.#inUnits(this.#logic.value(this.#state)),
      floor: this.#inUnits(this.#logic.missed?.(this.#state) ?? this.#logic.floor),
      halt: this.#halt,
    };
  }
}

/** An episode's end, naming these judges' monitors that could not judge it, and no others. */
export function withUnjudged(
  { unjudged: _, ...ended }: EpisodeEnded,
  judges: readonly Judge[],
): EpisodeEnded {
  const unjudged = judges.filter((judge) => judge.undecided).map(({ info }) => info.name);
  return unjudged.length > 0 ? { ...ended, unjudged } : ended;
}

/** Refuses anything but a list of monitors, such as an operator among them. */
export function demandMonitors(monitors: readonly Monitor[]): void {
  if (Array.isArray(monitors) && monitors.every((one) => typeof one?.create === "function")) return;
  throw new InputError(
    "monitors must be a list of them, such as [cumulative()]; a wrapper goes among the wrappers, " +
      "and watch() is for a stream of events",
  );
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
