import type { Field, Kinds } from "../events/fields.ts";
import { MAX_MAGNITUDE } from "../model/floor.ts";
import { isNumber } from "./policy_codec.ts";

export type Fields = Record<string, unknown>;
type Test = (value: unknown) => boolean;
type Rule = Field | Test | { readonly [name: string]: Rule };
export type Checks = readonly (readonly [field: string, test: Test])[];

const isText: Test = (value) => typeof value === "string";
const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const isValue: Test = (value) => isNumber(value) && Math.abs(value) <= MAX_MAGNITUDE;

/** Each kind's test, or its description in simpler kinds. The policy codec checks policies. */
const KINDS: Readonly<Record<keyof Kinds, Rule>> = {
  count: (value) => Number.isSafeInteger(value) && value as number >= 0,
  time: isNumber,
  real: isNumber,
  value: isValue,
  share: (value) => isNumber(value) && value >= 0 && value <= 1,
  error: (value) => isValue(value) && value as number >= 0,
  flag: (value) => typeof value === "boolean",
  text: isText,
  name: isText,
  hash: (value) => /^[0-9a-f]+$/.test(String(value)),
  json: () => true,
  record: isObject,
  pair: "real[]",
  policy: "json",
  baseline: "json",
  context: {
    segment: "count?",
    features: { optional: { indices: "count[]", values: "real[]" } },
    armFeatures: { optional: { each: "real[]" } },
    baselineArm: "count?",
    baselineValue: "value?",
  },
  visited: "json[]",
  comparison: (terms) => isObject(terms) && Object.values(terms).every(isNumber),
  report: "record",
  shareCause: "text",
  summary: "record",
  versions: "record",
  guarantee: ["certified", "tuned", "none"],
  constraint: ["per-episode", "cumulative", "step-wise"],
  assumption: { name: "text", statement: "text", tested: "flag" },
  assumptionName: "text",
  file: { path: "text", role: ["data", "module"], sha256: "text" },
  aims: { metrics: { each: { name: "text", range: "pair" } }, goal: "count", delta: "share" },
  match: "real[]",
  metricScore: { value: "value", drawnValue: "value", realised: "value", baselineValue: "value" },
  judged: { verdict: "text", metrics: "record", history: "record[]" },
  component: { kind: "text" },
  experiment: {
    arms: (arms) => arms === null || testOf({ each: { arm: "text" } })(arms),
    baseline: "text",
    reward: { range: "pair", window: "time", default: "real", clip: "flag" },
    constraint: { delta: "real", allowance: "real" },
    learner: "component",
    wrappers: "component[]",
    maxPending: "count",
  },
};

function testOf(field: Rule): Test {
  if (typeof field === "function") return field;
  if (Array.isArray(field)) return (value) => field.includes(value);
  if (typeof field === "string") {
    const [, inner, suffix] = field.match(/^(.+?)(\?|\|null|\[\])?$/)!;
    if (!suffix) return testOf(KINDS[field as keyof Kinds]);
    if (suffix !== "|null") {
      return testOf({ [suffix === "?" ? "optional" : "each"]: inner as Field });
    }
    const test = testOf(inner as Field);
    return (value) => value === null || test(value);
  }
  const checks = checksOf(field as Record<string, Rule>);
  const [name, test] = checks[0];
  if (name === "optional") return (value) => value === undefined || test(value);
  if (name === "each") return (value) => Array.isArray(value) && value.every(test);
  return (value) => isObject(value) && checks.every(([name, test]) => test(value[name]));
}

export function checksOf(fields: Readonly<Record<string, Rule>>): Checks {
  return Object.entries(fields).map(([name, field]) => [name, testOf(field)]);
}

/** The fields of a `RunHeader`. */
export const HEADER: Checks = checksOf({
  agent: "text",
  seed: "count",
  episodes: "count",
  versions: "versions",
  baselineValue: "value",
  behaviourValue: "value|null",
  optimalValue: "value",
  observedWinner: (winner) => winner === null || testOf({ arm: "text", value: "value" })(winner),
  fitted: "flag",
  gainPValue: "share?",
  floor: "value",
  delta: "share",
  guarantee: "guarantee",
  guards: "constraint[]",
  reasons: "text[]",
  wrappers: {
    each: {
      name: "text",
      guards: "constraint|null",
      floor: "value",
      delta: "share",
      guarantee: "guarantee",
      bounds: "text[]",
      unsteady: { optional: { varies: ["time", "context"], reason: "text" } },
    },
  },
  monitors: { each: { name: "text", kind: "text", floor: "value", impliedBy: "constraint|null" } },
  scenario: "record|null",
  settings: "record",
  files: "file[]",
  dataDir: "text|null",
  labels: { states: "text[]", actions: "text[]" },
  feedback: {
    optional: { batch: (batch) => testOf("count")(batch) && batch !== 0, delay: "count" },
  },
  aims: "aims?",
  metricStandards: { optional: { each: { baselineValue: "value" } } },
  allowance: "value?",
  varies: { optional: { each: ["time", "context"] } },
  alpha: "share?",
  segments: "text[]?",
  group: "text?",
  rounding: "value?",
  costLimit: "value?",
  estimated: {
    optional: {
      by: ["quadrature", "rollouts"],
      rollouts: "count?",
      baselineError: "error",
      behaviourError: "error?",
      optimumKnown: "flag",
    },
  },
});

/** Throws a `SyntaxError` that names the first field to fail. */
export function check(fields: Fields, checks: Checks): void {
  for (let i = 0; i < checks.length; i++) {
    const value = fields[checks[i][0]];
    if (!checks[i][1](value)) throw new SyntaxError(`its ${checks[i][0]} is ${shown(value)}`);
  }
}

export function shown(value: unknown): string {
  return JSON.stringify(value)?.slice(0, 60) ?? "missing";
}
