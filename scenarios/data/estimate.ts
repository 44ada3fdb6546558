import {
  type DeclaredRanges,
  demandSize,
  MAX_CELLS,
  MAX_OUTCOMES,
  type Outcome,
} from "../../actors/environments/define.ts";
import type { Environment } from "../../actors/environments/environment.ts";
import type { Context } from "../files/context.ts";
import { counted } from "../text/numbers.ts";
import { reportCoverage } from "./coverage_report.ts";
import { readEpisodes } from "./episodes.ts";
import { defineFrom, type FeatureOptions } from "./features.ts";
import { Groups } from "./groups.ts";
import { fittedTo } from "./origin.ts";
import { Shares } from "./shares.ts";
import type { Source } from "./sheet/sheet.ts";

/** The options of the `trajectories` environment. */
export interface EstimateOptions extends Source, FeatureOptions, DeclaredRanges {
  readonly horizon?: number;
  readonly changesByStep?: boolean;
}

/**
 * The table whose probabilities are the frequencies in a log. Its own baseline takes each action as
 * often as the log did. Nothing is made up: an action that was never taken in a state is not open.
 */
export function estimatedEnvironment(options: EstimateOptions, context: Context): Environment {
  const data = readEpisodes(options, context);
  const { file, episodes, state, action, next, reward } = data;
  const [states, actions] = [data.states.names, data.actions.names];
  const { horizon = data.longest, changesByStep = false } = options;
  const pairs = states.length * actions.length;
  demandSize(`${file}: horizon × states × actions`, horizon * pairs, MAX_CELLS);
  const groups = new Groups(
    pairs,
    state.length,
    (row) => state[row] * actions.length + action[row],
  );
  const acts = states.map((_, s) => groups.of(s * actions.length, (s + 1) * actions.length).length);
  const [stepOf, ends] = [new Int32Array(state.length), new Uint8Array(state.length)];
  const starts = states.map(() => 0);
  for (const rows of episodes) {
    rows.forEach((row, step) => stepOf[row] = step);
    starts[state[rows[0]]]++;
    const last = rows.at(-1)!;
    ends[last] = data.done[last] ?? Number(rows.length < data.longest);
  }

  let [borrowed, size] = [0, 0];
  const pooled = new Map<number, Outcome[]>();
  function frequencies(rows: Int32Array): Outcome[] {
    const alike = Map.groupBy(rows, (row) => `${next[row]} ${reward[row]} ${ends[row]}`);
    return Array.from(alike.values(), ({ 0: row, length }) => ({
      next: next[row],
      probability: length / rows.length,
      reward: reward[row],
      done: ends[row] === 1 || acts[next[row]] === 0,
    }));
  }
  function outcomesOf(pair: number, step: number): Outcome[] {
    const all = groups.of(pair);
    const rows = changesByStep ? all.filter((row) => stepOf[row] === step) : all;
    if (rows.length > 0 || all.length === 0) return frequencies(rows);
    if (!pooled.has(pair)) pooled.set(pair, frequencies(all));
    borrowed++;
    size += pooled.get(pair)!.length;
    demandSize("the number of outcomes over all steps", size, MAX_OUTCOMES);
    return pooled.get(pair)!;
  }
  const environment = defineFrom(options, options, {
    states,
    actions,
    horizon,
    changesByStep,
    start: starts.map((count) => count / episodes.length),
    rewardRange: options.rewardRange,
    returnRange: options.returnRange,
    outcomes: (state, action, step) => outcomesOf(state * actions.length + action, step),
  }, context);

  const shares = new Shares(environment, changesByStep);
  state.forEach((s, row) => shares.add(stepOf[row], s, action[row], 1));
  for (let step = 0; changesByStep && step < horizon; step++) {
    for (const s of states.keys().filter((s) => !shares.has(step, s))) {
      for (const a of environment.problem.open[s]) {
        shares.add(step, s, a, groups.of(s * actions.length + a).length);
      }
    }
  }
  reportCoverage(data, groups, acts, ends, horizon, context);
  if (borrowed > 0) {
    context.warn(
      `${file}: in ${
        counted(borrowed, "case")
      } a state and action have no rows at some step, and ` +
        `take their estimate from all steps together`,
    );
  }
  return fittedTo(options, { ...environment, baseline: shares.policy() });
}
