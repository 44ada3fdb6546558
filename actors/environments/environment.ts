import type { Context } from "../../streams/model/context.ts";
import type { MarkovPolicy } from "../../streams/model/policy.ts";
import type { Problem, Trajectory } from "../../streams/model/problem.ts";
import type { Random } from "../../streams/runtime/random.ts";

/**
 * One step's transitions, stored sparsely. The outcomes of the pair `state * actions + action`
 * are the entries from `offsets[pair]` up to `offsets[pair + 1]`.
 */
export interface Dynamics {
  /** Where each pair's outcomes start. */
  readonly offsets: Int32Array;
  /** Each outcome's next state. */
  readonly next: Int32Array;
  /** 1 where the outcome ends the episode. */
  readonly done: Uint8Array;
  /** Each outcome's probability. */
  readonly probability: Float64Array;
  /** The probability of the pair's outcomes up to and including this one. */
  readonly cumulative: Float64Array;
  /** Each outcome's reward, before noise. */
  readonly reward: Float64Array;
  /** Each pair's mean reward. */
  readonly meanReward: Float64Array;
  /** Each pair's deviation of Gaussian reward noise. */
  readonly deviation: Float64Array;
}

/** What the data say of one arm. */
export interface ArmSample {
  readonly trials: number;
  readonly mean: number;
  /** The sample deviation of one reward. */
  readonly deviation: number;
}

/** The data that a model was fitted to, as far as it takes to tell a lead in them from noise. */
export type Sample =
  /** Each arm's trials in each stratum: a segment, a period, or all the data. */
  | { readonly kind: "arms"; readonly strata: readonly (readonly (ArmSample | undefined)[])[] }
  /** The rows are the rounds' `cases`, or are given here if nothing tells them apart. */
  | { readonly kind: "rows"; readonly rows?: readonly Round[] }
  /** For each table of the `dynamics`, how many rows each pair was estimated from. */
  | { readonly kind: "steps"; readonly rows: readonly Int32Array[] };

/** The true model, which stays hidden from agents. Make one with `defineEnvironment`. */
export interface Environment {
  /** The public description. */
  readonly problem: Problem;
  /** The dynamics at each step. The last entry also serves every later step. */
  readonly dynamics: readonly Dynamics[];
  /** Where steps have a cost: each pair's mean, for each table of the `dynamics`. */
  readonly costs?: readonly Float64Array[];
  /** For each step, the states that some policy can be in. */
  readonly reachable: readonly Int32Array[];
  /** The user's names for states and actions. */
  readonly labels: { readonly states: readonly string[]; readonly actions: readonly string[] };
  /** The environment's own baseline, if it has one. */
  readonly baseline?: MarkovPolicy;
  /** Whether the model was estimated from data. */
  readonly fitted?: boolean;
  /** What it was estimated from. */
  readonly sample?: Sample;
  /** With arms fitted to data, the arm that did best in the data. */
  readonly observedWinner?: number;
  /** Present in a bandit whose arms are not worth the same in every round. */
  readonly rounds?: Rounds;
  /** For runs with named metrics: by name, a bandit over the same arms that pays the metric's values. */
  readonly metrics?: Readonly<Record<string, Environment>>;
  /** Present in a sampled environment, whose `dynamics` and `reachable` are empty. */
  readonly simulator?: Simulator;
}

/** A value that is known only to lie within `error` of this one. */
export interface EstimatedValue {
  readonly value: number;
  readonly error: number;
}

/** The truth about an environment whose states cannot be listed. */
export interface Simulator {
  /** Plays one episode, and refuses a reward or a return outside its declared range. */
  play(policy: MarkovPolicy, luck: Random, coins: Random): Trajectory;
  /** How many episodes are simulated to score a policy, where there is no quadrature. */
  readonly rollouts: number;
  /** V*, if it is known. */
  readonly optimalValue?: number;
  /** Present where values can be integrated. Q* is then `optimalWeights[step]`·φ. */
  readonly quadrature?: {
    valueOf(policy: MarkovPolicy): EstimatedValue;
    readonly optimalWeights: readonly (readonly number[])[];
  };
}

/** The truth about one round of a bandit. */
export interface Round {
  /** Each arm's mean reward. */
  readonly means: ArrayLike<number>;
  /** What the agent is told of this round. */
  readonly context?: Context;
  /** Draws an arm's reward. */
  pull(arm: number, luck: Random): number;
}

/** How a bandit varies. Its `dynamics` then describe only its first round, or an average one. */
export interface Rounds {
  /** What its arms' means vary with. */
  readonly varies: readonly ("time" | "context")[];
  /** Where every round is drawn from a list: each one, and its weight in the draw. */
  readonly cases?: readonly { readonly weight: number; readonly round: Round }[];
  /**
   * Whether the scaled means are exactly φ·θ in every context, with ‖θ‖ within the problem's Bθ.
   * φ is the arm's features; or else, with a θ for each arm, the visitor's or the segment's indicator.
   */
  readonly linear?: boolean;
  /** The round of an episode, from 1, in a run of `episodes`. The next call may overwrite it. */
  at(episode: number, episodes: number, random: Random): Round;
}
