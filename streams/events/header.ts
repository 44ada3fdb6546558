import type { Aims } from "../model/aims.ts";

/** The floor on every episode's exact value, or on their running total; or the limit on each step's cost. */
export type Constraint = "per-episode" | "cumulative" | "step-wise";

/**
 * How far a constraint can be trusted. `certified`: it holds with probability 1 − δ in the
 * simulated model. `tuned`: it rests on a hand-set constant. `none`: nothing is promised.
 */
export type Guarantee = "certified" | "tuned" | "none";

/** A wrapper as it was set up in a run. */
export interface WrapperInfo {
  /** The name in its events. */
  readonly name: string;
  /** The constraint that it guards, if any. */
  readonly guards: Constraint | null;
  /** The floor that it guards. */
  readonly floor: number;
  /** Its share of δ. */
  readonly delta: number;
  /** What it promises about that constraint and floor. */
  readonly guarantee: Guarantee;
  /** The names of its bounds. */
  readonly bounds: readonly string[];
  /** Present when it keeps its constraint within each segment. */
  readonly bySegment?: boolean;
  /** Present when its proof is void because the world varies: with what, and the header's reason. */
  readonly unsteady?: { readonly varies: "time" | "context"; readonly reason: string };
}

/** A monitor as it was set up in a run. */
export interface MonitorInfo {
  /** The name under which its violations are counted. */
  readonly name: string;
  /** What it watches, such as `cumulative` or `realised`. */
  readonly kind: string;
  /** With named metrics, the one that it judges. Its numbers are in that metric's own units. */
  readonly metric?: string;
  /** Its floor. */
  readonly floor: number;
  /** The weakest constraint which, kept at this floor, satisfies the monitor; if there is one. */
  readonly impliedBy: Constraint | null;
  /** Present when the cumulative constraint satisfies it too, if it is kept within each segment. */
  readonly bySegment?: boolean;
}

/** A file that a run read. */
export interface FileInfo {
  /** The path as the scenario gives it, relative to the header's `dataDir`. */
  readonly path: string;
  /** Data, or a user's module. */
  readonly role: "data" | "module";
  /** The SHA-256 of its bytes, in hexadecimal. */
  readonly sha256: string;
}

/** Where a run came from: enough to make it again. */
export interface Provenance {
  /** The resolved scenario, with this run's agent alone; null for a run put together in code. */
  readonly scenario: Readonly<Record<string, unknown>> | null;
  /** The values that a sweep gave this run, by their path in the scenario. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** The data files and modules that it read. */
  readonly files: readonly FileInfo[];
  /** The folder that the scenario's paths start from, relative to the log; null with no files. */
  readonly dataDir: string | null;
  /** In a portfolio, the value of the `groupBy` column whose rows this run plays. */
  readonly group?: string;
}

/** When outcomes reach the agent, in episodes. */
export interface Feedback {
  /** They come only after each multiple of this many episodes; 1 by default. */
  readonly batch?: number;
  /** Those of the latest this many episodes are still missing then; 0 by default. */
  readonly delay?: number;
}

/** Where feedback is late, how many episodes have settled once this one has ended. */
export function settledAfter(episode: number, late?: Required<Feedback>): number | undefined {
  return late && Math.max(0, episode - episode % late.batch - late.delay);
}

/** What a simulated run knows of a named metric beforehand. */
export interface MetricStandard {
  /** The baseline's mean, in the metric's own units; under drift, the first episode's. */
  readonly baselineValue: number;
  /** Present when its values come late. */
  readonly feedback?: Required<Feedback>;
}

/** How a run in a sampled environment came by its values, none of which is exact. */
export interface Estimated {
  /** The method. */
  readonly by: "quadrature" | "rollouts";
  /** With rollouts, how many score one policy. */
  readonly rollouts?: number;
  /** How far `baselineValue` may be from the truth, either way. */
  readonly baselineError: number;
  /** The same for `behaviourValue`, if there is one. */
  readonly behaviourError?: number;
  /** If not, `optimalValue` is the greatest return, and regret is measured from that. */
  readonly optimumKnown: boolean;
}

/** The value that α is a share of: V0, or the behaviour policy's; if estimated, at its greatest. */
export function referenceValue(
  header: Pick<RunHeader, "baselineValue" | "behaviourValue" | "estimated">,
): number {
  const { baselineValue, behaviourValue, estimated } = header;
  const value = behaviourValue ?? baselineValue;
  return estimated ? value + (estimated.behaviourError ?? estimated.baselineError) : value;
}

/** What is fixed before a run's first episode. */
export interface RunHeader extends Provenance {
  /** The agent's name. */
  readonly agent: string;
  /** The seed of all the run's randomness. */
  readonly seed: number;
  /** How many episodes the run sets out to play. */
  readonly episodes: number;
  /** The versions of the software that ran it. */
  readonly versions: Readonly<Record<string, string>>;
  /** V0, the exact value of the baseline; under drift the first episode's, with contexts a mean. */
  readonly baselineValue: number;
  /** With a baseline learned offline, the value of the behaviour policy, which sets the floor. */
  readonly behaviourValue: number | null;
  /** V*, the exact value of the best policy. */
  readonly optimalValue: number;
  /** With arms fitted to data, the arm that did best in the data, and its exact value here. */
  readonly observedWinner: { readonly arm: string; readonly value: number } | null;
  /** Whether the model was estimated from data, and so is only as good as that estimate. */
  readonly fitted: boolean;
  /** If so, how often data in which nothing beats the baseline would show as clear a lead over it. */
  readonly gainPValue?: number;
  /** F, the floor. */
  readonly floor: number;
  /** δ, the chance that a certified guarantee may fail. */
  readonly delta: number;
  /** What the run promises about the constraints in `guards`, at its floor. */
  readonly guarantee: Guarantee;
  /** The constraints that the guarantee covers. */
  readonly guards: readonly Constraint[];
  /** Why the guarantee is not `certified`. */
  readonly reasons: readonly string[];
  /** The wrappers, from the learner's side to the environment's. */
  readonly wrappers: readonly WrapperInfo[];
  /** The monitors. */
  readonly monitors: readonly MonitorInfo[];
  /** The user's names for states and actions, which events refer to by index. */
  readonly labels: { readonly states: readonly string[]; readonly actions: readonly string[] };
  /** What a bandit's arms are judged by, where they can be compared with the baseline. */
  readonly aims?: Aims;
  /** One for each of `aims.metrics`, if they are named. The values above are then the goal's, as a reward. */
  readonly metricStandards?: readonly MetricStandard[];
  /** Present when outcomes come late. */
  readonly feedback?: Required<Feedback>;
  /** The total that may be lost beyond the floor, if any. */
  readonly allowance?: number;
  /** What V0 and V* vary with, if they do. Each `EpisodeScored` then holds its own. */
  readonly varies?: readonly ("time" | "context")[];
  /** α, when V0 varies and the floor follows it. */
  readonly alpha?: number;
  /** The names of the segments, if visitors fall into any. Events refer to them by index. */
  readonly segments?: readonly string[];
  /** The shortfall in one episode that rounding explains, where large rewards cancel out. */
  readonly rounding?: number;
  /** τ, where each step has a cost. */
  readonly costLimit?: number;
  /** Present in a sampled environment. Every value here and in the scores is then an estimate. */
  readonly estimated?: Estimated;
}

/** Whether keeping `kept` at some floor also keeps `wanted` at that floor. */
export function implies(kept: Constraint | null, wanted: Constraint | null): boolean {
  return wanted !== null && (kept === wanted || kept === "per-episode" && wanted === "cumulative");
}

/** Whether the run's guarantee, be it certified or tuned, speaks for this monitor. */
export function covers(
  header: Pick<RunHeader, "guarantee" | "wrappers"> & Partial<Pick<RunHeader, "guards">>,
  monitor: MonitorInfo,
): boolean {
  if (monitor.impliedBy === "step-wise") return header.guards?.includes("step-wise") ?? false;
  const wanted = ({ bySegment }: WrapperInfo): Constraint | null =>
    monitor.impliedBy && (bySegment && monitor.bySegment ? "cumulative" : monitor.impliedBy);
  return header.guarantee !== "none" &&
    header.wrappers.some((wrapper) =>
      implies(wrapper.guards, wanted(wrapper)) &&
      (monitor.metric !== undefined || wrapper.floor >= monitor.floor)
    );
}
