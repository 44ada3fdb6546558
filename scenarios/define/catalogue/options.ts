import { strict } from "./component.ts";
import { z } from "zod";

type Optional = z.ZodOptional<z.ZodNumber>;
type OptionalRange = z.ZodOptional<z.ZodTuple<[z.ZodNumber, z.ZodNumber], null>>;

/** An optional whole number, 1 or more. */
export const count: Optional = z.int().min(1).optional();
/** An optional number, 0 or more. */
export const size: Optional = z.number().min(0).optional();
/** An optional number above 0. */
export const positive: Optional = z.number().positive().optional();

/** Whether a component keeps each segment of the visitors apart. */
export const bySegment: z.ZodOptional<z.ZodBoolean> = z.boolean().optional();

/** A floor of one's own. */
export const FLOOR: { alpha: Optional; floor: Optional } = {
  alpha: z.number().min(0).max(1).optional(),
  floor: z.number().optional(),
};

/** The keys of `constraint` that a scenario and a guard's file share. */
export const CONSTRAINT = { ...FLOOR, delta: z.number().gt(0).lt(1).default(0.05) };

/** A name, or a list of them. */
export const names: z.ZodType<string | string[]> = z.union(
  [z.string().min(1), z.array(z.string().min(1)).min(1)],
  { error: "expected a name, or a list of names" },
);

const range: OptionalRange = z.tuple([z.number(), z.number()]).optional();

/** Ranges to tell the agent in place of the model's own. */
export const RANGES: { rewardRange: OptionalRange; returnRange: OptionalRange } = {
  rewardRange: range,
  returnRange: range,
};

/** The options of an environment that is drawn at random. */
export const DRAWN: { seed: Optional; resample: z.ZodOptional<z.ZodBoolean> } = {
  seed: z.int().min(0).optional(),
  resample: z.boolean().optional(),
};

/** How an experiment on a bandit's arms ends, in a scenario and a guard's file alike. */
export const END = {
  until: z.enum(["better", "no-worse"]).optional(),
  finish: z.enum(["auto", "manual"]).optional(),
  tolerance: z.union([z.number().min(0).max(1), z.literal("none")], {
    error: "expected a share from 0 to 1, such as 0.1, or none",
  }).optional(),
};

/** The keys of a named metric, in a scenario and a guard's file alike. `metricsOf` checks the rest. */
export const METRIC = {
  better: z.enum(["higher", "lower"]).optional(),
  floor: strict({
    alpha: z.number().min(0).max(1),
    allowance: z.number().min(0).max(1e100).optional(),
    baselineAtMost: z.number().min(1e-100).optional(),
    armsAtMost: z.number().min(1e-100).optional(),
  }).optional(),
  tolerance: z.number().min(0).max(1).optional(),
  perArm: z.record(z.string(), z.number().min(-1e100).max(1e100)).optional(),
  graded: z.number().min(1e-6).max(1).optional(),
};

/** It is a column's heading and a key of JSON objects, whose order a leading digit would change. */
export const METRIC_NAME = z.string().regex(/^\p{L}[\p{L}\p{N} ._-]{0,59}$/u, {
  error:
    "a metric's name starts with a letter, and has up to 60 letters, digits, spaces, dots, - and _",
});

export const sizeOrTheory = z.union([z.number().min(0), z.literal("theory")], {
  error: "expected a number of 0 or more, or theory",
}).optional();
