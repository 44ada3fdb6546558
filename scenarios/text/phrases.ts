import { type Estimate, leastBy, type Share } from "../../actors/math/estimates.ts";
import { number } from "./numbers.ts";
import { printable as withoutControls } from "./printable.ts";

export function percent(share: number, digits: number = 2): string {
  return `${number(100 * share, digits)}%`;
}

export function range(low: number, high: number, digits: number = 3): string {
  const [from, to] = [number(low, digits), number(high, digits)];
  return from === to ? from : `${from} to ${to}`;
}

/** A mean, with its interval in brackets when it has one of any width. */
export function estimate({ mean, interval }: Estimate): string {
  return interval && interval[0] < interval[1]
    ? `${number(mean)} (95% interval ${range(...interval)})`
    : number(mean);
}

/** "in 3 of 20 runs", to end a clause with; nothing when there is only the one run. */
export function inRuns({ count, runs }: Pick<Share, "count" | "runs">): string {
  if (runs === 1) return "";
  return count === runs
    ? ` in all ${number(runs)} runs`
    : ` in ${count === 0 ? "none" : number(count)} of ${number(runs)} runs`;
}

export function listed(words: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(words);
}

/** Users' text with each character that XML forbids, or that would reorder its neighbours, spelt out. */
export function printable(text: string): string {
  return withoutControls(text.toWellFormed()).replace(/[\uFFFE\uFFFF]/g, "\uFFFD");
}

/** A swept value as a scenario would give it, with a long list cut to its start and its length. */
export function settingValue(value: unknown): string {
  if (Array.isArray(value)) {
    const shown = value.slice(0, value.length > 5 ? 3 : 5).map(settingValue).join(", ");
    return value.length > 5 ? `[${shown}, … ${value.length} in all]` : `[${shown}]`;
  }
  if (typeof value !== "object" || value === null) return printable(String(value));
  const entries = Object.entries(value).map(([key, item]) => `${key}: ${settingValue(item)}`);
  return printable(`{${entries.join(", ")}}`);
}

export function settingsLabel(settings: Readonly<Record<string, unknown>>): string {
  return Object.entries(settings)
    .map(([path, value]) => `${printable(path)} = ${settingValue(value)}`)
    .join("; ");
}

export function sentences(...all: readonly (string | false | null)[]): string {
  return all.filter(Boolean).join(" ");
}

/** From the least of the values to the greatest. */
export function spread(values: readonly number[], digits?: number): string {
  return range(leastBy(values, (v) => v), leastBy(values, (v) => -v), digits);
}

export function gains(gain: Estimate): string {
  if (gain.mean === 0) return "Gains nothing over staying with the baseline.";
  if (gain.mean > 0) return `Gains ${estimate(gain)} over staying with the baseline.`;
  const interval = gain.interval && [-gain.interval[1], -gain.interval[0]] as const;
  return `Loses ${estimate({ mean: -gain.mean, interval })} against staying with the baseline.`;
}
