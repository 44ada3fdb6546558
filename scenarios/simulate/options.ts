import { distance } from "fastest-levenshtein";
import type { Environment } from "../../actors/environments/environment.ts";
import type { OfflineBaseline } from "../../actors/learners/pevi.ts";
import { demandMonitors, type Monitor } from "../../actors/monitors/monitor.ts";
import type { Learner } from "../../streams/agent/logic.ts";
import { isWrapper, type Wrapper } from "../../streams/agent/wrapper.ts";
import type { Feedback } from "../../streams/events/header.ts";
import { demandInteger, InputError } from "../../streams/model/errors.ts";
import type { ConstraintOptions } from "../../streams/model/floor.ts";
import type { MarkovPolicy } from "../../streams/model/policy.ts";
import type { Trajectory } from "../../streams/model/problem.ts";

/** The parts of one run. */
export interface RunOptions {
  /** The world to act in. */
  readonly environment: Environment;
  /** The policy that works; by default the environment's own. */
  readonly baseline?: MarkovPolicy | OfflineBaseline;
  /** The floor, by `alpha` or as a number, and δ. */
  readonly constraint: ConstraintOptions;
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

/** The options of a run. */
const KEYS = [
  "environment",
  "baseline",
  "constraint",
  "learner",
  "wrappers",
  "monitors",
  "episodes",
  "seed",
  "name",
  "history",
  "feedback",
];

/** Refuses what JavaScript lets through and would run as something else, or fail obscurely. */
export function demandRunOptions(options: RunOptions): void {
  const { environment, learner, constraint, wrappers = [], monitors = [], episodes } = options ??
    {};
  demandShape("environment", environment?.dynamics, "one, such as cliff()");
  demandShape("learner", learner?.create, "one, such as ucb()");
  demandShape("constraint", typeof constraint === "object" && constraint, "like { alpha: 0.1 }");
  demandNoTypos("constraint", constraint, ["alpha", "floor", "delta", "allowance"]);
  demandNoTypos("feedback", options.feedback ?? {}, ["batch", "delay"]);
  const operators = Array.isArray(wrappers) && wrappers.every((one) => typeof one === "function");
  demandShape("wrappers", operators, "a list of them, such as [ramp()]");
  demandNoTypos("run", options, KEYS, wrappers);
  demandShape(
    "baseline",
    !options.baseline || options.baseline.kind,
    "a policy, such as uniform(problem)",
  );
  demandMonitors(monitors);
  demandInteger("episodes", episodes, 1);
}

function demandShape(key: string, valid: unknown, must: string): void {
  if (!valid) throw new InputError(`the run's ${key} must be ${must}`);
}

/** Other keys stay allowed, as callers pass objects that hold more; a near miss is a mistake. */
function demandNoTypos(
  owner: string,
  given: object,
  known: readonly string[],
  wrappers: readonly unknown[] = [],
): void {
  for (const key of Object.keys(given)) {
    if (known.includes(key)) continue;
    if ([Reflect.get(given, key)].flat().some((one) => isWrapper(one) && !wrappers.includes(one))) {
      throw new InputError(`the ${owner} has no option "${key}"; list wrappers under "wrappers"`);
    }
    const meant = known.find((one) =>
      Reflect.get(given, one) === undefined &&
      distance(key.toLowerCase(), one) <= (one.length > 5 ? 2 : 1)
    );
    if (meant) {
      throw new InputError(`the ${owner} has no option "${key}"; did you mean "${meant}"?`);
    }
  }
}
