import { distance } from "fastest-levenshtein";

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

/** For a function that makes an operator, and was itself given the stream. */
export function uncalled(): InputError {
  return new InputError("a wrapper must be called to make it: list wrapper(), not wrapper");
}

/** Refuses anything but an object with some of these keys, where ignoring one would change a result. */
export function demandKeys(what: string, given: unknown, known: readonly string[]): void {
  const choices = known.join(", ");
  demand(typeof given === "object" && given !== null, what, given, `an object, with ${choices}`);
  if ("subscribe" in Object(given)) throw uncalled();
  const stray = Object.keys(given!).find((key) => !known.includes(key));
  if (stray) throw new InputError(`${what} has no option "${stray}"; its options are ${choices}`);
}

/**
 * Refuses a near miss of an option that safety rests on, when that option is missing. Other keys
 * stay allowed, as callers pass objects that hold more.
 */
export function demandNoTypos(owner: string, given: object, vital: readonly string[]): void {
  for (const key of Object.keys(given)) {
    const meant = vital.find((one) =>
      key !== one && Reflect.get(given, one) === undefined && distance(key.toLowerCase(), one) <= 1
    );
    if (meant) {
      throw new InputError(`the ${owner} has no option "${key}"; did you mean "${meant}"?`);
    }
  }
}
