import { Observable } from "rxjs";
import { loggerActor } from "../../../actors/logger.ts";
import { copyForUser } from "../../../streams/agent/isolation.ts";
import { ALL_EVENTS, type RunEvent } from "../../../streams/events/events.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import type { GzipThread } from "../../support/files/gzip_thread.ts";
import { LogFile } from "../../support/files/log_file.ts";
import { pacing } from "./pacing.ts";
import { prepare, type PreparedRun, type RunOptions } from "./prepare.ts";

/** What to do around a run. */
export interface RunControls {
  /** A new file to log to, gzipped if its name ends in `.gz`. With none, no permission is needed. */
  readonly log?: string;
  /** Stops the run after the episode under way. Its summary and log are then `incomplete`. */
  readonly signal?: AbortSignal;
  /** Called some times a second with the number of episodes played. */
  readonly onProgress?: (episodes: number) => void;
}

/**
 * Plays one run, and gives its summary.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { cliff, lcbce, returnsBound, run, ucbvi } from "@belay/belay";
 *
 * const summary = await run({
 *   environment: cliff(),
 *   constraint: { alpha: 0.2 },
 *   learner: ucbvi(),
 *   wrappers: [lcbce({ bound: returnsBound() })],
 *   episodes: 500,
 * });
 * assert.equal(summary.guarantee, "certified");
 * assert.equal(summary.violations.cumulative, 0);
 * ```
 */
export async function run(options: RunOptions, controls: RunControls = {}): Promise<Summary> {
  return await playRun(prepare(options), controls);
}

/** Plays a prepared run from its start, and leaves a readable log however it ends. */
export async function playRun(
  prepared: PreparedRun,
  controls: RunControls,
  thread?: GzipThread,
): Promise<Summary> {
  const log = controls.log === undefined ? undefined : new LogFile(controls.log, { thread });
  if (log) loggerActor(log, prepared.dispatcher);
  try {
    return await playOn(prepared, log, controls);
  } finally {
    log?.close();
  }
}

/** Plays on from whatever has been restored, into the log that already holds it. */
export function playOn(
  prepared: PreparedRun,
  log: LogFile | undefined,
  { signal, onProgress }: RunControls,
): Promise<Summary> {
  const between = pacing((episodes) => {
    log?.flush();
    onProgress?.(episodes);
  });
  return prepared.play({ signal, between }).finally(prepared.dismiss);
}

/**
 * A run's events as they happen. Each subscription plays the run afresh; ending it stops the run.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { firstValueFrom } from "rxjs";
 * import { cliff, live, perEpisode, ucbvi, watch } from "@belay/belay";
 *
 * const options = { environment: cliff(), constraint: { alpha: 0.2 }, learner: ucbvi(), episodes: 99 };
 * const first = await firstValueFrom(live(options).pipe(watch(perEpisode())));
 * assert.equal(first.episode, 1);
 * ```
 */
export function live(options: RunOptions): Observable<RunEvent> {
  return new Observable<RunEvent>((subscriber) => {
    const stop = new AbortController();
    subscriber.add(() => stop.abort());
    const prepared = prepare(options);
    prepared.dispatcher.react(ALL_EVENTS, (event) => subscriber.next(copyForUser(event)));
    // It starts after this call has returned, so that all who share the stream get RunStarted.
    Promise.resolve().then(() => playRun(prepared, { signal: stop.signal })).then(
      () => subscriber.complete(),
      (error) => subscriber.error(error),
    );
  });
}
