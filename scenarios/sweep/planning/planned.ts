import type { ExperimentSpec } from "../../../streams/events/live.ts";
import type { Range } from "../../../streams/model/problem.ts";
import type { Definition } from "../../define/experiment/definition.ts";
import type { Rewards } from "../../simulate/rehearsal.ts";

/** Each metric's mean on the baseline, by name. */
export type Means = ReadonlyMap<string, number>;

/** An experiment with one reward, whose range and window are known. */
export type Planned = Omit<Definition, "metrics"> & Pick<ExperimentSpec, "metrics"> & {
  readonly reward: { readonly range: Range; readonly window: number };
};

/** An experiment, and the traffic that it would meet. */
export interface Question {
  readonly name: string;
  /** As the guard would load it. It is rehearsed, and written, as it is. */
  readonly experiment: Planned;
  /** What a visitor brings on the baseline. */
  readonly rewards: Rewards;
  /** With named metrics, where `rewards` is the goal's. */
  readonly means?: Means;
  readonly lift: number;
  readonly perDay: number;
  /** The longest wait that is rehearsed. */
  readonly days: number;
  /** Why the guard would not certify its floor, if it would not. */
  readonly reasons: readonly string[];
  /** How long the file that it came from keeps it once it has finished, in milliseconds. */
  readonly retain?: number;
}
