import type { MetricSettled } from "../events/notices.ts";
import type { Aims } from "../model/aims.ts";
import { type AgentEvent, type Comparison, UNNUMBERED } from "../events/events.ts";
import type { Context } from "../model/context.ts";
import type { MarkovPolicy, Policy } from "../model/policy.ts";
import type { Problem, Trajectory } from "../model/problem.ts";
import type { Random } from "../runtime/random.ts";

/** State that is built from events and nothing else, so that a log rebuilds it. */
export interface Fold<State = unknown> {
  /**
   * Declares that the state is plain data, which `structuredClone` copies, and is all that the
   * logic remembers. It can then be saved; without this it is rebuilt from its events.
   */
  readonly plain?: boolean;
  /**
   * Takes a plain state that was saved before arms were added, retired or brought back, and gives
   * exactly what the same events would have left here. Without this, they are all read again.
   */
  carryOver?(saved: State): State;
  /** The state before any event. */
  initial(): State;
  /**
   * Takes in a fact. May mutate its own state; never publishes. Where feedback is late, an
   * episode's events come together, once its outcome is final and those of all before it are.
   */
  evolve(state: State, event: AgentEvent): State;
}

/** The behaviour of a learner or a wrapper, apart from the runtime that drives it. */
export interface Logic<State, In, Out> extends Fold<State> {
  /** Changes nothing that affects a later result: what must be remembered goes into its events. */
  decide(state: State, input: In, random: Random, context?: Context, rules?: ArmRules): Out;
  /** With named metrics, takes in each one of each decision as it settles. `evolve` gets the goal alone. */
  measure?(state: State, settled: MetricSettled): State;
}

/** In a bandit, how a decision may use the arms. A learner need not read it: it is enforced. */
export interface ArmRules {
  /** The arms that may be played. */
  readonly open: readonly number[];
  /** The others, which have been dropped or retired, or which the request excludes. */
  readonly ruledOut: ReadonlySet<number>;
  /** The arms that are proven worse than the baseline, and so need no more trying. */
  readonly worse: ReadonlySet<number>;
  /** Whether traffic is being spent on finding a winner. */
  readonly seeking: boolean;
  /** The share of its chance that a learner should spread evenly, over the open arms not `worse`. */
  readonly spread: number;
  /** Whether the wrappers take a table of chances. If not, a learner should draw one arm from it. */
  readonly takesChances: boolean;
  /** Random numbers that depend on the seed and these two alone, for up to 1,000 draws of a table. */
  randomAt(table: number, draw: number): Random;
}

/** What a learner, a bound or a wrapper is told before a run. */
export interface Setting {
  /** The public description of the environment. */
  readonly problem: Problem;
  /** The policy that is known to work. */
  readonly baseline: MarkovPolicy;
  /** V0; for a baseline learned offline, a lower bound on it. Live traffic may not know it. */
  readonly baselineValue?: number;
  /** The chance of failure that this component may spend. */
  readonly delta: number;
  /** How many episodes the run sets out to play. Live traffic has no such number. */
  readonly episodes?: number;
  /** Episodes from before the run, which reach learners and model bounds as episode 0. */
  readonly history: Iterable<Trajectory>;
  /** Named metrics, if there are any. The reward is then the goal, negated where lower is better. */
  readonly named?: Pick<Aims, "metrics" | "goal">;
  /** For a bound whose wrapper treats V0 as unknown: the floor, as a value of about that size. */
  readonly typicalValue?: number;
}

/** A policy that a learner would like to play. */
export interface Proposal {
  /** The policy. */
  readonly policy: Policy;
  /** In a bandit, how much the learner likes each arm. Valid for this episode only. */
  readonly scores?: ArrayLike<number>;
  /** The share of it that was spread evenly over arms, and what each got of that. */
  readonly spread?: readonly [share: number, each: number];
}

/** A proposal on its way through the wrappers. */
export interface Candidate extends Proposal {
  /** The episode that it is for, from 1. */
  readonly episode: number;
  /** What is known of the visitor, in a problem with contexts. */
  readonly context?: Context;
  /** The numbers behind a change of policy, which a plain operator may add for the log. */
  readonly compared?: Comparison;
}

/**
 * Proposes a policy for each episode, whose number is the input of `decide`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { bandit, deterministic, type Learner, run } from "@belay/belay";
 *
 * const inTurn: Learner<number> = {
 *   name: "in-turn",
 *   create: ({ problem }) => ({
 *     initial: () => 0,
 *     evolve: (pulls, event) => event.type === "EpisodeCompleted" ? pulls + 1 : pulls,
 *     decide: (pulls) => ({ policy: deterministic([[pulls % problem.actions]]) }),
 *   }),
 * };
 * const { regret } = await run({
 *   environment: bandit({ means: [0.25, 0.75] }),
 *   baseline: deterministic([[0]]),
 *   constraint: { alpha: 0.1 },
 *   learner: inTurn,
 *   episodes: 4,
 * });
 * assert.equal(regret, 1);
 * ```
 */
export interface Learner<State = unknown> {
  /** The learner's name in messages, and the agent's by default. */
  readonly name: string;
  /** Whether it works in a sampled environment, whose states are not listed. If not, it is refused. */
  readonly sampled?: boolean;
  /**
   * Declares that it keeps the step-wise constraint with probability 1 − δ, by a ridge regression
   * with this λ, if costs are φ·γ with ‖γ‖ ≤ √d. Only a built-in learner is believed.
   */
  readonly keepsCostLimit?: { readonly lambda: number };
  /** Sets the learner up, or throws an `InputError` that says why it does not fit the problem. */
  create(setting: Setting): Logic<State, number, Proposal | Promise<Proposal>>;
}

/** A fold's state before a run: its initial one, after the earlier episodes as episode 0. */
export function stateAfter<State>(fold: Fold<State>, history: Iterable<Trajectory>): State {
  let state = fold.initial();
  for (const { states, visited, actions, rewards, done } of history) {
    const fact = { seq: UNNUMBERED, type: "EpisodeCompleted", episode: 0 } as const;
    const event = { ...fact, states, actions, rewards, done, side: null };
    state = fold.evolve(state, visited ? { ...event, visited } : event);
  }
  return state;
}

/** An `evolve` for logic that mutates its state and learns from trajectories alone. */
export function onTrajectory<State>(
  learn: (state: State, trajectory: Trajectory) => void,
): (state: State, event: AgentEvent) => State {
  return (state, event) => {
    if (event.type === "EpisodeCompleted") learn(state, event);
    return state;
  };
}
