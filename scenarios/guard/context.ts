import type { ExperimentSpec } from "../../streams/events/live.ts";
import type { Context } from "../../streams/model/context.ts";

/** Turns a request's `context` into the agent's, or throws a `GuardError` that is `invalid`. */
export type ContextReader = (
  given: Readonly<Record<string, unknown>> | undefined,
) => Context | undefined;

/** The reader for an experiment. One that declares no features has none, and its agent is told nothing. */
export function contextReaderOf(_spec: ExperimentSpec): ContextReader | undefined {
  return undefined;
}
