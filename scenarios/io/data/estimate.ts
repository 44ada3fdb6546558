import {
  type DeclaredRanges,
  demandSize,
  MAX_CELLS,
  MAX_OUTCOMES,
  type Outcome,
} from "../../../actors/environments/define.ts";
import type { Environment } from "../../../actors/environments/environment.ts";
import type { Context } from "../../component.ts";
import { counted } from "../numerals.ts";
import type { Source } from "../sheet.ts";
import { quote, round, some } from "../words.ts";
import { type Episodes, readEpisodes } from "./episodes.ts";
import { defineFrom, type FeatureOptions } from "./features.ts";
import { Groups } from "./groups.ts";
import { fittedTo } from "./origin.ts";
import { Shares } from "./shares.ts";

/** The options of the `trajectories` environment. */
export interface EstimateOptions extends Source, FeatureOptions, DeclaredRanges {
  readonly horizon?: number;
  readonly changesByStep?: boolean;
}

/** A state and action with fewer rows than this gets a warning. */
const FEW_ROWS = 10;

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

/** Says what was read, and what the data do not cover. `acts` counts the rows from each state. */
function reportCoverage(
  { file, episodes, longest, reward, next, done, states, actions }: Episodes,
  groups: Groups,
  acts: readonly number[],
  ends: Uint8Array,
  horizon: number,
  { note, warn }: Context,
): void {
  const mean = reward.reduce((a, b) => a + b) / episodes.length;
  note(
    `${file}: ${counted(episodes.length, "episode")} of up to ${
      counted(longest, "step")
    }, with a mean ` +
      `return of ${round(mean)}; ${counted(acts.length, "state")}, ` +
      counted(actions.names.length, "action"),
  );
  note(
    "The simulation takes the frequencies in these rows as the truth, so a guarantee holds " +
      "within this fitted model.",
  );
  const unseen = { count: 0, first: [] as string[] };
  const thin = { count: 0, first: [] as string[] };
  let pairs = 0;
  states.names.forEach((state, s) => {
    for (const [a, action] of acts[s] > 0 ? actions.names.entries() : []) {
      pairs++;
      const rows = groups.of(s * actions.names.length + a).length;
      const list = rows === 0 ? unseen : rows < FEW_ROWS ? thin : undefined;
      if (list && list.count++ < 6) list.first.push(`${quote(action)} in ${quote(state)}`);
    }
  });
  const share = ({ count, first }: typeof thin): string =>
    `${count} of ${counted(pairs, "pair")} of a state and an action (${some(first, count)})`;
  if (unseen.count > 0) {
    warn(`${file}: no rows for ${share(unseen)}; the simulation does not offer those actions`);
  }
  if (thin.count > 0) {
    warn(
      `${file}: under ${FEW_ROWS} rows for ${share(thin)}; a learner will exploit any luck in ` +
        `them, so its gain may be overstated`,
    );
  }
  const dead = new Set(next.filter((state, row) => acts[state] === 0 && !ends[row]));
  if (dead.size > 0 && horizon > 1) {
    const names = some([...dead].map((state) => quote(states.names[state])));
    warn(`${file}: no row starts from ${names}, so a simulated episode ends on getting there`);
  }
  const short = episodes.filter((rows) => rows.length < longest).length;
  if (done.length === 0 && short > 0) {
    warn(
      `${file} has no done column, so ${
        counted(short, "episode")
      } of under ${longest} steps count ` +
        `as having ended; add the column if some were only cut off`,
    );
  }
  if (horizon > longest) {
    warn(`${file}: no episode has over ${counted(longest, "step")}, and the horizon is ${horizon}`);
  }
}
