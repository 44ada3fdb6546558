import { loggerActor } from "../../../actors/logger.ts";
import { listenerOf } from "../../../streams/agent/isolation.ts";
import { ALL_EVENTS, type LogEvent, UNNUMBERED } from "../../../streams/events/events.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import { demand, InputError } from "../../../streams/model/errors.ts";
import { LogFile, readLog } from "../../support/files/log_file.ts";
import { dataDirOf } from "../../simulate/run/assemble.ts";
import type { PreparedRun } from "../../simulate/run/prepare.ts";
import { playOn } from "../../simulate/run/run.ts";
import { firstMismatch } from "./difference.ts";
import { changedRun, demandSameRounds } from "./fork_changes.ts";
import { forkHeader } from "./fork_header.ts";
import { demandSame, folderOf, type HeaderEvent, isHeader, type ReopenOptions } from "./reopen.ts";
import { foldLog } from "./replay.ts";
import type { CarryOnControls } from "./resume.ts";
import { roundingBetween } from "./runtimes.ts";
import { demandNew } from "../../support/files/system.ts";

const ELSEWHERE = "put the fork somewhere else";

/** Options of {@linkcode fork}. For a run that was put together in code, `parts` are the new ones. */
export interface ForkOptions extends ReopenOptions, CarryOnControls {
  /** The first episode to play under the new settings. Those before it are kept. */
  readonly at: number;
  /** New values by their path, as in `{ wrappers: ["step-mix"], "learner.bonus": 0.1 }`. */
  readonly set?: Readonly<Record<string, unknown>>;
  /** A new file for the fork's log, gzipped if its name ends in `.gz`. */
  readonly log: string;
}

/** The two outcomes of one history. */
export interface ForkOutcome {
  /** The summary of the log that was forked. */
  readonly parent: Summary;
  /** The fork's summary, which counts the episodes that it inherits. */
  readonly fork: Summary;
}

/**
 * Keeps a log's episodes before `at`, and plays on with changed settings into a new log. After
 * episode 1, the fork is certified only if its parent was, with the same wrappers, bounds, floor,
 * δ and finish. It cannot change the environment or the baseline. Stopped before its history is
 * copied, it leaves no log, and rejects with the signal's reason.
 */
export async function fork(parent: string, options: ForkOptions): Promise<ForkOutcome> {
  const { at, log, signal, onEvent } = options;
  demandNew(log, ELSEWHERE);
  const { headers, summary } = await foldLog(parent, {}, signal);
  signal?.throwIfAborted();
  const most = summary.episodes + 1;
  const within = Number.isInteger(at) && at >= 1 && at <= most;
  demand(within, "the episode to fork at", at, `from 1 to ${most}, one past the log's last`);
  const header = headers.findLast((header) =>
    header.type === "RunStarted" || header.episode <= at
  )!;
  const { prepared, changes } = await changedRun(parent, header, headers[0].baseline, options);
  const feedback = firstMismatch({ feedback: header.feedback }, {
    feedback: prepared.header.feedback,
  });
  const remedy = "run the scenario again with these settings";
  demandSame(parent, header, feedback, `a fork cannot change when feedback comes; ${remedy}`);
  demandSameRounds(prepared, header, summary.episodes);
  const mismatch = firstMismatch(
    worldOf(header, headers[0]),
    worldOf(prepared.header, prepared),
    roundingBetween(header, prepared.header),
  );
  demandSame(parent, header, mismatch, "a fork cannot change the environment or the baseline");
  if (prepared.header.episodes < at) {
    throw new InputError(
      `the run ends at episode ${prepared.header.episodes}, so a fork at ${at} has nothing to ` +
        `play; fork earlier, or set episodes to ${at} or more`,
    );
  }
  const moved = (event: HeaderEvent): HeaderEvent => ({
    ...event,
    dataDir: event.dataDir && dataDirOf(log, folderOf(parent, event, options)),
  });
  // Until it holds RunForked, the new log would resume as its parent; so it stays a draft.
  const file = new LogFile(log, { draft: true });
  try {
    const { dispatcher } = prepared;
    loggerActor(file, dispatcher);
    if (onEvent) dispatcher.fold(ALL_EVENTS, listenerOf(onEvent));
    // Earlier forks at that very episode are part of the history.
    const isPast = (event: LogEvent): boolean =>
      event.type === "RunCompleted" || event.type === "PolicyProposed" && event.episode === at;
    for await (const events of readLog(parent, isPast)) {
      signal?.throwIfAborted();
      for (const event of events) prepared.restore(isHeader(event) ? moved(event) : event);
    }
    const fact = { seq: UNNUMBERED, type: "RunForked", episode: at, changes } as const;
    dispatcher.publish({ ...fact, ...forkHeader(header, prepared.header, at > 1) });
    dispatcher.drain();
    demandNew(log, ELSEWHERE);
    file.publish();
    return { parent: summary, fork: await playOn(prepared, file, options) };
  } finally {
    file.close();
  }
}

/** What a history would make no sense without. */
function worldOf(
  { baselineValue, behaviourValue, optimalValue, labels, varies, aims, metricStandards }:
    PreparedRun["header"],
  { baseline }: Pick<PreparedRun, "baseline">,
): unknown {
  const metrics = metricStandards && { each: aims!.metrics, goal: aims!.goal, metricStandards };
  return { baselineValue, behaviourValue, optimalValue, labels, varies, baseline, metrics };
}
