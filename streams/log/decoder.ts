import { type EventType, FORMAT_VERSION, type RunEvent } from "../events/events.ts";
import type { RunHeader } from "../events/header.ts";
import { InputError } from "../model/errors.ts";
import type { MarkovPolicy } from "../model/policy.ts";
import type { Trajectory } from "../model/problem.ts";
import { PLACEHOLDERS } from "./encoder.ts";
import { isNumber, isNumbers, PolicyDecoder } from "./policy_codec.ts";

type Fields = Record<string, unknown>;
type Test = (value: unknown) => boolean;
type Checks = readonly (readonly [field: string, test: Test])[];

const isText = (value: unknown): boolean => typeof value === "string";
const isFlag = (value: unknown): boolean => typeof value === "boolean";
const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const oneOf = (...values: unknown[]) => (value: unknown): boolean => values.includes(value);
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && value as number >= 0;
const orNull = (test: Test): Test => (value) => value === null || test(value);
const listOf = (test: Test): Test => (value) => Array.isArray(value) && value.every(test);
const shaped = (fields: Record<string, Test>): Test => (value) =>
  isObject(value) && Object.entries(fields).every(([field, test]) => test(value[field]));
const isGuarantee = oneOf("certified", "tuned", "none");
const isConstraint = oneOf("per-episode", "cumulative");

const HEADER: Checks = Object.entries({
  agent: isText,
  seed: isCount,
  episodes: isCount,
  versions: isObject,
  baselineValue: isNumber,
  behaviourValue: orNull(isNumber),
  optimalValue: isNumber,
  observedWinner: orNull(shaped({ arm: isText, value: isNumber })),
  fitted: isFlag,
  floor: isNumber,
  delta: isNumber,
  guarantee: isGuarantee,
  guards: listOf(isConstraint),
  reasons: listOf(isText),
  wrappers: listOf(shaped({
    name: isText,
    guards: orNull(isConstraint),
    floor: isNumber,
    delta: isNumber,
    guarantee: isGuarantee,
    bounds: listOf(isText),
  })),
  monitors: listOf(
    shaped({ name: isText, kind: isText, floor: isNumber, impliedBy: orNull(isConstraint) }),
  ),
  scenario: orNull(isObject),
  settings: isObject,
  files: listOf(shaped({ path: isText, role: oneOf("data", "module"), sha256: isText })),
  dataDir: orNull(isText),
  labels: shaped({ states: listOf(isText), actions: listOf(isText) }),
});

const FIRST: Checks = Object.entries({
  seq: oneOf(0),
  type: oneOf("RunStarted"),
  formatVersion: oneOf(FORMAT_VERSION),
});

/** For each event, what its fields must be and the events that it may follow. */
const GRAMMAR = new Map<unknown, { checks: Checks; after: readonly EventType[] }>();
const BOUNDARY: readonly EventType[] = ["RunStarted", "RunForked", "EpisodeEnded"];
const DECIDING: readonly EventType[] = ["PolicyProposed", "LCBComputed", "MixtureChosen"];
const JUDGING: readonly EventType[] = ["EpisodeScored", "ConstraintViolated"];

function rule(
  type: EventType,
  after: readonly EventType[],
  fields: Record<string, Test> = {},
): void {
  GRAMMAR.set(type, { checks: Object.entries(fields), after });
}

rule("RunForked", BOUNDARY, { changes: isObject, header: isObject });
rule("PolicyProposed", BOUNDARY);
rule("LCBComputed", DECIDING, {
  wrapper: isText,
  bound: isText,
  of: oneOf("past", "candidate", "baseline", "chosen"),
  lcb: isNumber,
});
rule("MixtureChosen", DECIDING, {
  wrapper: isText,
  choice: oneOf("candidate", "baseline", "step-mixture", "episode-mixture", "other"),
  weight: isNumber,
  step: orNull(isCount),
  compared: (terms) => isObject(terms) && Object.values(terms).every(isNumber),
});
rule("PolicyCommitted", DECIDING, { source: oneOf("learner", "baseline", "wrapper") });
rule("EpisodeCompleted", ["PolicyCommitted"], {
  states: isNumbers,
  actions: isNumbers,
  rewards: isNumbers,
  done: isFlag,
  side: oneOf(null, "explore", "fallback"),
});
rule("EpisodeScored", ["EpisodeCompleted"], {
  value: isNumber,
  drawnValue: isNumber,
  realised: isNumber,
});
rule("ConstraintViolated", JUDGING, {
  monitor: isText,
  value: isNumber,
  floor: isNumber,
  halt: isFlag,
});
rule("EpisodeEnded", JUDGING);
rule("RunCompleted", BOUNDARY, { summary: isObject });

/** A Belay log with something wrong in it, as against a file that is no log or cannot be opened. */
export class DamagedLog extends InputError {
  constructor(source: string, readonly line: number, fault: string) {
    const remedy = line > 1
      ? `keep its first ${line - 1} lines, verify them and resume`
      : "run its scenario again";
    super(`${source}:${line}: the log is damaged: ${fault}. Restore it from a copy, or ${remedy}`);
  }
}

/** Reads a log's lines, in order, back into events. It checks them, and runs nothing that they name. */
export class Decoder {
  /** How many lines it has been given. */
  line = 0;
  #policies: PolicyDecoder | undefined;
  #header!: RunHeader;
  #last: EventType = "RunStarted";
  #seq = 0;
  #episode = 1;

  /** `source` names the log in messages. */
  constructor(readonly source: string) {}

  /** Whether it has read the log's first event. */
  get started(): boolean {
    return this.#policies !== undefined;
  }

  /** The line's event; undefined for a blank line, such as an editor leaves. */
  decode(text: string): RunEvent | undefined {
    this.line++;
    if (text.length < 8 && text.trim() === "") return undefined;
    try {
      return this.#policies ? this.#next(parse(text), this.#policies) : this.#first(text);
    } catch (error) {
      // A RangeError is the stack's, on a line nested deeper than any event.
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      throw new DamagedLog(this.source, this.line, error.message);
    }
  }

  #first(text: string): RunEvent {
    if (!/"type"\s*:\s*"RunStarted"/.test(text)) {
      const remedy = text.trim() === "{"
        ? "give a log that a run wrote, with one event a line, as jq -c keeps it"
        : "give a log that a run wrote, named .jsonl.gz if it is gzipped and .jsonl if not";
      throw new InputError(
        `${this.source}:${this.line}: this is not a Belay log, whose first line is a RunStarted ` +
          `event; ${remedy}`,
      );
    }
    const fields = parse(text);
    if (isNumber(fields.formatVersion) && fields.formatVersion > FORMAT_VERSION) {
      throw new InputError(
        `${this.source}:${this.line}: the log has format version ${fields.formatVersion}, and ` +
          `this Belay reads up to version ${FORMAT_VERSION}; upgrade Belay`,
      );
    }
    check(fields, [...FIRST, ...HEADER]);
    this.#header = fields as unknown as RunHeader;
    const baseline = new PolicyDecoder(undefined).decode(fields.baseline) as MarkovPolicy;
    this.#policies = new PolicyDecoder(baseline);
    const own = Object.entries(fields).filter(([field]) => !Object.hasOwn(PLACEHOLDERS, field));
    return { ...Object.fromEntries(own), baseline } as unknown as RunEvent;
  }

  #next(fields: Fields, policies: PolicyDecoder): RunEvent {
    const grammar = GRAMMAR.get(fields.type);
    if (fields.seq !== ++this.#seq) {
      throw new SyntaxError(
        `there is a gap in seq, which is ${shown(fields.seq)} where ${this.#seq} is due`,
      );
    }
    if (!grammar?.after.includes(this.#last)) {
      throw new SyntaxError(`an event of type ${shown(fields.type)} cannot follow ${this.#last}`);
    }
    const type = this.#last = fields.type as EventType;
    if (type !== "RunCompleted" && fields.episode !== this.#episode) {
      throw new SyntaxError(
        `its episode is ${shown(fields.episode)} where ${this.#episode} is due`,
      );
    }
    check(fields, grammar.checks);
    if (type === "EpisodeEnded") this.#episode++;
    else if (type === "PolicyProposed" || type === "PolicyCommitted") {
      fields.policy = policies.decode(fields.policy);
    } else if (type === "EpisodeCompleted") {
      checkTrajectory(fields as unknown as Trajectory, this.#header);
    } else if (type === "ConstraintViolated") {
      if (!this.#header.monitors.some(({ name }) => name === fields.monitor)) {
        throw new SyntaxError(`its monitor is ${shown(fields.monitor)}, which the run has not`);
      }
    } else if (type === "RunForked") {
      const { seq, episode, changes } = fields;
      check(fields.header as Fields, HEADER);
      const header = this.#header = fields.header as RunHeader;
      check(fields, [["guarantee", oneOf(header.guarantee)]]);
      const fact = { seq, type, episode, changes };
      return { ...fact, ...header, ...fact } as RunEvent;
    }
    return fields as unknown as RunEvent;
  }
}

function parse(text: string): Fields {
  try {
    return Object(JSON.parse(text));
  } catch {
    throw new SyntaxError("the line is not JSON");
  }
}

function check(fields: Fields, checks: Checks): void {
  for (let i = 0; i < checks.length; i++) {
    const value = fields[checks[i][0]];
    if (!checks[i][1](value)) throw new SyntaxError(`its ${checks[i][0]} is ${shown(value)}`);
  }
}

/** Learners index their tables by these numbers, so a resumed run must be able to trust them. */
function checkTrajectory({ states, actions, rewards }: Trajectory, { labels }: RunHeader): void {
  if (states.length !== actions.length + 1 || rewards.length !== actions.length) {
    throw new SyntaxError("its states, actions and rewards do not make whole steps");
  }
  checkIndices("states", states, labels.states);
  checkIndices("actions", actions, labels.actions);
}

function checkIndices(field: string, indices: readonly number[], labels: readonly string[]): void {
  for (const index of indices) {
    if (labels[index] !== undefined) continue;
    throw new SyntaxError(`its ${field} hold ${index}, and the run has 0 to ${labels.length - 1}`);
  }
}

function shown(value: unknown): string {
  return JSON.stringify(value)?.slice(0, 60) ?? "missing";
}
