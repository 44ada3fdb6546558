/** Bad input: its message names the cause and the remedy, and is shown without a stack trace. */
export class InputError extends Error {
  /** Always "InputError", which is how the error is recognised after crossing a worker. */
  override name = "InputError";

  /** By name, since a user's module may import another copy of Belay than the one that runs it. */
  static override [Symbol.hasInstance](error: unknown): boolean {
    if (this !== InputError) return super[Symbol.hasInstance](error);
    return error instanceof Error && error.name === "InputError";
  }
}

/** Refuses `value` unless `valid`, saying what `what` must be. */
export function demand(valid: boolean, what: string, value: unknown, must: string): void {
  if (!valid) throw new InputError(`${what} is ${String(value)}; it must be ${must}`);
}

/** Refuses anything but a whole number of at least `least`. */
export function demandInteger(what: string, value: number, least: number): void {
  const valid = Number.isSafeInteger(value) && value >= least;
  demand(valid, what, value, `a whole number, ${least} or more`);
}
