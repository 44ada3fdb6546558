// From what a user knows, in flags and a file, to the experiment that is rehearsed.

import { dirname, resolve } from "node:path";
import { InputError } from "../../../streams/model/errors.ts";
import { WRAPPERS } from "../../define/catalogue/agents.ts";
import { type Definition, specOf } from "../../define/experiment/definition.ts";
import { loadGuardFile } from "../../define/experiment/file.ts";
import { LIMITS } from "../../define/experiment/limits.ts";
import type { Overrides } from "../../define/spec/overrides.ts";
import { pathsOf } from "../../define/spec/paths.ts";
import { planOf } from "../../serve/driver/plan.ts";
import type { Rewards } from "../../simulate/rehearsal.ts";
import type { Context } from "../../support/files/context.ts";
import { number, percent, round } from "../../support/text/numbers.ts";
import { nearest, quote, someQuoted } from "../../support/text/words.ts";
import { factorFor, HEADROOM, isPossible, meansOf, withLimits } from "./metrics.ts";
import type { Means, Planned, Question } from "./planned.ts";
import { readPastTest } from "./past_results.ts";
import { momentsOf, ordersOf, roundUp } from "./rewards.ts";

export const DAY_MS = 86_400_000;

/** The most arms in a plan: a decision among more takes too long to rehearse millions. */
export const MAX_ARMS = 50;

/** What the user gives. Each key is a flag of `belay plan`. */
export interface Given {
  /** A guard's file, or a past test's. */
  readonly file?: string;
  readonly set?: Overrides;
  readonly perDay: number;
  readonly rate?: number;
  /** With named metrics, the means of all but the goal. */
  readonly metric?: Means;
  readonly lift?: number;
  readonly orderMean?: number;
  readonly orderDeviation?: number;
  readonly arms?: readonly string[];
  readonly baseline?: string;
  readonly experiment?: string;
  /** In milliseconds. */
  readonly window?: number;
  readonly alpha?: number;
  readonly delta?: number;
  readonly baselineAtMost?: number;
  readonly days: number;
}

export async function questionOf(given: Given, context: Context): Promise<Question> {
  const { file, perDay, days } = given;
  const isGuard = file !== undefined && /\.(ya?ml|json)$/i.test(file);
  const [name, own, retain] = isGuard
    ? experimentIn(file, given)
    : [given.experiment ?? "experiment"];
  const isPast = file !== undefined && !isGuard;
  if (isPast) {
    refuseFlags(given, ["rate", "orderMean", "orderDeviation"], `${file} gives the rates`);
  } else if (Object.keys(given.set ?? {}).length > 0) {
    throw new InputError("--set says how to read a past test's file, and none is given; drop it");
  }
  const past = isPast ? await readPastTest(file, given, context) : undefined;
  const { rewards, most } = past ?? rewardsOf(given, own);
  const lift = given.lift ?? past?.lift();
  if (lift === undefined) {
    throw new InputError("give --lift, the least improvement worth finding, as in --lift 10%");
  }
  const { mean } = momentsOf(rewards);
  const names = given.arms ?? past?.arms ?? ["control", "variant-1"];
  const start = own ?? definitionOf(name, {
    arms: names,
    baseline: given.arms
      ? given.baseline ?? names[0]
      : past?.baseline ?? given.baseline ?? names[0],
    reward: { range: [0, most], default: 0 },
    constraint: { alpha: 0.1 },
  });
  if (!isPossible(start, mean, lift)) {
    const end = factorFor(start, lift) < 1
      ? "less than 0"
      : `more than the greatest reward, ${number(most)}`;
    throw new InputError(
      `a lift of ${percent(lift)} takes the mean from ${
        number(mean)
      } to ${end}; give a smaller --lift`,
    );
  }
  const count = start.arms!.length;
  if (count < 2 || count > MAX_ARMS) {
    throw new InputError(
      `a plan takes 2 to ${MAX_ARMS} arms, the baseline among them, and there are ${number(count)}`,
    );
  }
  if (start.metrics) {
    refuseFlags(given, ["window", "alpha", "baselineAtMost"], `each metric in ${file} has its own`);
  } else refuseFlags(given, ["metric"], "only a guard's file with metrics has several means");
  const means = start.metrics && meansOf(start, given.metric ?? new Map(), mean);
  const experiment = withFlags(
    means ? { ...start, metrics: withLimits(start, means) } : start,
    given,
    mean,
    past?.highMean,
  );
  if (experiment.reward.window >= days * DAY_MS) {
    throw new InputError(`no reward settles within ${days} days; shorten --window, or add --days`);
  }
  // The guard refuses, and leaves uncertified, more than a rehearsal can see.
  const { header: { reasons } } = await planOf(name, experiment as Definition, context.files);
  return { name, experiment, rewards, means, lift, perDay, days, reasons, retain };
}

function refuseFlags(given: Given, keys: readonly (keyof Given)[], why: string): void {
  const key = keys.find((key) => given[key] !== undefined);
  if (key === undefined) return;
  throw new InputError(`${why}; drop --${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`);
}

function planned(own: Definition): Planned {
  const { metrics, reward } = specOf(own);
  if (metrics) return { ...own, metrics, reward };
  const { metrics: _none, ...single } = own;
  return { ...single, reward: { range: [0, 1], window: DAY_MS, ...own.reward } };
}

function definitionOf(name: string, experiment: object): Planned {
  try {
    return planned(loadGuardFile({ experiments: { [name]: experiment } }).experiments.get(name)!);
  } catch (error) {
    if (error instanceof InputError) error.message = error.message.replace(/^createGuard: /, "");
    throw error;
  }
}

function experimentIn(file: string, given: Given): [name: string, Planned, retain?: number] {
  refuseFlags(given, ["arms", "baseline"], `${file} names the arms`);
  const { experiments, retain, given: written } = loadGuardFile(file);
  const names = [...experiments.keys()];
  if (given.experiment === undefined && names.length > 1) {
    throw new InputError(`${file} holds ${someQuoted(names)}; choose one with --experiment`);
  }
  const name = given.experiment ?? names[0];
  const own = experiments.get(name);
  if (!own) throw new InputError(`${file} has no ${quote(name)}; ${nearest(name, names)}`);
  const [obstacle] = Object.entries({
    "a metric with perArm": Object.values(own.metrics ?? {}).some(({ perArm }) => perArm),
    "features": own.features,
    "learner: caller": own.learner.kind === "caller",
    "a module": pathsOf([own.learner, own.wrappers]).length > 0,
    "a floor that is a number": [own.constraint, ...own.wrappers].some(({ floor }) =>
      floor !== undefined
    ),
    "rewards that do not start from 0": [
      planned(own).reward,
      ...Object.values(planned(own).metrics ?? {}),
    ].some(({ range }) => range[0] !== 0),
  }).find(([, has]) => has) ?? [];
  if (obstacle === undefined) {
    const history = own.history &&
      { ...own.history, file: resolve(dirname(file), own.history.file) };
    return [
      name,
      planned({ ...own, ...history && { history } }),
      written.get(name)!.retain ?? retain,
    ];
  }
  throw new InputError(
    `${file}: ${quote(name)} has ${obstacle}, which a plan cannot rehearse; use belay scenario`,
  );
}

/** What a visitor brings on the baseline, from the rates in the flags. */
function rewardsOf(given: Given, own?: Planned): { rewards: Rewards; most: number } {
  const { rate, orderMean, orderDeviation } = given;
  const most = own?.reward.range[1];
  if (rate === undefined) {
    throw new InputError("give --rate, the share of visitors who convert today, as in --rate 3%");
  }
  if (orderMean !== undefined && orderDeviation !== undefined) {
    return ordersOf(rate, orderMean, orderDeviation, most);
  }
  if ((orderMean ?? orderDeviation) === undefined && (most ?? 1) === 1) {
    return { rewards: [[1, rate]], most: 1 };
  }
  throw new InputError(
    "a reward that is an amount needs both --order-mean and --order-deviation (0 for one price)",
  );
}

/** The experiment with the flags' values, and with the limits that follow from the traffic. */
function withFlags(start: Planned, given: Given, mean: number, highMean: number = mean): Planned {
  const { reward, constraint, baselineValue = mean } = start;
  if (Math.abs(baselineValue - mean) > 0.01 * mean) {
    throw new InputError(
      `baselineValue is ${baselineValue}, and the flags give the baseline a mean of ` +
        `${number(mean)}; the floor rests on that value, so correct one`,
    );
  }
  if ((given.baselineAtMost ?? 0) > reward.range[1]) {
    throw new InputError(
      `--baseline-at-most is ${given.baselineAtMost}, and no reward is over ` +
        `${number(reward.range[1])}; give a mean reward, or a rate with its % sign`,
    );
  }
  const { window = reward.window, alpha = constraint.alpha, delta = constraint.delta } = given;
  const wrappers = start.wrappers.map((wrapper) => {
    if (start.metrics || !WRAPPERS[wrapper.kind]?.shape.baselineAtMost) return wrapper;
    const baselineAtMost = given.baselineAtMost ?? wrapper.baselineAtMost as number | undefined ??
      Math.min(roundUp(HEADROOM * highMean), reward.range[1]);
    if (baselineAtMost >= round(mean, 12)) return { ...wrapper, baselineAtMost };
    throw new InputError(
      `baselineAtMost is ${baselineAtMost}, under the baseline's mean of ${number(mean)}, so the ` +
        `floor would not be guaranteed; give a greater --baseline-at-most`,
    );
  });
  // Room for a day twice as busy as the usual one.
  const windows = Object.values(start.metrics ?? {}).map(({ window }) => window);
  const pending = 2 * given.perDay * Math.max(window, ...windows) / DAY_MS;
  if (start.maxPending !== undefined && start.maxPending < pending / 2) {
    throw new InputError(
      `maxPending is ${number(start.maxPending)}, and this traffic keeps ` +
        `${number(pending / 2)} decisions pending; raise it, or shorten --window`,
    );
  }
  return {
    ...pending > LIMITS.pending && { maxPending: roundUp(pending) },
    ...start,
    reward: { ...reward, window },
    constraint: { ...constraint, alpha, delta },
    wrappers,
  };
}

/** A window as a guard's file has it, in the largest unit that fits whole. */
export function windowText(milliseconds: number): string {
  const units = Object.entries({ d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000 });
  const [unit, size] = units.find(([, size]) => milliseconds % size === 0) ?? ["ms", 1];
  return `${milliseconds / size}${unit}`;
}
