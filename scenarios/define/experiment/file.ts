import type { Definition } from "./definition.ts";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ArmSpec } from "../../../streams/events/live.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { LEARNERS, WRAPPERS } from "../catalogue/agents.ts";
import { componentSchema, strict } from "../catalogue/component.ts";
import { PAST_LOG } from "../catalogue/data.ts";
import { CONSTRAINT, END, METRIC, METRIC_NAME, names } from "../catalogue/options.ts";
import { Files } from "../../support/files/files.ts";
import { parseYaml } from "../../support/files/yaml.ts";
import { check, type Locate } from "../spec/check.ts";
import { readPasted, readSettings } from "../spec/pasted.ts";
import { pathsOf, withPathsFrom } from "../spec/paths.ts";
import { number } from "../../support/text/numbers.ts";
import { nearest, quote } from "../../support/text/words.ts";
import { LIMITS } from "./limits.ts";
import { demandExactArms } from "./arm_value.ts";
import { DEFAULT_WRAPPER } from "../../../streams/agent/advice.ts";

/** One experiment of a file. */
export interface Given {
  readonly definition: Definition;
  /** The same as it was written. */
  readonly text: unknown;
  readonly retain?: number;
}

/** A guard's file, checked. */
export interface GuardFile {
  readonly experiments: ReadonlyMap<string, Definition>;
  readonly given: ReadonlyMap<string, Given>;
  /** How many milliseconds a finished experiment is kept. By default, for ever. */
  readonly retain?: number;
  /** Finds the modules that it names. */
  readonly files: Files;
}

const MILLISECONDS = { ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7, w: 6.048e8 };
const TIME = /^(\d+(?:\.\d+)?) ?(ms|[smhdw])$/;
const TIME_ERROR = { error: "expected a time from 1ms to 3650d, such as 90s, 30m, 24h or 7d" };

export const time = z.string(TIME_ERROR).regex(TIME, TIME_ERROR).transform((text) => {
  const [, count, unit] = TIME.exec(text)!;
  return Math.round(Number(count) * MILLISECONDS[unit as keyof typeof MILLISECONDS]);
}).refine((span) => span >= 1 && span <= 3650 * MILLISECONDS.d, TIME_ERROR);

const name = z.string({ error: "expected a name, in quotes if it looks like a number" })
  .min(1).max(LIMITS.name);

/** Sums of a billion rewards this large, each weighted by 1/κ, still hold in a double. */
const amount = z.number().min(-1e100).max(1e100);

const listedArms = z.array(name).transform((names) => names.map((arm) => ({ arm, value: arm })));
const mappedArms = z.record(name, z.json(), { error: "expected a list of names, or a map" })
  .transform((values) => Object.entries(values).map(([arm, value]) => ({ arm, value })));

/** A union would hide which name is wrong. */
const arms = z.unknown().transform((given, context): ArmSpec[] => {
  // Zod would leave this key out in silence.
  if (Object.hasOwn(Object(given), "__proto__")) {
    context.addIssue('an arm with a value cannot be named "__proto__"; give it another name');
  }
  const schema = Array.isArray(given) ? listedArms : mappedArms;
  const { data, error } = schema.safeParse(given, { reportInput: true });
  context.issues.push(...error?.issues as z.core.$ZodRawIssue[] ?? []);
  return data ?? z.NEVER;
});

const REWARD = {
  range: z.tuple([amount, amount])
    .refine(([least, most]) => least < most, "give the least reward, and then a greater one")
    .optional(),
  window: time.optional(),
  default: z.number().optional(),
  clip: z.boolean().optional(),
};

/** One thing that each request says of its visitor. */
const feature = z.union([
  z.array(z.union([z.string(), z.number(), z.boolean()]).transform(String)).min(1),
  strict({ range: z.tuple([z.number(), z.number()]), optional: z.boolean().optional() }),
], { error: "expected a list of its categories, or for a number { range: [low, high] }" });

/** The keys of an experiment that make its agent. */
export const COMPONENTS = {
  learner: componentSchema("learner", { ...LEARNERS, caller: { shape: {} } }, {
    seesBaseline: z.boolean().optional(),
  }),
  wrappers: z.array(componentSchema("wrapper", WRAPPERS)),
};

const experiment = strict({
  arms: arms.optional(),
  baseline: name,
  baselineValue: z.number().optional(),
  reward: strict(REWARD).optional(),
  metrics: z.record(
    METRIC_NAME,
    strict({ ...REWARD, ...METRIC }).nullable().transform((one) => one ?? {}),
  ).optional(),
  goal: z.string().optional(),
  constraint: strict({ ...CONSTRAINT, allowance: amount.min(0).default(0) }).prefault({}),
  features: z.record(z.string(), feature).optional(),
  segments: names.transform((given) => [given].flat()).optional(),
  ...END,
  history: PAST_LOG.optional(),
  learner: COMPONENTS.learner.prefault("thompson"),
  wrappers: COMPONENTS.wrappers.prefault([DEFAULT_WRAPPER]),
  maxPending: z.int().min(1).optional(),
  retain: time.optional(),
}).transform((given, context): Definition & Pick<Given, "retain"> => {
  const spec = {
    ...given,
    arms: given.arms ?? null,
  };
  for (const [path, message] of faultsOf(spec)) {
    context.addIssue({ code: "custom", message, path: path.split(".") });
  }
  return spec;
});

function* faultsOf(spec: Definition): Generator<[path: string, message: string]> {
  const { alpha, floor } = spec.constraint;
  if (spec.metrics) {
    for (const key of ["reward", "baselineValue"] as const) {
      if (spec[key] !== undefined) {
        yield [key, "with metrics, each has its own settings; drop this"];
      }
    }
    if (!spec.arms && Object.values(spec.metrics).some(({ perArm }) => perArm)) {
      yield ["arms", "list them, since a metric has perArm"];
    }
  } else if (spec.goal !== undefined) {
    yield ["goal", "it names one of the metrics, and there are none"];
  } else if ((alpha === undefined) === (floor === undefined)) {
    yield [
      "constraint",
      "give one of alpha (a share of the baseline's value) and floor (a number)",
    ];
  }
  const [least, most] = spec.reward?.range ?? [0, 1];
  const rewards = { "reward.default": spec.reward?.default, "baselineValue": spec.baselineValue };
  for (const [path, value = least] of Object.entries(rewards)) {
    if (value >= least && value <= most) continue;
    yield [path, `${value} is outside the reward's range; give one from ${least} to ${most}`];
  }
  if (spec.history && spec.learner.kind === "caller") {
    yield ["history", "it teaches a learner, and caller learns nothing; drop it"];
  }
  if (!spec.arms) {
    if (spec.learner.kind !== "caller") yield ["arms", "list them, or use learner: caller"];
    return;
  }
  const names = spec.arms.map(({ arm }) => arm);
  if (names.length === 0 || names.length > LIMITS.arms) {
    return yield ["arms", `there are ${number(names.length)}; give 1 to ${number(LIMITS.arms)}`];
  }
  const twin = names.find((arm, index) => names.indexOf(arm) < index);
  if (twin !== undefined) yield ["arms", `two are named ${quote(twin)}; give one another name`];
  if (!names.includes(spec.baseline)) {
    yield ["baseline", `${quote(spec.baseline)} is not an arm; ${nearest(spec.baseline, names)}`];
  }
}

const schema = strict({
  retain: time.optional(),
  experiments: z.record(z.string(), experiment).superRefine((experiments, context) => {
    const names = Object.keys(experiments);
    if (names.length > LIMITS.experiments) {
      context.addIssue(
        `there are ${number(names.length)}; give at most ${number(LIMITS.experiments)}`,
      );
    }
    // A URL cannot hold a dot or two as a name, nor a database the other characters.
    const bad = names.find((name) =>
      name.length > LIMITS.name || /^\.{0,2}$|\0|\p{Cs}/u.test(name)
    );
    if (bad === undefined) return;
    context.addIssue(`${quote(bad)} cannot be a name; give one of 1 to ${LIMITS.name} characters`);
  }),
});

function checked(data: unknown, folder: string, locate: Locate): GuardFile {
  const { experiments, retain } = check(schema, data, locate);
  const given = new Map<string, Given>();
  for (const [name, { retain, ...spec }] of Object.entries(experiments)) {
    const components = withPathsFrom(folder, { learner: spec.learner, wrappers: spec.wrappers });
    // It is compared with what a store holds, so it must be what JSON makes of it.
    const [definition, text] = JSON.parse(
      JSON.stringify([{ ...spec, ...components }, Object(data).experiments[name]]),
    );
    given.set(name, { definition, text, retain });
  }
  const definitions = new Map(Array.from(given, ([name, one]) => [name, one.definition]));
  return { experiments: definitions, given, retain, files: Files.under(folder) };
}

function refuseFiles(): never {
  throw new InputError(
    "a request cannot name a module, a command or a file; put this experiment in the guard's file",
  );
}

/**
 * Checks a definition that came in a request, which must not reach the server's files or programs.
 * It may repeat the `history` of `current`, the definition in force, which is never read for it.
 */
export function requested(name: string, text: unknown, current?: unknown): GuardFile {
  const data = { experiments: { [name]: text } };
  demandExactArms(data, "the definition");
  let file: GuardFile;
  try {
    file = checked(data, resolve("."), () => "the definition");
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A request has only the experiment's own keys.
    const place = `: experiments.${name}`;
    throw new InputError(error.message.replace(`the definition${place}.`, "").replace(place, ""));
  }
  const { definition } = file.given.get(name) ?? {};
  if (!definition) throw new InputError(`${quote(name)} cannot be a name`);
  const parts = [definition.learner, ...definition.wrappers];
  if (pathsOf(parts).length > 0 || parts.some((part) => "command" in part)) refuseFiles();
  const { data: kept = null } = PAST_LOG.safeParse(Object(current).history);
  if (definition.history && !isDeepStrictEqual(definition.history, kept)) refuseFiles();
  return { ...file, files: new Files(refuseFiles) };
}

/** Reads and checks a guard's file, given as its path or as its contents. */
export function loadGuardFile(source: string | object): GuardFile {
  if (typeof source !== "string") {
    demandExactArms(source, "createGuard");
    return checked(source, resolve("."), () => "createGuard");
  }
  return readPasted(readSettings(source, "a guard's file"), source, (text) => {
    // As in a module's options, an arm's value is the user's own, whatever its keys are called.
    const { data, lineOf } = parseYaml(text, source, "options");
    return checked(data, dirname(resolve(source)), (path) => `${source}:${lineOf(path)}`);
  });
}
