import { PLACEHOLDERS } from "./encoder.ts";
import { InputError } from "./errors.ts";
import { type EventType, FORMAT_VERSION, type RunEvent } from "./events.ts";
import type { MarkovPolicy } from "./policy.ts";
import { isNumber, isNumbers, PolicyDecoder } from "./policy_codec.ts";

type Fields = Record<string, unknown>;
type Checks = readonly (readonly [field: string, test: (value: unknown) => boolean])[];

const isText = (value: unknown): boolean => typeof value === "string";
const isFlag = (value: unknown): boolean => typeof value === "boolean";
const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const oneOf = (...values: unknown[]) => (value: unknown): boolean => values.includes(value);
const isNamed = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => isText(item?.name) && isNumber(item.floor));

const HEADER: Checks = Object.entries({
  agent: isText,
  seed: isNumber,
  episodes: isNumber,
  baselineValue: isNumber,
  optimalValue: isNumber,
  floor: isNumber,
  delta: isNumber,
  guarantee: oneOf("certified", "tuned", "none"),
  guards: Array.isArray,
  reasons: Array.isArray,
  files: Array.isArray,
  settings: isObject,
  wrappers: isNamed,
  monitors: isNamed,
  labels: (labels: unknown) =>
    isObject(labels) && Array.isArray(labels.states) && Array.isArray(labels.actions),
});

/** For each event, what its fields must be and the events that it may follow. */
const GRAMMAR = new Map<unknown, { checks: Checks; after: readonly EventType[] }>();
const BOUNDARY: readonly EventType[] = ["RunStarted", "RunForked", "EpisodeEnded"];
const DECIDING: readonly EventType[] = ["PolicyProposed", "LCBComputed", "MixtureChosen"];
const JUDGING: readonly EventType[] = ["EpisodeScored", "ConstraintViolated"];

function rule(
  type: EventType,
  after: readonly EventType[],
  fields: Record<string, (value: unknown) => boolean> = {},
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
  step: (step) => step === null || isNumber(step),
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

/** Reads a log's lines, in order, back into events. It checks them, and runs nothing that they name. */
export class Decoder {
  /** How many lines it has been given. */
  line = 0;
  #policies: PolicyDecoder | undefined;
  #last: EventType = "RunStarted";
  #seq = 0;
  #episode = 1;

  /** `source` names the log in messages. */
  constructor(readonly source: string) {}

  decode(text: string): RunEvent {
    this.line++;
    try {
      return this.#policies ? this.#next(parse(text), this.#policies) : this.#first(text);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      throw new InputError(
        `${this.source}:${this.line}: the log is damaged: ${error.message}. ` +
          `The lines before this one can still be read, if the rest is cut off`,
      );
    }
  }

  #first(text: string): RunEvent {
    if (!/"type"\s*:\s*"RunStarted"/.test(text)) {
      throw new InputError(
        `${this.source}:1: this is not a Belay log, whose first line is a RunStarted event; ` +
          `give a .jsonl or .jsonl.gz file that a run wrote`,
      );
    }
    const fields = parse(text);
    if (isNumber(fields.formatVersion) && fields.formatVersion > FORMAT_VERSION) {
      throw new InputError(
        `${this.source}:1: the log has format version ${fields.formatVersion}, and this Belay ` +
          `reads up to version ${FORMAT_VERSION}; upgrade Belay`,
      );
    }
    check(fields, [["formatVersion", oneOf(FORMAT_VERSION)], ["seq", oneOf(0)], ...HEADER]);
    const baseline = new PolicyDecoder(undefined).decode(fields.baseline) as MarkovPolicy;
    this.#policies = new PolicyDecoder(baseline);
    const own = Object.entries(fields).filter(([field]) => !Object.hasOwn(PLACEHOLDERS, field));
    return { ...Object.fromEntries(own), baseline } as unknown as RunEvent;
  }

  #next(fields: Fields, policies: PolicyDecoder): RunEvent {
    const grammar = GRAMMAR.get(fields.type);
    if (fields.seq !== ++this.#seq) {
      throw new SyntaxError(
        `there is a gap in seq, which is ${fields.seq} where ${this.#seq} is due`,
      );
    }
    if (!grammar?.after.includes(this.#last)) {
      throw new SyntaxError(`an event of type ${fields.type} cannot follow ${this.#last}`);
    }
    const type = this.#last = fields.type as EventType;
    if (type !== "RunCompleted" && fields.episode !== this.#episode) {
      throw new SyntaxError(`its episode is ${fields.episode} where ${this.#episode} is due`);
    }
    check(fields, grammar.checks);
    if (type === "EpisodeEnded") this.#episode++;
    else if (type === "PolicyProposed" || type === "PolicyCommitted") {
      fields.policy = policies.decode(fields.policy);
    } else if (type === "RunForked") {
      const { seq, episode, changes, header } = fields;
      check(header as Fields, HEADER);
      return { seq, type, episode, changes, ...header as Fields } as unknown as RunEvent;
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
  for (const [field, test] of checks) {
    if (test(fields[field])) continue;
    const value = JSON.stringify(fields[field])?.slice(0, 60) ?? "missing";
    throw new SyntaxError(`its ${field} is ${value}`);
  }
}
