import { ALL_EVENTS } from "../streams/events/events.ts";
import { Encoder } from "../streams/log/encoder.ts";
import type { Dispatcher } from "../streams/runtime/dispatcher.ts";

/** Where a log's lines go. */
export interface LogSink {
  /** Takes one event's line, with its line end. */
  write(line: string): void;
}

/** Writes every event to the sink: those restored from an earlier log too, so the log is whole. */
export function loggerActor(sink: LogSink, dispatcher: Dispatcher): void {
  const encoder = new Encoder();
  dispatcher.fold(ALL_EVENTS, (event) => sink.write(encoder.encode(event)));
}
