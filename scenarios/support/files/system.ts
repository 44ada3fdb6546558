import { existsSync } from "node:fs";
import { InputError } from "../../../streams/model/errors.ts";

/** Turns the system's refusal to read or write a user's path into bad input; other errors stay. */
export function asInputError(error: unknown, attempt: string): unknown {
  const { code, message } = error as { code?: unknown; message: string };
  if (typeof code !== "string") return error;
  const cause = code === "ENOENT"
    ? "there is no such file or folder"
    : message.split(/[:,] /, 2).join(": ");
  return new InputError(`cannot ${attempt}: ${cause}`);
}

/** Output never goes over an earlier file. */
export function demandNew(path: string, remedy: string = "name a new file"): void {
  if (existsSync(path)) throw new InputError(`${path} exists already; ${remedy}`);
}

/** Does work on a user's path. `attempt` finishes "cannot…", should the system refuse. */
export function attempting<Result>(attempt: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw asInputError(error, attempt);
  }
}
