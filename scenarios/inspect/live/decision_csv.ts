import { lanesOf } from "../../../actors/experiment/lanes.ts";
import type { ExperimentState } from "../../../actors/experiment/state.ts";
import type { RowSink } from "../explain/csv_file.ts";
import type { GuardStarted } from "../../../streams/events/live.ts";
import type { Context } from "../../../streams/model/context.ts";
import type { Encoding } from "../../define/data/encoding.ts";
import {
  defaultedColumn,
  type StatedTerms,
  statementOf,
  uncountedColumn,
} from "../../define/data/sheet/stated_terms.ts";
import { encodingIn } from "../../define/experiment/encoding.ts";
import { entryOf } from "../../support/collections.ts";
import { readLiveLog } from "../../support/files/log_file.ts";
import { foldLiveLog } from "../history/replay_live.ts";

const COLUMNS = ["decision", "time", "day", "arm", "reward", "probability", "defaulted"];

interface Waiting {
  readonly row: Record<string, unknown>;
  /** How many of its named metrics have yet to settle. */
  open: number;
  completed?: boolean;
  spoiled?: boolean;
}

/** A metric's own name, unless that could be taken for another column, a number or a formula. */
function columnOf(name: string): string {
  const isTaken = [...COLUMNS, "segment"].includes(name) || /^(defaulted|uncounted)\b/.test(name);
  return /^\p{L}/u.test(name) && !isTaken ? name : `metrics.${name}`;
}

function outcomesOf({ spec, aims }: GuardStarted): StatedTerms[] {
  const { reward: { range }, constraint: { alpha } } = spec;
  if (!aims?.named) return [{ column: "reward", isGoal: true, better: "higher", range, alpha }];
  return aims.metrics.map(({ name, better, range, margin: alpha }, index) => (
    { column: columnOf(name), isGoal: index === aims.goal, better, range, alpha }
  ));
}

/** By metric and then by decision. These come after their rows, so they take a reading of their own. */
async function uncountedAmounts(log: string): Promise<Map<number, Map<number, number>>> {
  const amounts = new Map<number, Map<number, number>>();
  for await (const events of readLiveLog(log)) {
    for (const event of events) {
      if (event.type !== "RewardUncounted") continue;
      entryOf(amounts, event.metric ?? 0, () => new Map()).set(event.episode, event.after);
    }
  }
  return amounts;
}

function contextCells({ contexts: { segments }, decode }: Encoding, context: Context): object {
  const features = Object.entries(decode(context)).map((
    [name, value],
  ) => [`context.${name}`, value]);
  return {
    ...segments && { segment: segments[context.segment!] },
    ...Object.fromEntries(features),
  };
}

/**
 * Gives the sink a row for each settled decision, as the `arms` environment reads them. A spoiled
 * one is left out, since its reward may be the baseline's and not its arm's. A chance that held only
 * given a draw is left empty, since weighting by it would mislead. With named metrics, `reward` is
 * the goal, and each has a column, which is empty where it was not graded or has not settled.
 * Each feature has one too, as `context.NAME`, and so has what was not counted. The last columns'
 * names state each outcome's terms.
 */
export async function decisionRows(log: string, sink: RowSink): Promise<ExperimentState> {
  const pending = new Map<number, Waiting>();
  let encoding: Encoding | undefined, context: Context | undefined;
  let [outcomes, metrics, blank, drawn] = [[] as StatedTerms[], [] as string[], {}, false];
  const uncounted = await uncountedAmounts(log);

  function flush(episode: number): void {
    const { row, completed, spoiled } = pending.get(episode)!;
    for (const [metric, amounts] of uncounted) {
      row[uncountedColumn(outcomes[metric])] = amounts.get(episode) ?? 0;
    }
    if (completed && !spoiled) sink.add(row);
    pending.delete(episode);
  }

  const state = await foldLiveLog(log, (event, state) => {
    const { arms, categories, formatVersion, header, learner, trial } = state;
    if (event.type === "GuardStarted") {
      encoding = encodingIn(event.spec);
      const features = Object.keys(event.spec.features ?? {}).map((name) => `context.${name}`);
      outcomes = outcomesOf(event);
      metrics = event.aims?.named ? outcomes.map(({ column }) => column) : [];
      const lanes = lanesOf(event);
      // A known value changes only for a unit that fell back, which has no row.
      for (const { index, perArm } of lanes) if (perArm) uncounted.delete(index);
      const columns = [
        ...COLUMNS,
        ...event.spec.segments ? ["segment"] : [],
        ...metrics,
        ...features,
        ...outcomes.filter(({ isGoal }, i) => !isGoal && lanes[i].default).map(defaultedColumn),
        ...outcomes.filter((_, i) => uncounted.has(i)).map(uncountedColumn),
      ];
      const statements = outcomes.map(statementOf);
      blank = Object.fromEntries([
        ...columns.map((column) => [column, undefined]),
        ...statements.map((statement) => [statement, true]),
      ]);
      sink.begin([...columns, ...statements]);
    } else if (event.type === "CategoryAdded") {
      encoding = encodingIn(header.spec, categories);
    } else if (event.type === "PolicyProposed") context = event.context;
    else if (event.type === "PolicyCommitted") {
      // Format 2 did not say when a learner had drawn lots.
      drawn = event.drawn ?? (formatVersion < 3 && learner.kind !== "caller");
    } else if (event.type === "ArmServed") {
      const time = new Date(event.at).toJSON();
      const row = {
        ...blank,
        ...{ decision: event.episode, time, day: time?.slice(0, 10), arm: arms[event.action].arm },
        probability: drawn ? undefined : event.probability,
        ...encoding && contextCells(encoding, context!),
      };
      pending.set(event.episode, { row, open: metrics.length, spoiled: event.diverted });
    } else if (event.type === "MetricSettled") {
      const waiting = pending.get(event.episode)!;
      waiting.row[metrics[event.metric]] = event.value ?? undefined;
      const defaulted = defaultedColumn(outcomes[event.metric]);
      if (defaulted in blank) waiting.row[defaulted] = !!event.silent && event.value !== null;
      waiting.spoiled ||= !event.matches && event.weight === 0 || event.leftOut !== undefined;
      if (--waiting.open === 0 && waiting.completed) flush(event.episode);
    } else if (event.type === "DecisionSettled") {
      const { row } = pending.get(event.episode)!;
      row.reward = metrics.length > 0 ? row[metrics[trial!.aims.goal]] : event.reward;
      // Keeping the baseline's own fallbacks would give it more than its share of the rows.
      if (event.leftOut) pending.get(event.episode)!.spoiled = true;
      row.defaulted = event.defaulted && row.reward !== undefined;
    } else if (event.type === "EpisodeCompleted") {
      const waiting = pending.get(event.episode)!;
      waiting.completed = true;
      if (metrics.length === 0) waiting.spoiled ||= event.spoiled;
      if (waiting.open === 0) flush(event.episode);
    }
  });
  for (const episode of pending.keys()) flush(episode);
  return state;
}
