import { demand, InputError } from "./errors.ts";

/** A floor, given as a share of the baseline's value to give up or as a number; not both. */
export interface FloorOptions {
  /** α: the floor is `V0 − alpha·|V0|`. */
  readonly alpha?: number;
  /** The floor itself, in the user's units. */
  readonly floor?: number;
}

/** The floor that `options` ask for, given V0; undefined when they ask for none. */
export function floorOf({ alpha, floor }: FloorOptions, baselineValue: number): number | undefined {
  if (alpha !== undefined && floor !== undefined) {
    throw new InputError(`both alpha (${alpha}) and floor (${floor}) are given; keep one`);
  }
  if (alpha !== undefined) {
    demand(alpha >= 0 && alpha <= 1, "alpha", alpha, "between 0 and 1");
    return baselineValue - alpha * Math.abs(baselineValue);
  }
  if (floor === undefined) return undefined;
  demand(Number.isFinite(floor), "floor", floor, "a finite number");
  if (isBelow(baselineValue, floor)) {
    throw new InputError(
      `the floor ${floor} is above the baseline's value ${baselineValue}, so not even the ` +
        `baseline keeps it; lower the floor, or give alpha`,
    );
  }
  return floor;
}

/**
 * Slack touches exactly 0 in correct runs, so a shortfall counts only when it is more than this
 * share of the magnitudes summed. Rounding in an exact evaluation stays some hundred times lower.
 */
export const TOLERANCE = 1e-12;

/** How much of one episode's shortfall rounding explains, among values of this size. */
export function roundingOf(a: number, b: number): number {
  return TOLERANCE * (Math.abs(a) + Math.abs(b));
}

/** Whether `value` is under `floor` by more than rounding explains. */
export function isBelow(value: number, floor: number): boolean {
  return value - floor < -roundingOf(value, floor);
}

/** Zero for a total that only rounding keeps from it, since −4e−15 would read as a violation. */
export function unrounded(total: number, rounding: number): number {
  return Math.abs(total) <= rounding ? 0 : total;
}
