import { realpathSync, statSync } from "node:fs";
import { loggerActor } from "../../../actors/logger.ts";
import { listenerOf } from "../../../streams/agent/isolation.ts";
import { ALL_EVENTS, type RunEvent } from "../../../streams/events/events.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { claimed } from "../../support/files/claim.ts";
import { LogFile, readLog, unzipsCleanly } from "../../support/files/log_file.ts";
import { attempting } from "../../support/files/system.ts";
import { playOn, type RunControls } from "../../simulate/run/run.ts";
import { expectedHeader } from "./fork_header.ts";
import { demandSame, headerMismatch, reopen, type ReopenOptions } from "./reopen.ts";
import { foldLog, replaySummary } from "./replay.ts";
import { describeRuntimes, roundingBetween, runtimeOf } from "./runtimes.ts";

/** How to follow and stop a run that goes on from a log, whose episodes count as played. */
export interface CarryOnControls extends Omit<RunControls, "log"> {
  /** Called with every event in order: those from the log, then the new ones. */
  readonly onEvent?: (event: RunEvent) => void;
}

/** Options of {@linkcode resume}. */
export interface ResumeOptions extends ReopenOptions, CarryOnControls {
  /** Called with each reason why the run may not end as it would have, such as rounding. */
  readonly onNote?: (text: string) => void;
}

/**
 * Continues a run that was interrupted or killed, and gives its summary. The log's whole episodes
 * are folded into the actors with no planning, and the result equals an uninterrupted run. The log
 * is replaced only by a copy that is already on disk; a finished log is left as it is. A log that
 * another run is writing is refused.
 */
export function resume(log: string, options: ResumeOptions = {}): Promise<Summary> {
  return claimed(log, () => resumeClaimed(log, options));
}

async function resumeClaimed(log: string, options: ResumeOptions): Promise<Summary> {
  const { signal, onEvent } = options;
  const before = attempting(`read the log ${log}`, () => statSync(log));
  const { headers, summary, completed } = await foldLog(log, {}, signal);
  if (signal?.aborted && !completed) return summary;
  if (completed && await unzipsCleanly(log)) {
    return onEvent ? await replaySummary(log, { onEvent }) : summary;
  }
  const last = headers.at(-1)!;
  const prepared = await reopen(log, last, options, headers[0].baseline);
  const { header: fresh } = prepared;
  const near = roundingBetween(last, fresh);
  const expected = expectedHeader(headers, headers.length - 1, prepared);
  const refusal = "this is not the run that was logged, so it cannot go on from there";
  demandSame(log, last, headerMismatch(last, expected, near), refusal);
  const moved = near !== undefined && runtimeOf(last) !== "";
  // A header that names both runtimes is verified up to rounding on either.
  const rewritten = moved ? { ...last, versions: { ...fresh.versions, ...last.versions } } : last;
  // Through a link, it is the file linked to that is continued.
  const file = new LogFile(realpathSync(log), { draft: true, mode: before.mode });
  try {
    loggerActor(file, prepared.dispatcher);
    if (onEvent) prepared.dispatcher.fold(ALL_EVENTS, listenerOf(onEvent));
    for await (const events of readLog(log)) {
      for (const event of events) prepared.restore(event.seq === last.seq ? rewritten : event);
      if (signal?.aborted) return summary;
    }
    const unrepeated = prepared.unrepeatedEpisode();
    if (unrepeated >= (last.type === "RunForked" ? last.episode : 1)) {
      throw new InputError(
        `${log}: given episode ${unrepeated} again, an operator chose otherwise than the log ` +
          `says, so the run would not go on as it began. Keep its state in the stream, compare ` +
          `policies with samePolicy(), and use no clock or chance; or fork the log`,
      );
    }
    if (statSync(log, { throwIfNoEntry: false })?.size !== before.size) {
      throw new InputError(`${log} is still being written; stop that run before you resume it`);
    }
    file.publish();
    if (moved || prepared.rounded || near && headerMismatch(last, expected)) {
      options.onNote?.(`The run is the same up to rounding: ${describeRuntimes(last, fresh)}.`);
    }
    return completed ? summary : await playOn(prepared, file, options);
  } finally {
    file.close();
  }
}
