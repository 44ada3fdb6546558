// OpenFeature's remote evaluation protocol: a flag is an experiment, and a variant an arm.
import type { DecideRequest, Guard } from "../calls/api.ts";
import { json } from "./body.ts";
import { Refusal, STATUSES } from "./refusal.ts";

const NO_UNIT = "context.targetingKey is missing; it must name the unit";

const ERROR_CODES: Partial<Record<Refusal["code"], string>> = {
  "not-json": "PARSE_ERROR",
  "invalid": "INVALID_CONTEXT",
  "unknown-experiment": "FLAG_NOT_FOUND",
};

export async function evaluate(guard: Guard, key: string, body: unknown): Promise<Response> {
  const { context } = Object(body);
  const { targetingKey: unit, belayCandidate: candidate } = Object(context);
  if ((unit ?? "") === "") throw new Refusal("invalid", NO_UNIT);
  const request: DecideRequest = { unit, context, ...candidate === undefined ? {} : { candidate } };
  const { arm, value, probability, decision } = await guard.decide(key, request);
  return json({
    key,
    value,
    variant: arm,
    reason: decision === null ? "STATIC" : "SPLIT",
    metadata: { probability, decision: decision ?? undefined },
  });
}

/** The protocol has its own words for errors, and 400 where the other routes have 422. */
export function evaluationFailure(key: string, { code, message, headers }: Refusal): Response {
  const errorCode = message === NO_UNIT ? "TARGETING_KEY_MISSING" : ERROR_CODES[code] ?? "GENERAL";
  const body = { key, errorCode, errorDetails: message, error: message, code };
  return json(body, code === "invalid" ? 400 : STATUSES[code], headers);
}
