// Declares `belay plan`, whose flags take numbers as people type them.

import { type Command, InvalidArgumentError } from "commander";
import { collect, JSON_OUTPUT } from "./flags.ts";

const NUMBER =
  /^\+?(?:\d+|[1-9]\d{0,2}(?:[,_' \u00a0\u202f]\d{3})+|(?=\.))(?:\.\d+)?(?:e[-+]?\d+)?$/i;

/** NaN unless it is a number from 0 up, whose commas can only be between thousands. */
function numberIn(text: string): number {
  return NUMBER.test(text.trim()) ? Number(text.replace(/[,_'\s]/g, "")) : NaN;
}

function demand(valid: boolean, must: string): void {
  if (!valid) throw new InvalidArgumentError(`It must be ${must}.`);
}

/** A share, as 3% or 0.03, that `isValid` accepts. */
export function share(must: string, isValid: (share: number) => boolean): (text: string) => number {
  return (text) => {
    const isPercent = text.trim().endsWith("%");
    const value = numberIn(text.replace(/%\s*$/, ""));
    if (!isPercent && value >= 1) {
      throw new InvalidArgumentError(
        `It could be a percentage or a share; for ${value} percent, write ${value}% or ` +
          `${percentAsShare(value)}.`,
      );
    }
    const result = isPercent ? percentAsShare(value) : value;
    demand(isValid(result), `${must}, written like 2.5% or 0.025`);
    return result;
  };
}

function percentAsShare(value: number): number {
  return Number((value / 100).toPrecision(15));
}

/** An amount, as 20000, 20,000, 20k, 1.5M or $80, from `least` to a million million. */
export function amount(least: number): (text: string) => number {
  return (text) => {
    const [, digits, suffix] = /^(.*?)([km]?)$/is.exec(text.replace(/\p{Sc}/u, "").trim())!;
    if (/^[1-9]\d{0,2}\.\d{3}$/.test(digits) && !suffix) {
      throw new InvalidArgumentError(
        `Its point could mark thousands or decimals; write ${
          digits.replace(".", "")
        } or ${digits}0.`,
      );
    }
    const value = numberIn(digits) * ({ k: 1e3, m: 1e6 }[suffix.toLowerCase()] ?? 1);
    const must = `a number ${
      least > 0 ? "above 0" : "from 0 up"
    }, written like 20000, 20,000 or 20k`;
    demand(value >= least, must);
    demand(value <= 1e12, "at most 1e12");
    return Number(value.toPrecision(15));
  };
}

function whole(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = numberIn(text);
    const valid = Number.isInteger(value) && value >= least && value <= most;
    demand(valid, `a whole number from ${least} to ${most}`);
    return value;
  };
}

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const TIME = /^(.*?)(s|m|h|d|w|(?:sec|second|min|minute|hr|hour|day|week)s?)$/;

/** A length of time, as 3d or 3 days, in milliseconds. */
export function time(text: string): number {
  const [, count = "", unit = "s"] = TIME.exec(text.trim().toLowerCase()) ?? [];
  const span = Math.round(1000 * numberIn(count) * SECONDS[unit[0] as keyof typeof SECONDS]);
  demand(span >= 1 && span <= 3650e3 * SECONDS.d, "a time with its unit, such as 30m, 24h or 3d");
  return span;
}

/** How many arms there are, or their names. */
export function arms(text: string): string[] {
  if (text.includes(",")) return text.split(",").map((name) => name.trim());
  const count = numberIn(text);
  demand(
    Number.isInteger(count) && count >= 2 && count <= 10_000,
    "the number of arms with the baseline, from 2, or names such as control,video",
  );
  return Array.from({ length: count }, (_, arm) => arm === 0 ? "control" : `variant-${arm}`);
}

export function addPlanCommand(belay: Command): void {
  const positive = amount(1e-9);
  const chance = share("above 0 and at most 100%", (value) => value >= 1e-9 && value <= 1);
  const lift = share("above 0", (value) => value >= 1e-6 && value < Infinity);
  const alpha = share("from 0 to 100%", (value) => value <= 1);
  const delta = share("above 0 and under 100%", (value) => value > 0 && value < 1);
  const mean = (text: string): number => text.includes("%") ? chance(text) : positive(text);
  const means = (text: string, earlier = new Map<string, number>()): Map<string, number> => {
    const [, name, value] = /^(.+)=(.+)$/.exec(text) ?? [];
    demand(name !== undefined, "a metric's name and its mean, as in refunds=0.5%");
    return earlier.set(name.trim(), mean(value));
  };
  belay.command("plan")
    .description(
      "say how many days a test will take, what it may gain and lose, and its sample size",
    )
    .argument("[file]", "a past test's data, or a guard's file (.yaml)")
    .requiredOption("--per-day <n>", "visitors a day, over all arms", positive)
    .option("--rate <share>", "the share of visitors who convert on the baseline, as in 3%", chance)
    .option("--metric <name=mean>", "the baseline's mean of each metric but the goal", means)
    .option("--lift <share>", "the relative improvement to find: 10% takes 3% to 3.3%", lift)
    .option("--arms <n|names>", "how many, with the baseline, or their names (default: 2)", arms)
    .option("--window <time>", "how long to wait for a visitor's reward (default: 24h)", time)
    .option("--alpha <share>", "the share of the total that you can lose (default: 10%)", alpha)
    .option("--delta <share>", "the chance of error that you accept (default: 5%)", delta)
    .option("--order-mean <amount>", "for revenue: the mean size of an order", positive)
    .option("--order-deviation <amount>", "the standard deviation of those sizes", amount(0))
    .option("--baseline <arm>", "the arm in use today (default: control, or the first)")
    .option("--baseline-at-most <mean>", "the baseline's mean reward at its best hour", mean)
    .option("--experiment <name>", "its name in the guard's file")
    .option("--set <path=value>", "how to read a past test, as in columns.arm=variant", collect)
    .option("--out <file>", "write a guard's file, which must be new")
    .option("--days <n>", "the longest wait to rehearse", whole(1, 36_500), 365)
    .option("--runs <n>", "the most runs of each world", whole(1, 1000), 40)
    .option("--seed <s>", "the first seed", whole(0, 2 ** 31), 1)
    .option("--jobs <n>", "runs at a time (default: one for each core)", whole(1, 1024))
    .option(...JSON_OUTPUT)
    .action(async (file, flags) => (await import("./plan.ts")).plan(file, flags));
}
