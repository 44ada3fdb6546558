// What each request may hold, for its check and for /openapi.json.
// Each message ends a sentence: `unit is 1.5; MESSAGE`.
import { z } from "zod";
import { LIMITS } from "../../define/experiment/limits.ts";
import { number } from "../../support/text/numbers.ts";
import type { DecideRequest, Guard, ObserveRequest } from "./api.ts";

/** What programs print for a missing value, and what services call everyone who is logged out. */
const PLACEHOLDER =
  /^\W*(undefined|null|none|nil|nan|n\/?a|unknown|anon(ymous)?(user)?|guest|false|object object|0{8}[-0]{24,28})\W*$|^\s*$/i;

/** A thousand of these still add up to a finite number. */
const MAX_AMOUNT = 1e300;

export const AMOUNT = z.compile(
  z.number("it must be a finite number").min(-MAX_AMOUNT).max(MAX_AMOUNT),
);

const FLAG = z.boolean("it must be true or false").nullish().transform(Boolean);

/** Unlike `z.record`, this takes an instance of a class, and makes no copy. */
const OBJECT = z.custom<Readonly<Record<string, unknown>>>(
  (value) => typeof value === "object" && !Array.isArray(value),
  "it must be an object",
).meta({ type: "object" });

/** Worded only when it is needed, since formatting a first number is slow. */
function textRule(most: number): { error: () => string } {
  return { error: () => `it must be text of 1 to ${number(most)} characters` };
}

function text(most: number): z.ZodString {
  const rule = textRule(most);
  return z.string(rule).min(1).max(most).refine((given) => given.isWellFormed(), rule);
}

/** Text or a whole number. A placeholder is refused, since many callers would share it. */
function identifier(wanted: string): z.ZodType<string, string | number> {
  const rule = textRule(LIMITS.unit);
  return z.union([text(LIMITS.unit), z.int(rule)], rule).transform(String)
    .refine(
      (given) => !PLACEHOLDER.test(given),
      `that stands for a missing value, so give ${wanted}`,
    );
}

/** Many languages write null for a field that is not set. */
function optional<Output, Input>(
  field: z.ZodType<Output, Input>,
): z.ZodPipe<z.ZodOptional<z.ZodNullable<typeof field>>, z.ZodTransform<Output | undefined>> {
  return field.nullish().transform((given) => given ?? undefined);
}

/** Type checking fails unless a schema has just the fields of its public type. */
type Shape<Request> = Record<keyof Request, z.ZodType>;

const UNIT = identifier("each visitor an id of its own, such as a cookie's");

// `z.compile` makes a check about seven times as quick, and these two run for every unit.
export const DECIDE_REQUEST = z.compile(z.strictObject(
  {
    unit: UNIT,
    context: optional(OBJECT),
    candidate: optional(text(LIMITS.name)),
    exclude: optional(
      z.array(text(LIMITS.name), "it must be a list of arms' names").max(LIMITS.arms),
    ),
  } satisfies Shape<DecideRequest>,
));

export const OBSERVE_REQUEST = z.compile(z.strictObject(
  {
    unit: UNIT,
    reward: optional(AMOUNT),
    // Their values are checked one by one, so that a bad one loses no other.
    metrics: optional(OBJECT),
    add: optional(z.union([AMOUNT, OBJECT], "it must be a finite number, or amounts by metric")),
    id: optional(identifier("a real one")),
    final: FLAG,
    fallback: FLAG,
  } satisfies Shape<ObserveRequest>,
));

export const FINISH_REQUEST = z.strictObject(
  { arm: text(LIMITS.name), force: FLAG } satisfies Shape<Parameters<Guard["finish"]>[1]>,
);

export const RESTORE_REQUEST = FINISH_REQUEST.pick({ arm: true });
