import { z } from "zod";
import type { EndOptions } from "../../../streams/model/aims.ts";
import { WRAPPERS } from "../catalogue/agents.ts";
import { BASELINES } from "../catalogue/baselines.ts";
import { SIMULATED_LEARNERS } from "../catalogue/command.ts";
import { componentSchema, type Spec, strict } from "../catalogue/component.ts";
import { HISTORIES } from "../catalogue/data.ts";
import { ENVIRONMENTS } from "../catalogue/environments.ts";
import { METRIC_KEYS, type MetricSpec } from "../catalogue/metrics.ts";
import { monitorSchema } from "../catalogue/monitors.ts";
import { CONSTRAINT, END, METRIC_NAME, size } from "../catalogue/options.ts";
import { type Expectation, expectSchema } from "./expect.ts";
import { nearest, quote } from "../../support/text/words.ts";
import { isScript } from "../../support/files/trust.ts";
import {
  episodesIn,
  feedbackSchema,
  inEpisodes,
  span,
  SPANS,
  type TimedFeedback,
} from "./feedback.ts";

/** A learner and its wrappers, under a name. */
export interface AgentSpec {
  readonly name: string;
  readonly learner: Spec;
  readonly wrappers: readonly Spec[];
}

/** A scenario file, checked, with its defaults filled in. It is plain JSON. */
export type Scenario = Pick<EndOptions, keyof EndOptions> & {
  readonly description?: string;
  readonly episodes: number;
  readonly seed: number;
  readonly seeds: number;
  readonly environment: Spec;
  readonly baseline: Spec;
  readonly constraint: {
    readonly alpha?: number;
    readonly floor?: number;
    readonly delta: number;
    readonly allowance?: number;
  };
  readonly goal?: string;
  readonly metrics?: Readonly<Record<string, MetricSpec>>;
  readonly feedback?: TimedFeedback;
  readonly history?: Spec;
  readonly agents: readonly AgentSpec[];
  readonly monitors: readonly Spec[];
  readonly expect?: readonly Expectation[];
  readonly sweep?: Readonly<Record<string, readonly unknown[]>>;
};

/** The most runs that one scenario may expand to. */
export const MAX_RUNS = 100_000;

const MAX_EPISODES = 1_000_000_000;

/** The greatest seed of a run. */
export const MAX_SEED: number = 2 ** 32;

/** A component's kind, or the name of its module or script. */
function shortName({ kind, module, command }: Spec): string {
  const file = Array.isArray(command) ? command.find(isScript) : module;
  return file ? String(file).replace(/^.*[/\\]|\.\w+$/g, "") : kind;
}

const agent = strict({
  name: z.string().min(1).max(100).optional(),
  learner: componentSchema("learner", SIMULATED_LEARNERS, { seesBaseline: z.boolean().optional() }),
  wrappers: z.array(componentSchema("wrapper", WRAPPERS)).default([]),
}).transform(({ name, learner, wrappers }): AgentSpec => ({
  name: name ?? [learner, ...wrappers].map(shortName).join("+"),
  learner,
  wrappers,
}));

/** The one schema that every scenario, built in or not, is checked by. */
export const scenarioSchema: z.ZodType<Scenario> = strict({
  $schema: z.string().optional(),
  description: z.string().optional(),
  episodes: span(1, MAX_EPISODES),
  seed: z.int().min(0).max(MAX_SEED).default(1),
  seeds: z.int().min(1).max(MAX_RUNS).default(1),
  environment: componentSchema("environment", ENVIRONMENTS),
  baseline: componentSchema("baseline", BASELINES).prefault("own"),
  constraint: strict({ ...CONSTRAINT, allowance: size }).prefault({}),
  goal: z.string().optional(),
  metrics: z.record(METRIC_NAME, strict({ ...METRIC_KEYS, feedback: strict(SPANS).optional() }))
    .optional(),
  ...END,
  feedback: feedbackSchema.optional(),
  history: componentSchema("data source", HISTORIES).optional(),
  agents: z.array(agent).min(1).superRefine((agents, context) => {
    const index = agents.findIndex((a, i) => agents.findIndex((b) => b.name === a.name) !== i);
    if (index < 0) return;
    const message = `two agents are named "${agents[index].name}"; give one another name`;
    context.addIssue({ code: "custom", message, path: [index] });
  }),
  monitors: z.array(monitorSchema).optional(),
  expect: expectSchema.optional(),
  sweep: z.record(z.string(), z.array(z.unknown()).min(1)).optional(),
}).transform(
  ({ $schema: _, metrics: given, monitors, expect, sweep, ...scenario }, context): Scenario => {
    const refuse = (message: string, ...path: (string | number)[]): void =>
      context.addIssue({ code: "custom", message, path });
    const perHour = scenario.feedback?.perHour;
    const episodes = episodesIn(scenario.episodes, perHour);
    if (!(episodes >= 1 && episodes <= MAX_EPISODES)) {
      const message = perHour === undefined
        ? "a time needs the traffic, as in feedback: { perHour: 2000 }"
        : `at ${perHour} an hour, ${scenario.episodes} is ${episodes} episodes; give 1 to a billion`;
      refuse(message, "episodes");
    }
    const { alpha, floor, allowance } = scenario.constraint;
    if (given && (alpha ?? floor ?? allowance) !== undefined) {
      refuse("with metrics it holds only delta; give each metric its own floor", "constraint");
    } else if (!given && (alpha === undefined) === (floor === undefined)) {
      refuse(
        "give one of alpha (a share of the baseline's value) and floor (a number)",
        "constraint",
      );
    }
    if (!given && scenario.environment.kind === "bandit" && !scenario.environment.means) {
      refuse("this is missing; give each arm's mean", "environment", "means");
    }
    const names = Object.keys(given ?? {});
    const demandMetric = (name: unknown, ...path: (string | number)[]): void => {
      if (typeof name !== "string" || names.includes(name)) return;
      const remedy = given ? nearest(name, names) : "this scenario has no metrics";
      refuse(`there is no metric ${quote(name)}; ${remedy}`, ...path);
    };
    demandMetric(scenario.goal, "goal");
    monitors?.forEach(({ metric }, index) => demandMetric(metric, "monitors", index, "metric"));
    expect?.forEach(({ metric }, index) => demandMetric(metric, "expect", index, "metric"));
    const metrics = Object.entries(given ?? {}).map(([name, { feedback: spans, ...metric }]) => {
      const feedback = spans && inEpisodes(spans, perHour);
      if (feedback && Number.isNaN(feedback.batch + feedback.delay)) {
        refuse("a time needs the scenario's feedback to have perHour", "metrics", name, "feedback");
      }
      return [name, { ...metric, ...feedback && { feedback } }];
    });
    return {
      ...scenario,
      episodes,
      ...given && { metrics: Object.fromEntries(metrics) },
      // Each metric's floor gets its monitor whatever is listed.
      monitors: monitors ?? (given ? [] : [{ kind: "per-episode" }, { kind: "cumulative" }]),
      ...expect && { expect },
      ...sweep && { sweep },
    };
  },
);
