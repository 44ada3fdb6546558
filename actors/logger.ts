import { ALL_EVENTS, type RunEvent } from "../streams/events/events.ts";
import type { Bytes } from "../streams/log/bytes.ts";
import { writersTo } from "../streams/log/encoder.ts";
import type { Dispatcher } from "../streams/runtime/dispatcher.ts";

/** Where a log's lines go. */
export interface LogSink {
  /** What has not been stored yet. */
  readonly buffer: Bytes;
  /** Called after each episode, so that it may empty the buffer. */
  spill(): void;
}

/** Writes every event to the sink: those restored from an earlier log too, so the log is whole. */
export function loggerActor(sink: LogSink, dispatcher: Dispatcher): void {
  const writers = writersTo(sink.buffer);
  for (const type of ALL_EVENTS) {
    dispatcher.fold([type], writers[type] as (event: RunEvent) => void);
  }
  dispatcher.fold(["EpisodeEnded"], () => sink.spill());
}
