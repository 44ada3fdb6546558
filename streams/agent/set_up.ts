import { demand, demandInteger, InputError } from "../model/errors.ts";
import { type ConstraintOptions, floorOf, MAX_MAGNITUDE } from "../model/floor.ts";
import type { MarkovPolicy } from "../model/policy.ts";
import type { Problem, Trajectory } from "../model/problem.ts";
import type { Learner, Setting } from "./logic.ts";
import type { UnknownReads } from "./setting.ts";
import {
  isReserving,
  type Wrapper,
  type WrapperDefinition,
  type WrapperSetting,
} from "./wrapper.ts";
import { DEFAULT_WRAPPER } from "./advice.ts";

/** All that an agent is built from. Nothing in it is the true model. */
export interface AgentOptions {
  readonly problem: Problem;
  readonly baseline: MarkovPolicy;
  readonly constraint: ConstraintOptions;
  readonly learner: Learner;
  readonly wrappers?: readonly Wrapper[];
  /** Vetoes that the driver adds after the wrappers. They prove nothing, and so take none of δ. */
  readonly checks?: readonly Wrapper[];
  readonly seed: number;
  /** Whether the driver compares the arms with the baseline, and tells the agent what it finds. */
  readonly comparesArms?: boolean;
  readonly named?: Setting["named"];
  /** The arms that are no longer in use. */
  readonly retired?: readonly number[];
  /** The share of δ that the wrappers get; all of it by default. */
  readonly deltaShare?: number;
  /** Whether decisions are made while earlier ones are pending. */
  readonly late?: boolean;
  /** Episodes from before the run. It must be possible to read them more than once. */
  readonly history?: Iterable<Trajectory>;
  /** V0, or a lower bound on it. A component that needs one of these three is refused without. */
  readonly baselineValue?: number;
  readonly baselineGap?: number;
  readonly episodes?: number;
  /** With a learned or an estimated baseline: what α is a share of, and the δ that is left. */
  readonly learned?: { readonly behaviourValue: number; readonly deltaLeft: number };
}

/** A wrapper, and what it is told. */
export interface SetUpWrapper {
  readonly definition: WrapperDefinition;
  readonly setting: WrapperSetting;
}

/** Checks a constraint, and fills in its defaults. */
export function checkedConstraint(
  { alpha, floor, delta = 0.05, allowance = 0 }: ConstraintOptions,
  named?: Setting["named"],
): ConstraintOptions & { readonly delta: number; readonly allowance: number } {
  demand(delta > 0 && delta < 1, "delta", delta, "above 0 and under 1");
  const modest = typeof allowance === "number" && allowance >= 0 && allowance <= MAX_MAGNITUDE;
  demand(modest, "allowance", allowance, `a number from 0 to ${MAX_MAGNITUDE}`);
  if (named && ((alpha ?? floor) !== undefined || allowance > 0)) {
    throw new InputError(
      "with metrics, the constraint holds only delta; give each metric its own floor",
    );
  }
  if (!named && (alpha ?? floor) === undefined) {
    throw new InputError("the constraint has no floor; give alpha or floor");
  }
  return { alpha, floor, delta, allowance };
}

function common(options: AgentOptions): Setting {
  const { problem, baseline, baselineValue, constraint, episodes, history = [], seed } = options;
  demandInteger("seed", seed, 0);
  const { delta } = checkedConstraint(constraint, options.named);
  return { problem, baseline, baselineValue, delta, episodes, history, named: options.named };
}

/** A component that expects a table would read an empty one, so each must say that it does not. */
function demandSampled(
  { problem }: AgentOptions,
  user: string,
  { sampled }: { readonly sampled?: boolean },
  instead: string,
): void {
  if (!problem.sampled || sampled) return;
  throw new InputError(
    `${user} needs a table of states, and this environment is sampled; use ${instead}. ` +
      `A component of your own that reads no table can declare sampled: true`,
  );
}

export function learnerSetting(options: AgentOptions, reads: UnknownReads): Setting {
  demandSampled(options, options.learner.name, options.learner, "lsvi-ucb");
  return reads.watch(options.learner.name, common(options));
}

/** Gives each wrapper a name of its own, its floor, and an equal share of δ. */
export function setUpWrappers(
  definitions: readonly WrapperDefinition[],
  options: AgentOptions,
  reads: UnknownReads,
): SetUpWrapper[] {
  const { learned, baselineGap, late = false } = options;
  const constraint = checkedConstraint(options.constraint, options.named);
  return definitions.map((definition, index) => {
    const twins = definitions.slice(0, index).filter(({ name }) => name === definition.name);
    const name = twins.length > 0 ? `${definition.name}#${twins.length + 1}` : definition.name;
    demandSampled(options, name, definition, "lcbce or ratchet");
    for (const bound of definition.bounds) {
      demandSampled(
        options,
        `the ${bound.name} bound`,
        bound,
        "the returns, betting or linear bound",
      );
    }
    if (options.named && definition.guards && !definition.guardsMetrics) {
      throw new InputError(
        `${name} keeps one floor, on one reward; with metrics, use ${DEFAULT_WRAPPER}`,
      );
    }
    if (late && !isReserving(definition)) {
      throw new InputError(
        `${name} cannot be used where feedback is late: it does not reserve for the decisions ` +
          `that are still pending, so it could spend the same savings twice. ` +
          `Use ${DEFAULT_WRAPPER} or lcbce`,
      );
    }
    if (options.problem.contexts?.baselineArm && !definition.readsContext && !definition.vetoOnly) {
      throw new InputError(
        `${name} mixes with one fixed baseline, and here the baseline's arm depends on the ` +
          `context; use ${DEFAULT_WRAPPER}, lcbce, clucb or clucb2`,
      );
    }
    const given = (definition.alpha ?? definition.floor) === undefined ? constraint : definition;
    const setting = reads.watch<WrapperSetting>(name, {
      ...common(options),
      name,
      delta: (learned?.deltaLeft ?? constraint.delta) * (options.deltaShare ?? 1) /
        definitions.length,
      floor: floorOf(given, learned?.behaviourValue ?? options.baselineValue),
      alpha: learned ? undefined : given.alpha,
      baselineGap,
      givenAlpha: given.alpha,
      allowance: constraint.allowance,
      late,
    });
    return { definition, setting };
  });
}
