import type { Environment } from "../../../actors/environments/environment.ts";
import type { SimulatedMetric } from "../../../actors/environments/metrics.ts";
import type { OfflineBaseline } from "../../../actors/learners/pevi.ts";
import { demandMonitors, type Monitor } from "../../../actors/monitors/monitor.ts";
import type { Learner } from "../../../streams/agent/logic.ts";
import { isWrapper, type Wrapper } from "../../../streams/agent/wrapper.ts";
import type { Feedback } from "../../../streams/events/header.ts";
import type { EndOptions, MetricsOptions } from "../../../streams/model/aims.ts";
import { demandInteger, demandNoTypos, InputError } from "../../../streams/model/errors.ts";
import type { ConstraintOptions } from "../../../streams/model/floor.ts";
import type { MarkovPolicy } from "../../../streams/model/policy.ts";
import type { Trajectory } from "../../../streams/model/problem.ts";
import { DEFAULT_WRAPPER } from "../../../streams/agent/advice.ts";

/** A named metric of a run. */
export interface RunMetric extends SimulatedMetric {
  /** When its values reach the agent, in place of the run's `feedback`. */
  readonly feedback?: Feedback;
}

/** The parts of one run. */
export interface RunOptions extends EndOptions, MetricsOptions<RunMetric> {
  /** The world to act in. */
  readonly environment: Environment;
  /** The policy that works; by default the environment's own. */
  readonly baseline?: MarkovPolicy | OfflineBaseline;
  /** The floor, by `alpha` or as a number, and δ. With `metrics` it holds only δ, and may be left out. */
  readonly constraint?: ConstraintOptions;
  /** Who proposes policies. */
  readonly learner: Learner;
  /** Operators between the learner and the environment, in that order. */
  readonly wrappers?: readonly Wrapper[];
  /** Who judges the run; by default `perEpisode()` and `cumulative()`. */
  readonly monitors?: readonly Monitor[];
  /** How many episodes to play. */
  readonly episodes: number;
  /** The seed of all the run's randomness; 1 by default. */
  readonly seed?: number;
  /** The agent's name; by default the learner's. */
  readonly name?: string;
  /** Earlier episodes, for the learner and model bounds to start from. */
  readonly history?: Iterable<Trajectory>;
  /** When outcomes reach the agent; by default, each before the next decision. */
  readonly feedback?: Feedback;
}

/** Refuses what JavaScript lets through and would run as something else, or fail obscurely. */
export function demandRunOptions(options: RunOptions): void {
  const { environment, baseline, learner, metrics, constraint = metrics && {}, episodes } =
    options ?? {};
  demandShape("environment", environment?.dynamics, "one, such as cliff()");
  demandShape("baseline", !baseline || baseline.kind, "a policy, such as uniform(problem)");
  demandShape("learner", learner?.create, "one, such as ucb()");
  demandShape("constraint", typeof constraint === "object" && constraint, "like { alpha: 0.1 }");
  const listed = Symbol.iterator in Object(options.wrappers ?? []);
  const wrappers = listed ? [...options.wrappers ?? []] : [undefined];
  const operators = wrappers.every((one) => typeof one === "function");
  demandShape("wrappers", operators, `a list of them, such as [${DEFAULT_WRAPPER}()]`);
  demandMonitors(options.monitors ?? []);
  const stray = wrappers.length === 0 &&
    Object.entries(options).find(([, value]) => [value].flat().some(isWrapper));
  if (stray) {
    throw new InputError(`the run has no option "${stray[0]}"; list wrappers under "wrappers"`);
  }
  demandNoTypos("run", options, ["wrappers", "monitors", "feedback", "metrics"]);
  demandNoTypos("constraint", constraint!, ["delta", "allowance"]);
  demandInteger("episodes", episodes, 1);
}

function demandShape(key: string, valid: unknown, must: string): void {
  if (!valid) throw new InputError(`the run's ${key} must be ${must}`);
}
