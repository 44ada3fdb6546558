import { z } from "zod";
import type { Environment } from "../../../actors/environments/environment.ts";
import type { MarkovPolicy } from "../../../streams/model/policy.ts";
import type { Trajectory } from "../../../streams/model/problem.ts";
import type { EnvironmentContext, RunContext } from "../../support/files/context.ts";
import { type ArmsOptions, fitArms } from "../data/arms.ts";
import { estimatedEnvironment } from "../data/estimate.ts";
import { pullsIn, trajectoriesIn } from "../data/history.ts";
import { labelledEnvironment } from "../data/labelled.ts";
import { loggedPolicy } from "../data/logged.ts";
import { demandOtherRows } from "../data/origin.ts";
import { tablePolicy } from "../data/policy_table.ts";
import { segmentsEnvironment } from "../data/segments.ts";
import {
  ARM_COLUMNS,
  type Columns,
  INITIAL_COLUMNS,
  PAIR_COLUMNS,
  PERIOD,
  POLICY_COLUMNS,
  TRAJECTORY_COLUMNS,
  TRANSITION_COLUMNS,
} from "../data/sheet/columns.ts";
import { PROPENSITY } from "../data/sheet/propensity.ts";
import type { HistorySpec } from "../../../streams/events/live.ts";
import type { Source } from "../data/sheet/source.ts";
import { tableEnvironment } from "../data/transitions.ts";
import { entry, filePath, type Kinds, strict } from "./component.ts";
import { count, DRAWN, names, positive, RANGES, size } from "./options.ts";

const name = z.string().min(1);
const words = z.array(z.string()).min(1);
const list = z.array(name).min(1).optional();
const values = z.union([z.string(), words], { error: "expected a value, or a list of values" });
const better = z.enum(["higher", "lower"]).optional();

/** The options that say how a table's file is read. */
const ROWS = {
  where: z.record(z.string(), values).optional(),
  decimal: z.enum([".", ","]).optional(),
  header: z.union([z.literal(true), words], {
    error: "expected a list of the columns' names, in order, or true",
  }).optional(),
  sheet: name.optional(),
  ignore: list,
  lookalikes: z.enum(["same", "distinct"]).optional(),
  accept: words.optional(),
};

type Reading = { [Key in "columns" | keyof typeof ROWS]: z.ZodOptional<z.ZodType<Source[Key]>> };

/** The options of every file, for one with these columns. */
function reading(columns: Columns, more: z.ZodRawShape = {}): Reading {
  const roles = Object.fromEntries(Object.keys(columns).map((role) => [role, name.optional()]));
  return { columns: strict({ ...roles, ...more as object }).optional(), ...ROWS };
}

/** A guard's past log: its path, or `{ file, … }`. Its columns depend on the experiment. */
export const PAST_LOG: z.ZodType<HistorySpec> = z.preprocess(
  (given) => typeof given === "string" ? { file: given } : given,
  strict({ file: filePath, columns: z.record(z.string(), name).optional(), ...ROWS }),
);

/** A second file: its path, or `{ file, … }`. */
function side<Shape extends z.ZodType>(
  options: Shape,
): z.ZodOptional<z.ZodUnion<readonly [z.ZodString, Shape]>> {
  const error = "expected a path, or { file: path } with columns, where or decimal";
  return z.union([filePath, options], { error }).optional();
}

const ARM_ROWS = {
  better,
  blank: z.literal([0, "skip"]).optional(),
  rows: z.enum(["sum", "last"]).optional(),
};
const ARMS = { file: filePath, ...reading(ARM_COLUMNS), ...ARM_ROWS };
const TRAJECTORIES = { file: filePath, ...reading(TRAJECTORY_COLUMNS), better };
const features = strict({ file: filePath, use: words.optional(), ...reading(PAIR_COLUMNS) });
const FEATURES = { features: side(features), thetaNorm: positive };
const changesByStep = z.boolean().optional();

function armsEnvironment(options: ArmsOptions, context: EnvironmentContext): Environment {
  const { context: by, ...columns } = options.columns ?? {};
  if (by === undefined) return fitArms(options, context).environment;
  return segmentsEnvironment({ ...options, columns }, [by].flat(), context);
}

/** The environments that come from users' files. */
export const DATA_ENVIRONMENTS: Kinds<EnvironmentContext, Environment> = {
  "table": entry({
    transitions: filePath,
    ...reading(TRANSITION_COLUMNS),
    better,
    initial: side(strict({ file: filePath, ...reading(INITIAL_COLUMNS) })),
    start: z.string().optional(),
    horizon: count,
    noise: size,
    ...FEATURES,
    muNorm: positive,
    ...RANGES,
  }, tableEnvironment),
  "arms": entry({
    ...ARMS,
    ...reading({ ...ARM_COLUMNS, period: PERIOD, propensity: PROPENSITY }, {
      context: names.optional(),
    }),
    groupBy: name.optional(),
    group: name.optional(),
    within: z.union([z.enum(["auto", "none"]), z.array(z.string().min(1)).min(1)], {
      error: "expected a list of columns, auto or none",
    }).optional(),
    clip: z.number().optional(),
    ...DRAWN,
    ...FEATURES,
    rewardRange: RANGES.rewardRange,
  }, armsEnvironment),
  "trajectories": entry({
    ...TRAJECTORIES,
    stops: z.enum(["ended", "cut"]).optional(),
    start: z.string().optional(),
    horizon: count,
    changesByStep,
    ...FEATURES,
    muNorm: positive,
    ...RANGES,
  }, estimatedEnvironment),
  "labelled": entry({
    file: filePath,
    columns: strict({
      label: name.optional(),
      rewards: z.union([
        z.array(name).min(1),
        z.record(name, name).refine((given) => Object.keys(given).length > 0, "name an action"),
      ], { error: "expected a list of columns, or each action's name and its column" }).optional(),
      baseline: name.optional(),
      segment: names.optional(),
    }).optional(),
    ...ROWS,
    better,
    use: list,
    categorical: list,
    missing: z.array(z.string()).optional(),
    rewardRange: RANGES.rewardRange,
  }, labelledEnvironment),
};

/** The baselines that come from users' files. */
export const DATA_BASELINES: Kinds<RunContext, MarkovPolicy> = {
  "table": entry({ file: filePath, ...reading(POLICY_COLUMNS) }, tablePolicy),
  "logged": entry({
    file: filePath.optional(),
    ...reading({ ...TRAJECTORY_COLUMNS, ...ARM_COLUMNS }),
    ...ARM_ROWS,
    changesByStep,
  }, loggedPolicy),
};

/** The sources of earlier episodes: for `history`, and for PEVI's `data`. */
export const HISTORIES: Kinds<RunContext, Iterable<Trajectory>> = {
  "trajectories": entry(TRAJECTORIES, (source, context: RunContext) => {
    demandOtherRows(source, context);
    return trajectoriesIn(source, context);
  }),
  "arms": entry(ARMS, (source, context: RunContext) => {
    demandOtherRows(source, context);
    return pullsIn(source, context);
  }),
};
