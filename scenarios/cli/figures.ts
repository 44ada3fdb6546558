import type { Estimate, Share } from "../report/estimates.ts";

const THREE_DIGITS = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

/** A total or a count: whole when it is large, and to three digits when it is small. */
export function amount(value: number): string {
  if (value === 0) return "0";
  const size = Math.abs(value);
  return size >= 1e12 || size < 1e-6 ? value.toExponential(2) : THREE_DIGITS.format(value);
}

/** Writes values with the decimals that tell these apart: four digits, and three of their spread. */
export function valueFormat(values: readonly number[]): (value: number) => string {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const size = Math.max(-least, most) || 1;
  const spread = most - least > 1e-9 * size ? most - least : size;
  const order = (value: number): number => Math.floor(Math.log10(value));
  const digits = Math.min(Math.max(0, 3 - order(size), 2 - order(spread)), 20);
  const decimals = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return new Intl.NumberFormat("en-US", { ...decimals, signDisplay: "negative" }).format;
}

/** Half the width of a mean's interval, as `± 12`; nothing when there is no interval. */
export function margin({ mean, interval }: Estimate, format: (value: number) => string): string {
  return interval ? `±${format(interval[1] - mean)}` : "";
}

/** A share of the runs with its interval, as `3/10 [6.7%, 65%]`. */
export function share({ count, runs, interval }: Share): string {
  return `${amount(count)}/${amount(runs)} [${interval.map(percent).join(", ")}]`;
}

function percent(chance: number): string {
  const rounded = Number((100 * chance).toPrecision(2));
  // Only what is certain may read as 100%.
  return `${rounded === 100 && chance < 1 ? Math.floor(1e4 * chance) / 100 : rounded}%`;
}

/** A count with its noun, as `1 run` or `2,000 runs`. */
export function counted(count: number, noun: string): string {
  return `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
