import type { ExperimentState } from "../../../actors/experiment/state.ts";
import type { RowSink } from "../explain/csv_file.ts";
import type { GuardStarted } from "../../../streams/events/live.ts";
import type { Context } from "../../../streams/model/context.ts";
import type { Encoding } from "../../define/data/encoding.ts";
import { statementOf } from "../../define/data/sheet/stated_terms.ts";
import { encodingIn } from "../../define/experiment/encoding.ts";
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
  return /^\p{L}/u.test(name) && ![...COLUMNS, "segment"].includes(name) ? name : `metrics.${name}`;
}

function statementsOf({ spec, aims }: GuardStarted): string[] {
  const { reward: { range }, constraint: { alpha } } = spec;
  if (!aims?.named) {
    return [statementOf({ column: "reward", isGoal: true, better: "higher", range, alpha })];
  }
  return aims.metrics.map(({ name, better, range, margin }, index) =>
    statementOf({
      column: columnOf(name),
      isGoal: index === aims.goal,
      better,
      range,
      alpha: margin,
    })
  );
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
 * Each feature has one too, as `context.NAME`. The last columns' names state each outcome's terms.
 */
export async function decisionRows(log: string, sink: RowSink): Promise<ExperimentState> {
  const pending = new Map<number, Waiting>();
  let encoding: Encoding | undefined, context: Context | undefined;
  let [metrics, blank, drawn] = [[] as string[], {}, false];

  function flush(episode: number): void {
    const { row, completed, spoiled } = pending.get(episode)!;
    if (completed && !spoiled) sink.add(row);
    pending.delete(episode);
  }

  const state = await foldLiveLog(log, (event, state) => {
    const { arms, categories, formatVersion, header, learner, trial } = state;
    if (event.type === "GuardStarted") {
      encoding = encodingIn(event.spec);
      const features = Object.keys(event.spec.features ?? {}).map((name) => `context.${name}`);
      metrics = event.aims?.named ? event.aims.metrics.map(({ name }) => columnOf(name)) : [];
      const columns = [
        ...COLUMNS,
        ...event.spec.segments ? ["segment"] : [],
        ...metrics,
        ...features,
      ];
      const statements = statementsOf(event);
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
