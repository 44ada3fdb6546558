import { Subject } from "rxjs";
import { environmentActor } from "../../actors/environments/actor.ts";
import type { Environment } from "../../actors/environments/environment.ts";
import { optimalValue, policyValue } from "../../actors/environments/evaluate.ts";
import type { OfflineBaseline } from "../../actors/learners/pevi.ts";
import { monitorActor } from "../../actors/monitors/actor.ts";
import { perEpisode } from "../../actors/monitors/each.ts";
import { judgesOf, type Monitor } from "../../actors/monitors/monitor.ts";
import { cumulative } from "../../actors/monitors/total.ts";
import manifest from "../../deno.json" with { type: "json" };
import type { Candidate, Learner, Setting } from "../../streams/agent/logic.ts";
import { seat, stack, type Wrapper } from "../../streams/agent/wrapper.ts";
import { FORMAT_VERSION, type RunEvent, UNNUMBERED } from "../../streams/events/events.ts";
import type { Provenance, RunHeader } from "../../streams/events/header.ts";
import type { Summary } from "../../streams/events/summary.ts";
import { demand, demandInteger, InputError } from "../../streams/model/errors.ts";
import { floorOf, type FloorOptions } from "../../streams/model/floor.ts";
import { deterministic, type MarkovPolicy } from "../../streams/model/policy.ts";
import type { Trajectory } from "../../streams/model/problem.ts";
import { Dispatcher } from "../../streams/runtime/dispatcher.ts";
import { type Boundary, Driver } from "./driver.ts";
import { judgeGuarantee } from "./guarantee.ts";
import { rereadable, settleBaseline } from "./offline.ts";

/** The floor to keep, and how sure to be of keeping it. */
export interface ConstraintOptions extends FloorOptions {
  /** δ, the chance that a certified guarantee may fail; 0.05 by default. */
  readonly delta?: number;
}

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
}

/** A run whose actors are all connected, before its first event. Subscribe, then play. */
export interface PreparedRun {
  readonly header: RunHeader;
  readonly baseline: MarkovPolicy;
  readonly environment: Environment;
  readonly dispatcher: Dispatcher;
  /** Folds an event of an earlier log into every actor. Give whole episodes, from `RunStarted`. */
  restore(event: RunEvent): void;
  /** Plays on from what was restored, or else from the start. */
  play(boundary?: Boundary): Promise<Summary>;
}

const IN_CODE: Provenance = { scenario: null, settings: {}, files: [], dataDir: null };

/** Checks a run's parts against each other, decides its guarantee, and connects its actors. */
export function prepare(options: RunOptions, provenance: Provenance = IN_CODE): PreparedRun {
  const { environment, learner, constraint, episodes, seed = 1 } = options;
  const history = rereadable(options.history ?? []);
  const hasHistory = !history[Symbol.iterator]().next().done;
  const { problem, labels, observedWinner } = environment;
  const { delta = 0.05 } = constraint;
  demandInteger("episodes", episodes, 1);
  demandInteger("seed", seed, 0);
  demand(delta > 0 && delta < 1, "delta", delta, "above 0 and under 1");
  const given = options.baseline ?? environment.baseline;
  if (!given) {
    throw new InputError("this environment has no baseline of its own; give one, such as uniform");
  }
  const baseline = settleBaseline(environment, given, seed, delta);
  const reference = baseline.offline?.behaviourValue ?? baseline.value;
  const floor = floorOf(constraint, reference);
  if (floor === undefined) throw new InputError("the constraint has no floor; give alpha or floor");
  const best = optimalValue(environment);

  const dispatcher = new Dispatcher();
  const host = { dispatcher, seed };
  const baselineValue = baseline.credit;
  const setting: Setting = {
    problem,
    baseline: baseline.policy,
    baselineValue,
    delta,
    episodes,
    history,
  };
  const proposals = new Subject<Candidate>();
  const wrapped = stack(proposals, options.wrappers ?? []);
  const wrappers = wrapped.stages.map((stage, index, stages) => {
    const { definition } = stage;
    const ownFloor = floorOf(definition, reference);
    const twins = stages.slice(0, index).filter((s) => s.definition.name === definition.name);
    const own = {
      ...setting,
      name: twins.length > 0 ? `${definition.name}#${twins.length + 1}` : definition.name,
      delta: baseline.deltaLeft / stages.length,
      floor: ownFloor ?? floor,
      alpha: baseline.offline
        ? undefined
        : (ownFloor === undefined ? constraint : definition).alpha,
      baselineGap: best - baselineValue,
    };
    seat(stage, own, host);
    return { definition, setting: own };
  });
  const driver = new Driver(host, learner, setting, proposals, wrapped);
  environmentActor(environment, baseline.policy, host);
  const monitors = options.monitors ?? [perEpisode(), cumulative()];
  const judges = judgesOf(monitors, { baselineValue: reference, floor });
  monitorActor(judges, dispatcher);

  const header: RunHeader = {
    agent: options.name ?? learner.name,
    seed,
    episodes,
    versions: { belay: manifest.version },
    baselineValue: baseline.value,
    behaviourValue: baseline.offline?.behaviourValue ?? null,
    optimalValue: best,
    observedWinner: observedWinner === undefined ? null : {
      arm: labels.actions[observedWinner],
      value: policyValue(environment, deterministic([[observedWinner]])),
    },
    fitted: environment.fitted ?? false,
    floor,
    delta,
    ...judgeGuarantee({ environment, baseline, floor, episodes, hasHistory, wrappers }),
    monitors: judges.map(({ info }) => info),
    ...provenance,
    labels,
  };
  let started = false;
  return {
    header,
    baseline: baseline.policy,
    environment,
    dispatcher,
    restore(event: RunEvent): void {
      started = true;
      dispatcher.restore(event);
    },
    play(boundary: Boundary = {}): Promise<Summary> {
      if (!started) {
        const fact = {
          seq: UNNUMBERED,
          type: "RunStarted",
          formatVersion: FORMAT_VERSION,
        } as const;
        dispatcher.publish({ ...fact, ...header, baseline: baseline.policy });
      }
      started = true;
      return driver.drive(boundary);
    },
  };
}
