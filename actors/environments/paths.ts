import { atStep } from "../../streams/model/policy.ts";
import type { Problem, Range } from "../../streams/model/problem.ts";
import type { Dynamics } from "./environment.ts";

/** As much of a model as its possible paths depend on. */
export interface Graph extends Pick<Problem, "states" | "actions" | "horizon" | "open" | "start"> {
  readonly dynamics: readonly Dynamics[];
}

/** For each step, the states that some policy can be in. Steps that reach the same share a list. */
export function reachableStates(
  { states, actions, horizon, start, dynamics }: Graph,
): Int32Array[] {
  const marked = (marks: ArrayLike<number>): Int32Array =>
    Int32Array.from({ length: states }, (_, state) => state).filter((state) => marks[state] > 0);
  const reachable = [marked(start)];
  for (let step = 0; step + 1 < horizon; step++) {
    const now = reachable[step];
    if (dynamics.length === 1 && now === reachable[step - 1]) {
      reachable.push(now);
      continue;
    }
    const { offsets, next, done } = atStep(dynamics, step);
    const marks = new Uint8Array(states);
    for (const state of now) {
      for (let i = offsets[state * actions]; i < offsets[(state + 1) * actions]; i++) {
        if (!done[i]) marks[next[i]] = 1;
      }
    }
    const then = marked(marks);
    const same = then.length === now.length && then.every((state, i) => state === now[i]);
    reachable.push(same ? now : then);
  }
  return reachable;
}

/** The least and the greatest return over all possible paths. */
export function returnRangeOf(graph: Graph, reachable: readonly Int32Array[]): Range {
  const { states, actions, horizon, dynamics } = graph;
  let [low, high] = [new Float64Array(states), new Float64Array(states)];
  for (let step = horizon - 1; step >= 0; step--) {
    const { offsets, next, done, reward } = atStep(dynamics, step);
    const [laterLow, laterHigh] = [low, high];
    low = new Float64Array(states).fill(Infinity);
    high = new Float64Array(states).fill(-Infinity);
    for (const state of reachable[step]) {
      for (let i = offsets[state * actions]; i < offsets[(state + 1) * actions]; i++) {
        low[state] = Math.min(low[state], reward[i] + (done[i] ? 0 : laterLow[next[i]]));
        high[state] = Math.max(high[state], reward[i] + (done[i] ? 0 : laterHigh[next[i]]));
      }
    }
  }
  return [low.reduce((a, b) => Math.min(a, b)), high.reduce((a, b) => Math.max(a, b))];
}

/** What the public description says about rewards. */
export function rewardsOf(
  dynamics: readonly Dynamics[],
  horizon: number,
): { range: Range; random: boolean; endsEarly: boolean; noise: number } {
  let [low, high, noise] = [Infinity, -Infinity, 0];
  let [random, endsEarly] = [false, false];
  for (const { offsets, reward, done, deviation } of dynamics) {
    for (let pair = 0; pair + 1 < offsets.length; pair++) {
      noise = Math.max(noise, deviation[pair]);
      for (let i = offsets[pair]; i < offsets[pair + 1]; i++) {
        low = Math.min(low, reward[i]);
        high = Math.max(high, reward[i]);
        random ||= reward[i] !== reward[offsets[pair]];
        endsEarly ||= done[i] === 1 && horizon > 1;
      }
    }
  }
  // An episode that has ended earns 0 at each step that is left.
  const range: Range = endsEarly ? [Math.min(low, 0), Math.max(high, 0)] : [low, high];
  return { range, random, endsEarly, noise };
}
