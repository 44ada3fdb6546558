import { InputError } from "../model/errors.ts";
import { DEFAULT_WRAPPER } from "./advice.ts";

/** What a simulator always knows, and live traffic may not. */
export interface Known {
  /** V0; for a baseline learned offline, a lower bound on it. */
  readonly baselineValue: number;
  /** F, the floor to guard. */
  readonly floor: number;
  /** Δ0 = V* − V0, which Budget-Exploration assumes known. */
  readonly baselineGap: number;
  /** How many episodes the run sets out to play. */
  readonly episodes: number;
}

/** Each in words, and how to do without it. */
const REMEDIES: Readonly<Record<keyof Known, string>> = {
  baselineValue:
    `the baseline's value; give baselineValue, or use ${DEFAULT_WRAPPER}, which needs none`,
  floor:
    `the floor as a number; give floor or baselineValue, or use ${DEFAULT_WRAPPER}, which needs neither`,
  baselineGap:
    `the best policy's value, which only a simulator knows; use ${DEFAULT_WRAPPER} or lcbce`,
  episodes: "the length of the run, which live traffic has not; choose an option without it",
};

/** Whether a setting holds this value, for a component that can do without it. */
export function knows<Given extends Partial<Known>, Key extends keyof Known>(
  setting: Given,
  key: Key,
): setting is Given & Pick<Known, Key> {
  return Object.getOwnPropertyDescriptor(setting, key)?.value !== undefined;
}

/** A value of the setting. Throws an `InputError`, which refuses the component, if it is unknown. */
export function needed(setting: Partial<Known>, key: keyof Known): number {
  const value = setting[key];
  if (value === undefined) throw new InputError(`a component needs ${REMEDIES[key]}`);
  return value;
}

/**
 * Notes which component read a value that nobody knows. Types do not bind JavaScript, where
 * `value < undefined` is false, so a wrapper could pass everything and still be certified.
 */
export class UnknownReads {
  #first: string | undefined;

  watch<Given extends Partial<Known>>(user: string, setting: Given): Given {
    for (const key of Object.keys(REMEDIES) as (keyof Known)[]) {
      if (!(key in setting) || knows(setting, key)) continue;
      const get = (): undefined => void (this.#first ??= `${user} needs ${REMEDIES[key]}`);
      Object.defineProperty(setting, key, { enumerable: false, get });
    }
    return setting;
  }

  /** Throws if there has been such a read. */
  refuse(): void {
    if (this.#first) throw new InputError(this.#first);
  }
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
