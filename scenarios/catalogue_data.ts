import { z } from "zod";
import type { Environment } from "../actors/environments/environment.ts";
import type { MarkovPolicy } from "../streams/policy.ts";
import type { Trajectory } from "../streams/problem.ts";
import type { Kinds } from "./component.ts";
import type { EnvironmentContext, RunContext } from "./options.ts";

/** The environments that come from users' files. */
export const DATA_ENVIRONMENTS: Kinds<EnvironmentContext, Environment> = {};

/** The baselines that come from users' files. */
export const DATA_BASELINES: Kinds<RunContext, MarkovPolicy> = {};

/** The sources of earlier episodes: for `history`, and for PEVI's `trajectories`. */
export const HISTORIES: Kinds<RunContext, Iterable<Trajectory>> = {
  trajectories: { shape: { file: z.string() }, create: () => [] },
};
