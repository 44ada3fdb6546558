import { z } from "zod";
import type { Environment } from "../actors/environments/environment.ts";
import type { Context } from "./component.ts";

type Optional = z.ZodOptional<z.ZodNumber>;
type OptionalRange = z.ZodOptional<z.ZodTuple<[z.ZodNumber, z.ZodNumber], null>>;

/** An optional whole number, 1 or more. */
export const count: Optional = z.int().min(1).optional();
/** An optional number, 0 or more. */
export const size: Optional = z.number().min(0).optional();
/** An optional number above 0. */
export const positive: Optional = z.number().positive().optional();

/** A floor of one's own. */
export const FLOOR: { alpha: Optional; floor: Optional } = {
  alpha: z.number().min(0).max(1).optional(),
  floor: z.number().optional(),
};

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

/** What making an environment may use. */
export interface EnvironmentContext extends Context {
  /** The run's seed. It must change nothing unless the environment has `resample: true`. */
  readonly seed: number;
}

/** What making any other component may use. */
export interface RunContext extends Context {
  readonly environment: Environment;
}

/** The seed that draws an environment: its own, or with `resample` another for each run's seed. */
export function drawnSeed(
  seed: number | undefined,
  resample: boolean | undefined,
  run: EnvironmentContext,
): number {
  return resample ? (seed ?? 0) * 1_000_003 + run.seed : seed ?? 1;
}
