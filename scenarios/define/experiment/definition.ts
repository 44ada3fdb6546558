// An experiment as its file gives it, and with its defaults filled in.

import { rangeOf } from "../../../actors/experiment/metrics.ts";
import type { ExperimentSpec, LiveMetric } from "../../../streams/events/live.ts";
import type { MetricOptions } from "../../../streams/model/aims.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { quote } from "../../support/text/words.ts";
import { LIMITS } from "./limits.ts";

const DAY = 86_400_000;

/** What it leaves out depends on the store. */
export interface Definition extends Omit<ExperimentSpec, "reward" | "metrics" | "maxPending"> {
  readonly reward?: Partial<ExperimentSpec["reward"]>;
  readonly metrics?: Readonly<Record<string, Partial<LiveMetric>>>;
  readonly maxPending?: number;
}

/**
 * Fills in what a definition leaves out: as the experiment was started, if it has been. Silence
 * earns the least reward, so that an arm cannot gain by failing to report.
 */
export function specOf(
  given: Definition,
  stored?: ExperimentSpec,
): ExperimentSpec {
  const { metrics: named, reward = {}, ...rest } = given;
  const maxPending = given.maxPending ?? LIMITS.pending;
  if (!named) return { ...rest, reward: filled(reward, stored?.reward), maxPending };
  const metrics = Object.fromEntries(
    Object.entries(named).map((
      [name, one],
    ) => [name, liveMetric(name, one, stored?.metrics?.[name])]),
  );
  // A goal that is no metric is refused where the metrics are checked.
  const { range, window, clip, default: silence } = metrics[given.goal!] ??
    Object.values(metrics)[0] ?? filled({});
  return { ...rest, metrics, reward: { range, window, default: silence, clip }, maxPending };
}

function filled(
  given: Partial<LiveMetric>,
  stored?: ExperimentSpec["reward"],
): ExperimentSpec["reward"] {
  // A new arm must not move the range that bets have been placed on.
  const range = given.perArm && stored
    ? given.range ?? stored.range
    : rangeOf(given as MetricOptions);
  return {
    range,
    window: given.perArm ? 0 : given.window ?? DAY,
    default: given.default ?? stored?.default ?? range[0],
    clip: given.clip ?? stored?.clip ?? true,
  };
}

function liveMetric(name: string, given: Partial<LiveMetric>, stored?: LiveMetric): LiveMetric {
  const metric = { ...given, ...filled(given, stored) };
  const fault = faultOf(given, metric);
  if (fault) throw new InputError(`the metric ${quote(name)} ${fault}`);
  return metric;
}

function faultOf(given: Partial<LiveMetric>, metric: LiveMetric): string | false {
  const { better, floor, perArm, range: [least, most], default: silence } = metric;
  if (perArm) {
    const needless = (["window", "default", "clip"] as const).find((key) => key in given);
    return needless !== undefined && `is known for each arm, so it takes no ${needless}`;
  }
  if (better === "lower" && given.default === undefined) {
    return `needs a default, since silence may mean that nothing went wrong (default: ${least}) ` +
      `or that no answer came (default: ${most})`;
  }
  if (silence < least || silence > most) return `has the default ${silence}, outside its range`;
  const isSound = silence === 0 || better === "lower" && silence === most;
  return floor !== undefined && least >= 0 && !isSound &&
    `counts silence as ${silence}, so an outage would bank savings and its floor cannot be ` +
      `certified; give it a range from 0, and a default of 0${
        better === "lower" ? ` or ${most}` : ""
      }`;
}
