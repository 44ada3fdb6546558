// Checks what callers send. It is by hand because it runs for each of 100,000 requests a second.

import type { ExperimentSpec } from "../../../streams/events/live.ts";
import type { Context } from "../../../streams/model/context.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { Encoding } from "../../data/encoding.ts";
import { number } from "../../text/numbers.ts";
import { plain, quote, suggest } from "../../text/words.ts";
import type { Report } from "../stores/store.ts";
import { GuardError } from "./api.ts";
import { LIMITS } from "./limits.ts";

/** A request for a decision, checked. */
export interface Question {
  readonly unit: string;
  readonly context: Context | undefined;
  readonly candidate: string | undefined;
}

/** A reward, checked and clipped. */
export interface Observation extends Report {
  readonly unit: string;
}

type Fields = Readonly<Record<string, unknown>>;

function shown(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value !== "object" || value === null) return plain(String(value ?? "missing"));
  return Array.isArray(value) ? "an array" : "an object";
}

export function invalid(what: string, value: unknown, remedy: string): GuardError {
  return new GuardError("invalid", `${what} is ${shown(value)}; ${remedy}`);
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function fieldsOf(request: unknown, keys: readonly string[]): Fields {
  if (!isObject(request)) throw invalid("the request", request, `give an object with ${keys[0]}`);
  for (const key in request) {
    if (keys.includes(key)) continue;
    throw new GuardError("invalid", `unknown key ${quote(key)}; ${suggest(key, keys)}`);
  }
  return request;
}

function textOf(what: string, value: unknown, most: number): string {
  const valid = typeof value === "string" && value.length > 0 && value.length <= most &&
    value.isWellFormed();
  if (valid) return value;
  throw invalid(what, value, `it must be text of 1 to ${number(most)} characters`);
}

function unitOf(unit: unknown): string {
  return Number.isSafeInteger(unit) ? String(unit) : textOf("unit", unit, LIMITS.unit);
}

function flagOf(what: string, value: unknown): boolean {
  const flag = value ?? false;
  if (typeof flag === "boolean") return flag;
  throw invalid(what, value, "it must be true or false");
}

function contextOf(given: Fields | undefined, encoding: Encoding): Context {
  try {
    return encoding.encode(given);
  } catch (error) {
    throw error instanceof InputError ? new GuardError("invalid", error.message) : error;
  }
}

const DECIDE = ["unit", "context", "candidate"];
const OBSERVE = ["unit", "reward", "final", "fallback"];

export function questionOf(
  request: unknown,
  { learner }: ExperimentSpec,
  encoding: Encoding | undefined,
): Question {
  const fields = fieldsOf(request, DECIDE);
  const context = fields.context ?? undefined;
  const candidate = fields.candidate ?? undefined;
  if (context !== undefined && !isObject(context)) {
    throw invalid("context", context, "it must be an object");
  }
  if (candidate !== undefined && learner.kind !== "caller") {
    throw invalid("candidate", candidate, "only an experiment with learner: caller takes one");
  }
  return {
    unit: unitOf(fields.unit),
    context: encoding && contextOf(context, encoding),
    candidate: candidate === undefined ? undefined : textOf("candidate", candidate, LIMITS.name),
  };
}

export function observationOf(request: unknown, spec: ExperimentSpec): Observation {
  const fields = fieldsOf(request, OBSERVE);
  const unit = unitOf(fields.unit);
  const { reward } = fields;
  const { range: [least, most], clip } = spec.reward;
  if (typeof reward !== "number" || !Number.isFinite(reward)) {
    throw invalid("reward", reward, "it must be a finite number");
  }
  if (!clip && (reward < least || reward > most)) {
    throw invalid("reward", reward, `it must be from ${least} to ${most}, as clip is not set`);
  }
  return {
    unit,
    // Adding 0 turns −0 into 0, as a store would.
    reward: Math.min(Math.max(reward, least), most) + 0,
    final: flagOf("final", fields.final),
    fallback: flagOf("fallback", fields.fallback),
  };
}

export function finalArmOf(request: unknown): string {
  return textOf("arm", fieldsOf(request, ["arm"]).arm, LIMITS.name);
}

/** Checks one request or an array of them. A message names the place in the array. */
export function eachOf<Checked>(given: unknown, read: (request: unknown) => Checked): Checked[] {
  if (!Array.isArray(given)) return [read(given)];
  if (given.length > LIMITS.batch) {
    throw invalid("the array's length", given.length, `the limit is ${number(LIMITS.batch)}`);
  }
  return Array.from(given, (request, index) => {
    try {
      return read(request);
    } catch (error) {
      if (!(error instanceof GuardError)) throw error;
      throw new GuardError(error.kind, `at index ${index}: ${error.message}`);
    }
  });
}
