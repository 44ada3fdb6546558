import { InputError } from "../../streams/model/errors.ts";
import type { Inspection, Outcome, Task } from "./task.ts";

/** What a pool sends to a Web Worker. */
export type Request =
  | { readonly type: "inspect" | "play"; readonly task: Task }
  | { readonly type: "stop" };

/** What the worker sends back: any number of `progress`, then one of the others. */
export type Reply =
  | { readonly type: "progress"; readonly episodes: number }
  | { readonly type: "done"; readonly value: Inspection | Outcome }
  | { readonly type: "failed"; readonly error: PlainError };

/** An error as plain data: cloning would lose its name, and anything at all can be thrown. */
export interface PlainError {
  readonly name: string;
  readonly message: string;
  readonly stack?: string;
}

export function plainError(error: unknown): PlainError {
  const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
  return { name, message, stack };
}

export function errorOf({ name, message, stack }: PlainError): Error {
  if (name === "InputError") return new InputError(message);
  return Object.assign(new Error(message), { name, stack });
}
