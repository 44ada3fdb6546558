import type { IncomingMessage } from "node:http";
import type { ServedGuard } from "../guard.ts";
import type { Answer } from "./body.ts";
import type { Metrics } from "./metrics.ts";
import type { Operation } from "./openapi.ts";
import type { Refusal } from "./refusal.ts";

export interface Call {
  readonly guard: ServedGuard;
  readonly request: IncomingMessage;
  readonly metrics: Metrics;
  /** The experiment in the path. */
  readonly name: string;
  /** As it came: the guard checks every value, so it may pass for any request. */
  readonly body: never;
}

export interface Route extends Operation {
  answer(call: Call): Answer | Promise<Answer>;
  /** Words its errors, if not as the other routes do. */
  refuse?(name: string, refusal: Refusal): Answer;
}
