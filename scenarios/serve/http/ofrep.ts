// OpenFeature's remote evaluation protocol: a flag is an experiment, and a variant an arm.
import { z } from "zod";
import { quote } from "../../support/text/words.ts";
import type { Guard } from "../calls/api.ts";
import { DECIDE_REQUEST } from "../calls/schemas.ts";
import { type Answer, HEADERS, json } from "./body.ts";
import { Refusal, STATUSES } from "./refusal.ts";

export const FLAGS_PATH = "/ofrep/v1/evaluate/flags";

const ASKED = DECIDE_REQUEST.shape;

export const EVALUATION_REQUEST = z.object({
  context: z.looseObject({
    targetingKey: ASKED.unit,
    belayCandidate: ASKED.candidate,
    belayExclude: ASKED.exclude,
  }),
});

export const EVALUATION = z.object({
  key: z.string(),
  value: z.unknown(),
  variant: z.string(),
  reason: z.enum(["SPLIT", "STATIC"]),
  metadata: z.object({
    probability: z.number(),
    decision: z.int().optional(),
    grade: z.string().optional(),
  }),
});

export const NO_BULK: Refusal = new Refusal(
  "unknown-route",
  "evaluating all flags at once is not offered, since it would enter the unit in experiments " +
    `that it never sees; use a server-side provider, which asks ${FLAGS_PATH}/NAME`,
);

const NO_UNIT = "context.targetingKey is missing; it must name the unit";

const ERROR_CODES: Partial<Record<Refusal["code"], string>> = {
  "not-json": "PARSE_ERROR",
  "invalid": "INVALID_CONTEXT",
  "unknown-experiment": "FLAG_NOT_FOUND",
};

const FLAG_TYPES = ["boolean", "string", "number", "object"];

function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "list" : typeof value;
}

/**
 * A provider serves its default in place of a value of another type than it asked for, and the
 * guard would record an arm that was never shown. So all of a flag's values must have one type.
 */
function demandOneType(arms: ReturnType<Guard["arms"]>): void {
  const type = typeOf(arms[0].value);
  const odd = FLAG_TYPES.includes(type)
    ? arms.find(({ value }) => typeOf(value) !== type)
    : arms[0];
  if (!odd) return;
  throw new Refusal(
    "unsupported",
    `the value of the arm ${quote(odd.arm)} has the type ${typeOf(odd.value)}, and OpenFeature ` +
      "needs all arms to be booleans, all strings, all numbers or all objects; " +
      "change the values, or use the decide route",
  );
}

/** Some providers escape a name as a form does, with a plus for a space. */
export function experimentFor(guard: Guard, asked: string): string {
  if (!asked.includes("+")) return asked;
  const spaced = asked.replaceAll("+", " ");
  return [asked, spaced].find((name) => guard.experiments.includes(name)) ?? asked;
}

export async function evaluate(guard: Guard, asked: string, body: unknown): Promise<Answer> {
  const key = experimentFor(guard, asked);
  const { context } = Object(body);
  const { targetingKey: unit, belayCandidate: candidate, belayExclude: exclude } = Object(context);
  if ((unit ?? "") === "") throw new Refusal("invalid", NO_UNIT);
  const arms = guard.arms(key);
  if (arms.length > 0) demandOneType(arms);
  const { arm, value, probability, decision, grade } = await guard.decide(key, {
    unit,
    context,
    candidate,
    exclude,
  });
  // Typed languages read 10 as an integer, so beside 9.5 it is written 10.0.
  const isFloat = arms.some(({ value }) =>
    typeof value === "number" && !Number.isSafeInteger(value)
  );
  const written = JSON.stringify(value).replace(/^-?\d+$/, isFloat ? "$&.0" : "$&");
  const rest = JSON.stringify({
    key,
    variant: arm,
    reason: decision === null ? "STATIC" : "SPLIT",
    // The protocol's metadata holds no lists.
    metadata: { probability, decision: decision ?? undefined, grade: grade?.join(",") },
  });
  return { status: 200, headers: HEADERS, text: `{"value":${written},${rest.slice(1)}` };
}

/** The protocol has its own words for errors, and 400 where the other routes have 422. */
export function evaluationFailure(key: string, { code, message, headers }: Refusal): Answer {
  const errorCode = message === NO_UNIT ? "TARGETING_KEY_MISSING" : ERROR_CODES[code] ?? "GENERAL";
  const body = { key, errorCode, errorDetails: message, error: message, code };
  return json(body, code === "invalid" ? 400 : STATUSES[code], headers);
}
