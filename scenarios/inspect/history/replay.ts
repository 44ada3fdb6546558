import { concatAll, defer, type Observable } from "rxjs";
import type { RunEvent, RunForked, RunStarted } from "../../../streams/events/events.ts";
import { Summariser } from "../../../streams/events/summariser.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import { readLog } from "../../support/files/log_file.ts";
import { type Judgement, rejudged } from "./rejudge.ts";
import { type HeaderEvent, isHeader } from "./reopen.ts";

/**
 * A log's events, as the live run emitted them. It needs nothing but the log, and runs nothing
 * that the log names. Each subscription reads the file afresh, in flat memory. A log that was cut
 * off gives its whole episodes, and completes with no `RunCompleted`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { firstValueFrom } from "rxjs";
 * import { cliff, perEpisode, replay, run, ucbvi, watch } from "@belay/belay";
 *
 * const log = `${await Deno.makeTempDir()}/run.jsonl.gz`;
 * const parts = { environment: cliff(), constraint: { alpha: 0.2 }, learner: ucbvi(), episodes: 50 };
 * await run(parts, { log });
 * const first = await firstValueFrom(replay(log).pipe(watch(perEpisode({ alpha: 0.5 }))));
 * assert.equal(first.episode, 1);
 * ```
 */
export function replay(log: string): Observable<RunEvent> {
  return defer(() => readLog(log)).pipe(concatAll());
}

/** Options of {@linkcode replaySummary}. */
export interface ReplayOptions extends Judgement {
  /**
   * Called with every event in order. Under other monitors or another floor, the headers and
   * violations are the new ones, and there is no `RunCompleted`.
   */
  readonly onEvent?: (event: RunEvent) => void;
}

/**
 * Folds a log into the live run's summary, or judges the same run by other monitors or another
 * floor. No learner runs. The status of a log that was cut off is `incomplete`.
 */
export async function replaySummary(log: string, options: ReplayOptions = {}): Promise<Summary> {
  return (await foldLog(log, options)).summary;
}

/** What a log comes to. */
export interface Folded {
  readonly summary: Summary;
  /** The start, and each fork. */
  readonly headers: readonly [RunStarted, ...RunForked[]];
  /** Whether it has its last event, which a cut can take without taking an episode. */
  readonly completed: boolean;
}

/** Reads a whole log, and so finds any damage in it. `signal` stops it early. */
export async function foldLog(
  log: string,
  options: ReplayOptions = {},
  signal?: AbortSignal,
): Promise<Folded> {
  const headers: HeaderEvent[] = [];
  const summariser = new Summariser();
  let [halted, completed] = [false, false];

  function note(event: RunEvent): void {
    if (event.type === "ConstraintViolated") halted ||= event.halt;
    else if (event.type === "RunForked") halted = false;
    else if (event.type === "RunCompleted") completed = true;
  }

  for await (const events of rejudged(log, options, note)) {
    for (const event of events) {
      if (isHeader(event)) headers.push(event);
      summariser.evolve(event);
      options.onEvent?.(event);
    }
    if (signal?.aborted) break;
  }
  summariser.halted = halted;
  return { summary: summariser.summary, headers: headers as [RunStarted], completed };
}
