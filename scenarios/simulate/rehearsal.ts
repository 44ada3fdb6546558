// One run of a plan: a guard's agent in a made-up world, stopped once its answer is known.

import { defineEnvironment } from "../../actors/environments/define.ts";
import type { ExperimentSpec } from "../../streams/events/live.ts";
import { unrounded } from "../../streams/model/floor.ts";
import { deterministic } from "../../streams/model/policy.ts";
import type { Range } from "../../streams/model/problem.ts";
import { quiet } from "../support/files/context.ts";
import { Files } from "../support/files/files.ts";
import { agentPartsOf } from "./run/assemble.ts";
import type { RunOptions } from "./run/options.ts";
import { prepare } from "./run/prepare.ts";
import { playRun, type RunControls } from "./run/run.ts";

/** The rewards other than 0 that a visitor may bring, each with its chance. */
export type Rewards = readonly (readonly [reward: number, chance: number])[];

/** A run, as plain data that can go to a worker thread. */
export interface Rehearsal {
  readonly agent:
    & Pick<
      ExperimentSpec,
      "constraint" | "learner" | "wrappers" | "until" | "finish" | "tolerance"
    >
    & Pick<RunOptions, "goal" | "metrics">;
  /** The baseline is the first. With metrics, these are the goal's values. */
  readonly arms: readonly Rewards[];
  readonly range: Range;
  /** The arms that deserve to win. The run stops when one is named, or all arms are dropped. */
  readonly deserving: readonly number[];
  /** How many decisions late each reward is. */
  readonly delay: number;
  readonly episodes: number;
  readonly seed: number;
}

/** What a run came to. Gains are expected totals above the baseline's. */
export interface Rehearsed {
  readonly episodes: number;
  readonly ending: "winner" | "all-dropped" | "limit";
  readonly namedFalseWinner: boolean;
  readonly brokeFloor: boolean;
  readonly gain: number;
  readonly leastGain: number;
  /** The gain of the decisions made before any reward had come. */
  readonly blindGain: number;
  /** Why the floor is not certified, if it is not. */
  readonly reasons: readonly string[];
}

export async function rehearse(
  { agent, arms, range, deserving, delay, episodes, seed }: Rehearsal,
  { onProgress }: Pick<RunControls, "onProgress"> = {},
): Promise<Rehearsed> {
  const environment = defineEnvironment({
    states: 1,
    actions: arms.length,
    horizon: 1,
    rewardRange: range,
    outcomes(_, arm) {
      const rest = arms[arm].reduce((left, [, chance]) => left - chance, 1);
      return [...arms[arm], [0, Math.max(0, rest)]]
        .map(([reward, probability]) => ({ next: 0, reward, probability }));
    },
  });
  const prepared = prepare({
    ...agent,
    ...await agentPartsOf(agent, { ...quiet(Files.under(".")), environment, seed }),
    environment: agent.goal
      ? { ...environment, metrics: { [agent.goal]: environment } }
      : environment,
    baseline: deterministic([[0]]),
    monitors: [],
    feedback: { delay },
    episodes,
    seed,
  });

  const stop = new AbortController();
  let ending: Rehearsed["ending"] = "limit";
  let [gain, leastGain, blindGain, dropped, namedFalseWinner] = [0, 0, 0, 0, false];
  function end(why: Rehearsed["ending"]): void {
    ending = why;
    stop.abort();
  }
  prepared.dispatcher.fold(["EpisodeScored"], ({ episode, value, baselineValue }) => {
    gain += unrounded(value - baselineValue, 1e-12 * Math.abs(baselineValue));
    leastGain = Math.min(leastGain, gain);
    if (episode === delay) blindGain = gain;
  });
  prepared.dispatcher.fold(["WinnerChanged"], ({ winner }) => {
    if (winner === null) return;
    if (deserving.includes(winner)) end("winner");
    else namedFalseWinner = true;
  });
  prepared.dispatcher.fold(["ArmDropped"], () => {
    if (++dropped === arms.length - 1) end("all-dropped");
  });
  const summary = await playRun(prepared, { signal: stop.signal, onProgress });
  return {
    episodes: summary.episodes,
    ending,
    namedFalseWinner,
    brokeFloor: summary.minSlack < 0 ||
      Object.values(summary.metrics ?? {}).some(({ violations }) => violations > 0),
    gain,
    leastGain,
    blindGain,
    reasons: summary.reasons,
  };
}
