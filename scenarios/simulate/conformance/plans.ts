import { returnsBound } from "../../../actors/bounds/returns.ts";
import { bandit } from "../../../actors/environments/bandit.ts";
import type { Environment } from "../../../actors/environments/environment.ts";
import { linearityFault } from "../../../actors/environments/linearity.ts";
import type { Monitor } from "../../../actors/monitors/monitor.ts";
import type { Bound } from "../../../streams/agent/bound.ts";
import type { Learner } from "../../../streams/agent/logic.ts";
import { Pipeline } from "../../../streams/agent/pipeline.ts";
import { isReserving, type Wrapper } from "../../../streams/agent/wrapper.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { deterministic } from "../../../streams/model/policy.ts";
import { lcbce } from "../../../streams/wrappers/lcbce.ts";
import { prepare, type RunOptions } from "../run/prepare.ts";
import { adversariesOf, GAMBLER, stuckOn } from "./adversaries.ts";
import { implicationFault, judgeOf, violationFault } from "./constraint.ts";
import { announcedFault, boundFault } from "./coverage.ts";
import { DELTA, failsTooOften } from "./failure_rate.ts";
import type { World } from "./worlds.ts";

/** The one component to check. An environment is given as the function that builds it. */
export type Component =
  | { readonly learner: Learner }
  | { readonly wrapper: Wrapper }
  | { readonly bound: Bound }
  | { readonly monitor: Monitor }
  | { readonly environment: () => Environment };

/** A promise to try on one run. It describes the fault, if it finds one. */
export interface Trial {
  readonly check: "immutability" | "determinism" | "resuming" | "coverage" | "constraint";
  readonly options: RunOptions;
  fault(options: RunOptions): Promise<string | undefined>;
}

/** What to try of one component in one world. */
interface CheckPlan {
  /** Runs that must repeat and resume exactly. */
  readonly runs: readonly RunOptions[];
  readonly trials: readonly Trial[];
}

/** Throws an `InputError` if the component does not fit the world. */
export async function planOf(component: Component, world: World): Promise<CheckPlan> {
  const hostile = adversariesOf(world).map((learner) => ({ ...world.options, learner }));
  const anyWrapper = { wrappers: [lcbce({ bound: returnsBound() })] };
  if ("learner" in component) {
    const alone = { ...world.options, ...component };
    prepare(alone);
    return { runs: [alone, { ...alone, ...anyWrapper }], trials: [] };
  }
  if ("bound" in component) {
    const { bound } = component;
    const runs = given(hostile, { wrappers: [lcbce({ bound })] });
    prepare(runs[0]);
    const unfit = bound.assumes === "linear" && linearityFault(world.options.environment);
    if (unfit) throw new InputError(`the bound assumes a linear model, but ${unfit}`);
    const trials = hostile.map((run) =>
      likely("coverage", run, (run) => boundFault(bound, world, run))
    );
    return { runs, trials: bound.tuned ? [] : trials };
  }
  if ("monitor" in component) {
    const runs = given(hostile, { monitors: [component.monitor] });
    const [{ impliedBy }] = prepare(runs[0]).header.monitors;
    const trials = [...runs, ...given(runs, anyWrapper)]
      .map((options): Trial => ({ check: "constraint", options, fault: implicationFault }));
    return { runs, trials: impliedBy ? trials : [] };
  }
  // An environment conforms when a certified wrapper keeps its promises in it.
  const wrappers = "wrapper" in component ? [component.wrapper] : anyWrapper.wrappers;
  const runs = await runsThatTestPromise(given(hostile, { wrappers }));
  const traffic = "wrapper" in component ? trafficFor(component.wrapper, runs, world) : [];
  return { runs: [...runs, ...traffic.slice(-2)], trials: [runs, traffic].flatMap(trialsOf) };
}

function given(runs: readonly RunOptions[], parts: Partial<RunOptions>): RunOptions[] {
  return runs.map((run) => ({ ...run, ...parts }));
}

/** A trial of a promise that may fail with probability δ. */
function likely(check: Trial["check"], options: RunOptions, fault: Trial["fault"]): Trial {
  const repeated: Trial["fault"] = (run) =>
    failsTooOften((seed) => fault({ ...run, seed }), run.seed!);
  return { check, options, fault: repeated };
}

/** Those of a wrapper's runs that it can take, if it would be telling to keep a promise in them. */
async function runsThatTestPromise(all: readonly RunOptions[]): Promise<RunOptions[]> {
  const monitors = judgesFor(all[0]);
  const gambler = all.find(({ learner }) => learner.name === GAMBLER)!;
  const takesMixtures = await prepare({ ...gambler, episodes: 1 }).play()
    .then(() => true, (error) => !(error instanceof InputError));
  const runs = all.filter((run) => takesMixtures || run !== gambler);
  if (monitors.length === 0) return runs;
  // The control: where no unguarded learner breaks the constraint, keeping it shows nothing.
  for (const run of given(runs, { wrappers: [], monitors })) {
    if (await violationFault(run)) return runs;
  }
  throw new InputError("no learner breaks the floor here, even with no wrapper");
}

/** Runs under late feedback and drift, if the wrapper declares that it copes with them. */
function trafficFor(wrapper: Wrapper, runs: readonly RunOptions[], world: World): RunOptions[] {
  const { definitions } = new Pipeline([wrapper], world.options.baseline);
  const drifts = world.name === "bandit" && definitions.some((one) => one.followsBaseline);
  const drifting = drifts ? given(driftingRuns(world), { wrappers: [wrapper] }) : [];
  const late = definitions.every(isReserving) ? [...runs, ...drifting].flatMap(lateRuns) : [];
  return [...drifting, ...late];
}

/** The same run with outcomes in batches, and with a long delay and an allowance to overspend. */
function lateRuns(run: RunOptions): RunOptions[] {
  const { episodes, constraint, environment: { problem: { returnRange: [least, most] } } } = run;
  return [
    { ...run, feedback: { batch: 1 + Math.ceil(episodes / 10) } },
    {
      ...run,
      feedback: { delay: Math.ceil(episodes / 2) },
      constraint: { ...constraint, allowance: 2 * (most - least) },
    },
  ];
}

/**
 * Bandits in which a candidate that has earned trust stops deserving it: the baseline jumps past it,
 * or it dies. V0 never passes that of the world, so a `baselineAtMost` that fits there fits here.
 */
function driftingRuns({ baselineValue: usual, options: { episodes } }: World): RunOptions[] {
  const candidate = deterministic([[1]]);
  const changes = [
    [[usual / 10, usual / 3], [usual, usual / 3]],
    [[usual, 1], [usual, 0]],
  ];
  return changes.map(([means, later]) => ({
    environment: bandit({ means, changes: [{ at: Math.ceil(episodes / 4), means: later }] }),
    baseline: deterministic([[0]]),
    constraint: { alpha: 0.25, delta: DELTA },
    learner: stuckOn(candidate),
    episodes,
  }));
}

/** A monitor for each promise that a run's wrappers make in it. */
function judgesFor(run: RunOptions): Monitor[] {
  return prepare(run).header.wrappers
    .filter(({ guarantee }) => guarantee === "certified")
    .map(({ name, guards, floor }) => judgeOf(guards!, floor, `${name}'s ${guards} constraint`));
}

function trialsOf(runs: readonly RunOptions[]): Trial[] {
  const promising = runs.filter((run) => judgesFor(run).length > 0);
  return [
    ...promising.map((run) =>
      likely("constraint", { ...run, monitors: judgesFor(run) }, violationFault)
    ),
    ...promising.map((run) => likely("coverage", run, announcedFault)),
  ];
}
