import { InputError } from "../model/errors.ts";

/** What a simulator can tell a component and live traffic may not, and how to do without. */
const UNKNOWABLE = {
  baselineValue: "the baseline's value; give baselineValue, or use ramp, which needs none",
  floor: "the floor as a number; give floor or baselineValue, or use ramp, which needs neither",
  baselineGap: "the best policy's value, which only a simulator knows; use ramp or lcbce",
  episodes: "the length of the run, which live traffic has not; choose an option without it",
} as const;

type Unknowable = keyof typeof UNKNOWABLE;

/** A setting in which some of those may be missing. */
export type Partly<Whole> =
  & Omit<Whole, Unknowable>
  & { readonly [Key in Extract<keyof Whole, Unknowable>]: number | undefined };

/** Makes a setting that refuses its `user` if, and only if, it reads what is not known. */
export function refusingUnknown<Whole>(user: string, setting: Partly<Whole>): Whole {
  for (const [key, what] of Object.entries(UNKNOWABLE)) {
    if (!(key in setting) || Reflect.get(setting, key) !== undefined) continue;
    Object.defineProperty(setting, key, {
      enumerable: false,
      get(): never {
        throw new InputError(`${user} needs ${what}`);
      },
    });
  }
  return setting as Whole;
}

/** Whether a setting holds this, for a component that can do without. */
export function knows(setting: object, key: Unknowable): boolean {
  return Object.prototype.propertyIsEnumerable.call(setting, key);
}

/** Refuses now, and not at the first decision, a component that will need this. */
export function demandKnown(setting: object, key: Unknowable): void {
  Reflect.get(setting, key);
}

/** A setting with changes, and with these or all of its other keys. Unlike a spread, it reads none. */
export function settingFrom<Whole extends object>(
  setting: Whole,
  changes: Partial<Whole>,
  kept: readonly (keyof Whole)[] = Object.getOwnPropertyNames(setting) as (keyof Whole)[],
): Whole {
  const copy = {} as Whole;
  for (const key of kept) {
    const property = Object.getOwnPropertyDescriptor(setting, key);
    if (property) Object.defineProperty(copy, key, property);
  }
  return Object.defineProperties(copy, Object.getOwnPropertyDescriptors(changes));
}
