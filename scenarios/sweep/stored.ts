import { z } from "zod";
import type { RunHeader } from "../../streams/events/header.ts";
import { check } from "../define/spec/check.ts";
import { expectSchema } from "../define/spec/expect.ts";
import type { RunSpec } from "../define/spec/load.ts";
import { groupOf } from "../define/spec/portfolio.ts";
import { MAX_RUNS, scenarioSchema } from "../define/spec/schema.ts";
import { chance, count, curve, interval, real, wide } from "../inspect/results/curve_schema.ts";
import { fileInfoSchema } from "./plan.ts";
import type { Outcome } from "./task.ts";
import { withUnsteady } from "../../streams/log/earlier_formats.ts";

const anything = z.record(z.string(), z.unknown());
const constraint = z.enum(["per-episode", "cumulative", "step-wise"]);
const guarantee = z.enum(["certified", "tuned", "none"]);

/** A stored scenario has its defaults filled in, so one that is missing was lost. */
const resolved = z.looseObject({
  seed: z.number(),
  seeds: z.number(),
  constraint: z.looseObject({ delta: z.number() }),
  agents: z.array(z.looseObject({ name: z.string(), wrappers: z.array(z.unknown()) })),
  monitors: z.array(z.unknown()),
});

const storedPlan = z.object({
  name: z.string(),
  description: z.string().nullable(),
  versions: z.object({ belay: z.string() }),
  dataDir: z.string().nullable(),
  files: z.array(fileInfoSchema),
  log: z.boolean(),
  report: z.boolean(),
  failOn: z.array(z.string()),
  expect: expectSchema.default([]),
  warnings: z.array(z.string()).optional(),
  revision: count.default(0),
  sweep: z.array(z.object({ settings: anything, scenario: scenarioSchema })).min(1).refine(
    (all) =>
      all.reduce((runs, { scenario }) => runs + scenario.seeds * scenario.agents.length, 0) <=
        MAX_RUNS,
    `it has more runs than the limit of ${MAX_RUNS}`,
  ),
});

/** What plan.json holds. */
export type StoredPlan = z.output<typeof storedPlan>;

export function checkPlan(data: unknown, place: string): StoredPlan {
  const plan = check(storedPlan, data, () => place);
  check(z.object({ sweep: z.array(z.object({ scenario: resolved })) }), data, () => place);
  return plan;
}

const summary = z.object({
  agent: z.string(),
  seed: z.number(),
  settings: anything,
  episodes: count,
  status: z.enum(["complete", "halted"]),
  guarantee,
  guards: z.array(constraint),
  reasons: z.array(z.string()),
  baselineValue: real,
  optimalValue: real,
  floor: wide,
  delta: chance,
  regret: real,
  gain: real,
  finalValue: real.nullable(),
  baselineEpisodes: count,
  violations: z.record(z.string(), count),
  firstViolation: count.nullable(),
  minSlack: wide,
  drawdown: real,
  paidOffAt: count.nullable(),
  budget: wide,
  leastBaselineEpisodes: wide.nullable(),
  allowance: wide.optional(),
  winner: z.string().nullish(),
  wonAt: count.nullish(),
  finishedAt: count.optional(),
  measuredGain: interval.optional(),
  estimated: z.object({
    by: z.string(),
    greatestError: real,
    unjudgedEpisodes: count,
    unjudged: z.record(z.string(), count),
  }).optional(),
  champion: z.object({ proposedAt: count.nullable(), provenValue: wide }).optional(),
});

const header = z.object({
  guarantee,
  guards: z.array(constraint).optional(),
  wrappers: z.array(z.object({
    name: z.string(),
    guards: constraint.nullable(),
    floor: wide,
    delta: chance,
    guarantee,
    bounds: z.array(z.string()),
  })),
  monitors: z.array(
    z.object({ name: z.string(), kind: z.string(), floor: wide, impliedBy: constraint.nullable() }),
  ),
  behaviourValue: real.nullable(),
  observedWinner: z.object({ arm: z.string(), value: real }).nullable(),
  fitted: z.boolean(),
  gainPValue: chance.optional(),
});

/** What an outcome keeps of its run's header. */
export function briefOf(whole: RunHeader): Outcome["header"] {
  const kept = Object.entries(whole).filter(([key]) => key in header.shape);
  return Object.fromEntries(kept) as Outcome["header"];
}

/** The fields that every version writes. Later ones are optional, and pass through. */
const storedOutcome = z.object({ summary, header, curve });

/** Version 0.1.0 had no `unsteady`, and kept one wrapper's reports under that wrapper's name. */
function inTodaysForm(data: unknown): unknown {
  const { header, summary, curve: stored } = Object(data);
  const { ramp, ...curve } = Object(stored);
  if (header && curve.varies) header.wrappers = withUnsteady(header.wrappers, summary?.reasons);
  if (!ramp) return data;
  const { share, gain: estimate, low, high } = ramp;
  const [held, measured] = [{ wrapper: "ramp", share }, { wrapper: "ramp", estimate, low, high }];
  return { ...Object(data), curve: { ...curve, held, measured } };
}

/** The outcome of a finished run, as a folder or a queue gives it back. */
export function checkOutcome(data: unknown, { scenario }: RunSpec, place: string): Outcome {
  const outcome = inTodaysForm(data);
  check(storedOutcome, outcome, () => place);
  const { summary, header, curve } = outcome as Outcome;
  const played = summary.status === "complete" ? scenario.episodes : curve.episode.at(-1);
  const counted = header.monitors.map(({ name }) => [name, count] as const);
  const agreeing = z.object({
    agent: z.literal(scenario.agents[0].name),
    seed: z.literal(scenario.seed),
    episodes: z.literal(played),
    group: groupOf(scenario) === undefined ? z.never().optional() : z.literal(groupOf(scenario)),
    violations: z.object(Object.fromEntries(counted)),
  });
  check(z.object({ summary: agreeing }), data, () => place);
  return { summary, header, curve };
}
