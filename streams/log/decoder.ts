import { DESCRIPTIONS, FORMAT_VERSION, type LogEvent, typesWith } from "../events/events.ts";
import type { Description, LogKind, Phase } from "../events/fields.ts";
import { type RunHeader, settledAfter } from "../events/header.ts";
import { type ExperimentSpec, firstArms } from "../events/live.ts";
import { InputError } from "../model/errors.ts";
import type { Trajectory } from "../model/problem.ts";
import { check, type Checks, checksOf, type Fields, HEADER, shown } from "./checks.ts";
import { inTodaysFormat } from "./earlier_formats.ts";
import {
  type FirstEvent,
  logKindOf,
  traitsOf,
  withoutPadding,
  withoutPlaceholders,
} from "./first_line.ts";
import { PolicyDecoder } from "./policy_codec.ts";

/** A Belay log with something wrong in it, as against a file that is no log or cannot be opened. */
export class DamagedLog extends InputError {
  constructor({ source, kind }: Decoder, readonly line: number, fault: string) {
    const rescue = line > 1
      ? `keep its first ${line - 1} lines, verify them and resume`
      : "run its scenario again";
    const remedy = kind === "live" ? "Export it again" : `Restore it from a copy, or ${rescue}`;
    super(`${source}:${line}: the log is damaged: ${fault}. ${remedy}`);
  }
}

/** How to read one type of event under the header in force. */
interface Rule {
  readonly phases: NonNullable<Description["simulated"]>;
  readonly episode: Description["episode"];
  readonly checks: Checks;
  /** The required fields that this log leaves out, with their values. */
  readonly omitted: readonly (readonly [field: string, value: unknown])[];
}

const CHECKS = new Map(
  typesWith("fields").map((type) => [type, checksOf(DESCRIPTIONS[type].fields)]),
);

function rulesOf(kind: LogKind, header?: RunHeader | FirstEvent): Map<unknown, Rule> {
  const traits = header && traitsOf(header);
  return new Map(
    typesWith(kind).map((type) => {
      const { episode, onlyWith = {}, [kind]: phases } = DESCRIPTIONS[type];
      const all = CHECKS.get(type)!;
      const absent = all.filter(([name, test]) =>
        traits?.[onlyWith[name]] === false && !test(undefined)
      );
      const omitted = absent.map(([name]) => [name, Reflect.get(header!, name) ?? 0] as const);
      return [type, {
        phases: phases!,
        episode,
        checks: all.filter((c) => !absent.includes(c)),
        omitted,
      }];
    }),
  );
}

/** The event that a line's fields stand for, unchecked. `spec` is a live experiment's. */
export function revive(
  fields: Fields,
  policies: PolicyDecoder,
  formatVersion: number,
  spec?: ExperimentSpec,
): Fields {
  if (fields.type === "RunStarted" || fields.type === "GuardStarted") {
    const own = withoutPlaceholders(fields, fields.type === "RunStarted" ? "simulated" : "live");
    fields = { ...own, baseline: new PolicyDecoder(undefined).decode(own.baseline) };
  } else fields = withoutPadding(fields);
  if (fields.type === "PolicyProposed" || fields.type === "PolicyCommitted") {
    fields.policy = policies.decode(fields.policy);
  }
  return formatVersion < FORMAT_VERSION ? inTodaysFormat(fields, spec) : fields;
}

/** Reads a log's lines, in order, back into events. It checks them, and runs nothing that they name. */
export class Decoder {
  /** How many lines it has been given. */
  line = 0;
  phase: Phase = "start";
  #rules: Map<unknown, Rule>;
  #policies = new PolicyDecoder(undefined);
  #formatVersion: number = FORMAT_VERSION;
  /** A simulated run's header in force, or a live experiment's spec. */
  #header: RunHeader | undefined;
  #spec: ExperimentSpec | undefined;
  #last: unknown;
  #seq = 0;
  #made = 0;
  #settled = 0;
  #actions = 0;

  /** `source` names the log in messages. A log of the other kind is refused. */
  constructor(readonly source: string, readonly kind: LogKind = "simulated") {
    this.#rules = rulesOf(kind);
  }

  /** The line's event; undefined for a blank line, such as an editor leaves. */
  decode(text: string): LogEvent | undefined {
    this.line++;
    if (text.length < 8 && text.trim() === "") return undefined;
    if (this.phase === "start" && logKindOf(text) !== this.kind) {
      this.#refuse(notALog(text, this.kind));
    }
    try {
      const fields = parse(text);
      if (fields.formatVersion !== undefined) this.#takeFormat(fields.formatVersion);
      return this.#checked(revive(fields, this.#policies, this.#formatVersion, this.#spec));
    } catch (error) {
      // A RangeError is the stack's, on a line nested deeper than any event.
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      throw new DamagedLog(this, this.line, error.message);
    }
  }

  #refuse(reason: string): never {
    throw new InputError(`${this.source}:${this.line}: ${reason}`);
  }

  /** The first event gives the format, and a `GuardRestarted` may give a later one. */
  #takeFormat(version: unknown): void {
    if (typeof version !== "number" || version < 1) fail(`its formatVersion is ${shown(version)}`);
    if (version > FORMAT_VERSION) {
      this.#refuse(
        `the log has format version ${version}, and this Belay reads up to version ` +
          `${FORMAT_VERSION}; upgrade Belay`,
      );
    }
    this.#formatVersion = version;
  }

  #checked(fields: Fields): LogEvent {
    const { seq, type } = fields;
    if (seq !== this.#seq) {
      fail(`there is a gap in seq, which is ${shown(seq)} where ${this.#seq} is due`);
    }
    const rule = this.#rules.get(type);
    const phase = rule?.phases[this.phase];
    if (!rule || !phase) fail(`an event of type ${shown(type)} cannot follow ${this.#last}`);
    // Each named metric settles by its own window.
    if (rule.episode) {
      this.#checkEpisode(fields.episode, fields.metric === undefined ? rule.episode : "made");
    }
    check(fields, rule.checks);
    for (const [name, value] of rule.omitted) fields[name] = value;
    const event = this.#underHeader(fields as unknown as LogEvent);
    this.#seq++;
    this.#last = type;
    this.phase = phase;
    return event;
  }

  #checkEpisode(episode: unknown, which: NonNullable<Description["episode"]>): void {
    if (which === "new") this.#made++;
    if (which === "settles" || which === "new" && this.#header) this.#settled++;
    let least = this.#made;
    let most = least;
    if (which === "next") most = ++least;
    else if (which === "made") least = 1;
    else if (which === "pending") least = this.#settled + 1;
    else if (which !== "new" && which !== "latest") {
      least = which === "settled" ? 1 : this.#settled;
      most = Math.min(this.#settled, this.#made);
    }
    if (Number.isInteger(episode) && episode as number >= least && episode as number <= most) {
      return;
    }
    const due = this.#header && least === most ? ` where ${most} is due` : ", which is out of turn";
    fail(`its episode is ${shown(episode)}${due}`);
  }

  /** Takes up a header, or holds an event to it: folds index their tables by these numbers. */
  #underHeader(event: LogEvent): LogEvent {
    const { type } = event;
    const header = this.#header;
    if (type === "EpisodeCompleted") {
      checkTrajectory(event, header);
      for (const action of event.actions) checkIndex("actions hold", action, this.#actions);
    } else if (type === "EpisodeScored") {
      if (event.metrics?.length !== header!.metricStandards?.length) {
        fail("its metrics are not the run's");
      }
      if (header!.costLimit !== undefined && !event.expectedCosts?.length) {
        fail("its expectedCosts are missing");
      }
      if (header!.segments) checkIndex("segments hold", event.segment, header!.segments.length);
    } else if (type === "EpisodeEnded") {
      if (event.settled === settledAfter(event.episode, header!.feedback)) return event;
      fail(`its settled is ${shown(event.settled)}, against the run's feedback`);
    } else if (type === "ConstraintViolated") {
      if (header!.monitors.some(({ name }) => name === event.monitor)) return event;
      fail(`its monitor is ${shown(event.monitor)}, which the run has not`);
    } else if (type === "RunStarted") {
      this.#takeHeader(event);
      this.#policies = new PolicyDecoder(event.baseline);
    } else if (type === "RunForked") {
      const { seq, episode, changes, guarantee } = event;
      const nested: RunHeader = Object(Reflect.get(event, "header"));
      this.#takeHeader(nested);
      if (guarantee !== nested.guarantee) fail(`its guarantee is ${shown(guarantee)}`);
      const fact = { seq, type: event.type, episode, changes };
      return { ...fact, ...nested, ...fact };
    } else if (type === "GuardStarted") {
      const arms = firstArms(this.#spec = event.spec).map(({ arm }) => arm);
      if (!arms.includes(event.spec.baseline)) fail("its baseline is none of its arms");
      this.#actions = arms.length;
      this.#rules = rulesOf("live", event);
      this.#policies = new PolicyDecoder(event.baseline);
    } else if ("action" in event && event.action !== undefined) {
      if (type === "MetricSettled" && header) {
        checkIndex("metric is", event.metric, header.metricStandards?.length ?? 0);
      }
      if (type === "ArmAdded" && event.action === this.#actions) this.#actions++;
      checkIndex("arm is", event.action, this.#actions);
    }
    return event;
  }

  #takeHeader(header: RunHeader): void {
    check(header as unknown as Fields, HEADER);
    this.#header = header;
    this.#actions = header.labels.actions.length;
    this.#rules = rulesOf("simulated", header);
  }
}

function fail(fault: string): never {
  throw new SyntaxError(fault);
}

function notALog(text: string, wanted: LogKind): string {
  if (wanted === "live") return "this is not a live log, whose first event is GuardStarted";
  if (logKindOf(text) === "live") {
    return "this is a live log, which holds no exact values and cannot be resumed or forked; read " +
      "it with the commands replay, explain, verify and report, or with replayLive() in the library";
  }
  const remedy = text.trim() === "{"
    ? "with one event a line, as jq -c keeps it"
    : "named .jsonl.gz if it is gzipped and .jsonl if not";
  return "this is not a Belay log, whose first line is a RunStarted event; give a log that a run " +
    `wrote, ${remedy}`;
}

function parse(text: string): Fields {
  try {
    return Object(JSON.parse(text));
  } catch {
    fail("the line is not JSON");
  }
}

function checkTrajectory(
  { states, visited, actions, rewards, costs }: Trajectory,
  header?: RunHeader,
): void {
  const path = header?.estimated ? visited : states;
  if (
    path?.length !== actions.length + 1 || rewards.length !== actions.length ||
    header?.costLimit !== undefined && costs?.length !== actions.length ||
    !header && actions.length !== 1
  ) {
    fail("its states, actions and rewards do not make whole steps");
  }
  if (!header) return;
  for (const state of states) checkIndex("states hold", state, header.labels.states.length);
}

function checkIndex(subject: string, index: number | undefined, count: number): void {
  if (index !== undefined && index < count) return;
  fail(`its ${subject} ${index}, and the run has 0 to ${count - 1}`);
}
