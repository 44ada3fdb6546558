import { DESCRIPTIONS, FORMAT_VERSION, type LogEvent, type RunForked } from "../events/events.ts";
import type { Field, Trait } from "../events/fields.ts";
import { Bytes, type Phrase, phrase } from "./bytes.ts";
import { type FirstEvent, firstLineOf, PADDING, SAMPLED_LINES, traitsOf } from "./first_line.ts";
import { PolicyEncoder, PREVIOUS } from "./policy_codec.ts";

type Writer = (event: LogEvent) => void;

const POINT = phrase(".0");
const [COMMA, COLON, OPEN, CLOSE, QUOTE] = Array.from(',:{}"', (mark) => mark.charCodeAt(0));
const utf8 = new TextDecoder();

/** Writes a log's events, in order, as lines of JSON. See docs/log-format.md. */
export class Encoder {
  readonly #values: ValueWriter;
  readonly #writers: Partial<Record<LogEvent["type"], Writer>> = {};

  constructor(out: Bytes = new Bytes()) {
    this.#values = new ValueWriter(out);
  }

  /** Given a log's first event, it can start at any other, and follow another encoder's lines. */
  restart(first: FirstEvent): void {
    this.#values.start(first);
  }

  /** The function that writes the line of an event of this type. */
  writerOf(type: LogEvent["type"]): Writer {
    return this.#writers[type] ??= writerOf(type, this.#values);
  }

  write(event: LogEvent): void {
    this.writerOf(event.type)(event);
  }

  /** The event's line as text, with its line end. */
  encode(event: LogEvent): string {
    this.#values.out.take();
    this.write(event);
    return utf8.decode(this.#values.out.take());
  }
}

/** Writes the kinds of value that `Bytes` does not. */
class ValueWriter {
  traits: Partial<Record<Trait, boolean>> = {};
  policies!: PolicyEncoder;
  readonly #names = new Map<string, Phrase>();

  constructor(readonly out: Bytes) {}

  start(first: FirstEvent): void {
    this.traits = traitsOf(first);
    this.policies = new PolicyEncoder(first.baseline);
  }

  /** A real number always has its point, or a reader would round the column to whole numbers. */
  real(value: number): void {
    if (!Number.isFinite(value)) throw new Error(`a log cannot hold ${value}`);
    if (value === 0 && 1 / value < 0) this.out.ascii("-");
    this.out.number(value);
    if (Number.isInteger(value) && Math.abs(value) < 1e21) this.out.phrase(POINT);
  }

  name(text: string): void {
    let quoted = this.#names.get(text);
    if (!quoted) this.#names.set(text, quoted = phrase(JSON.stringify(text)));
    this.out.phrase(quoted);
  }

  hash(digits: string): void {
    this.out.byte(QUOTE);
    this.out.ascii(digits);
    this.out.byte(QUOTE);
  }

  comparison(terms: Readonly<Record<string, number>>): void {
    const { out } = this;
    out.byte(OPEN);
    const first = out.length;
    for (const term in terms) {
      if (out.length > first) out.byte(COMMA);
      this.name(term);
      out.byte(COLON);
      this.real(terms[term]);
    }
    out.byte(CLOSE);
  }

  json(value: unknown): void {
    this.out.text(JSON.stringify(value ?? null));
  }
}

const compiled = new Map<string, (values: ValueWriter) => Writer>();

function writerOf(type: LogEvent["type"], values: ValueWriter): Writer {
  if (type === "RunStarted" || type === "GuardStarted") {
    return (event) => {
      const first = event as FirstEvent;
      values.start(first);
      // A resumed or forked run is written anew. A live history keeps the rules that it began under.
      const formatVersion = type === "RunStarted" ? FORMAT_VERSION : first.formatVersion;
      values.out.text(firstLineOf({ ...first, formatVersion }));
    };
  }
  if (type === "RunForked") {
    return (event) => {
      const { seq, type, episode, changes, ...header } = event as RunForked;
      values.traits = traitsOf(header);
      values.json({ seq, type, episode, changes, guarantee: header.guarantee, header });
      values.out.ascii("\n");
    };
  }
  if (!compiled.has(type)) compiled.set(type, compile(type));
  return compiled.get(type)!(values);
}

/** The function that writes each kind of value. Any other kind is written as JSON. */
const CALLS: Readonly<Record<string, string | undefined>> = {
  count: "out.number",
  time: "out.number",
  real: "values.real",
  value: "values.real",
  share: "values.real",
  error: "values.real",
  name: "values.name",
  hash: "values.hash",
  comparison: "values.comparison",
};

/** Code that writes fixed text, with its words as literals, which spares loading them. */
function put(text: string): string {
  const { words, length } = phrase(text);
  const stores = Array.from(words, (word, i) => `view.setFloat64(at + ${8 * i}, ${word}, true);`);
  return `{ const at = out.reserve(${length}), view = out.view; ${stores.join(" ")} }`;
}

/**
 * Turns a description into straight-line code, in which each field is read by its name and the text
 * between two values is one phrase. Only the descriptions go into the code, and never a log's text.
 */
function compile(type: LogEvent["type"]): (values: ValueWriter) => Writer {
  const { episode, fields, onlyWith = {} } = DESCRIPTIONS[type];
  /** Fixed text that is still to be written, with whatever comes next. */
  let held = "";

  function release(text: string = ""): string {
    const whole = held + text;
    held = "";
    return whole;
  }

  function write(name: string, field: Field): string {
    const [before, value] = [release(`"${name}":`), `event.${name}`];
    const ifIs = (subject: string, json: string): string =>
      `if (${subject} === ${json}) ${put(before + json)} else `;
    const plainly = (call: string = "values.json"): string =>
      `{ ${put(before)} ${call}(${value}); }`;
    const allowed = field === "flag" ? [true, false] : field;
    if (Array.isArray(allowed)) {
      return allowed.map((one) => ifIs(value, JSON.stringify(one))).join("") + plainly();
    }
    if (field === "policy") {
      return `{ const text = values.policies.encode(${value});
        if (text === '${PREVIOUS}') ${put(before + PREVIOUS)}
        else { ${put(before)} out.ascii(text); } }`;
    }
    const [, kind = "", suffix] = typeof field === "string" && field.match(/^(\w+)(.*)$/) || [];
    const call = CALLS[kind];
    if (suffix === "") return plainly(call);
    if (suffix === "|null") return ifIs(value, "null") + plainly(call);
    if (!call || suffix !== "[]") return plainly();
    held = "]";
    return `${put(`${before}[`)} for (let i = 0, list = ${value}; i < list.length; i++) {
      if (i > 0) out.byte(${COMMA}); ${call}(list[i]); }`;
  }

  const flush = (): string => held && put(release());
  held = "{";
  let body = write("seq", "count");
  held = `,"type":"${type}"`;
  for (
    const [name, field] of Object.entries<Field>({ ...episode && { episode: "count" }, ...fields })
  ) {
    const required = typeof field === "string" ? field.replace(/\?$/, "") as Field : field;
    const condition = required !== field || Object.hasOwn(Object(field), "optional")
      ? `event.${name} !== undefined`
      : name in onlyWith && `values.traits.${onlyWith[name]}`;
    if (condition) body += `${flush()} if (${condition}) {`;
    held += ",";
    body += write(name, required);
    if (condition) body += `${flush()} }`;
  }
  const last = release();
  body += `if (event.seq < ${SAMPLED_LINES}) ${put(`${last}${PADDING}}\n`)} else ${
    put(`${last}}\n`)
  }`;
  const source = `const { out } = values; return (event) => { ${body} };`;
  return new Function("values", source) as (values: ValueWriter) => Writer;
}
