import type { EpisodeScored } from "../../streams/events/events.ts";
import { referenceValue, type RunHeader } from "../../streams/events/header.ts";
import { type Metric, signed } from "../../streams/model/aims.ts";
import { demand, InputError } from "../../streams/model/errors.ts";
import { floorOf, type FloorOptions } from "../../streams/model/floor.ts";

/** What a monitor is told before a run, or finds at the head of a log. */
export interface MonitorSetting {
  /** The value that `alpha` is a share of: V0, or the behaviour policy's value. */
  readonly baselineValue: number;
  /** The run's floor; where it varies, that of the header's `baselineValue`. */
  readonly floor: number;
  /** Where V0 varies: the α by which each episode's floor follows its score's `baselineValue`. */
  readonly alpha?: number;
  /** The total that the run may lose beyond the floor. */
  readonly allowance?: number;
  /** A further shortfall in one episode that rounding explains, where large rewards cancel out. */
  readonly rounding?: number;
  /** The names of the segments that scores refer to, if there are any. */
  readonly segments?: readonly string[];
  /** What V0 varies with, if anything. */
  readonly varies?: RunHeader["varies"];
  /** τ, where each step has a cost. */
  readonly costLimit?: number;
  /** Present where the scores are estimates. */
  readonly estimated?: RunHeader["estimated"];
  /** The run's named metrics, if it has any, and the index of its goal. */
  readonly named?: {
    readonly metrics: readonly (Metric & { readonly baselineValue: number })[];
    readonly goal: number;
  };
  /** The one that is judged. Scores and floors are then its own, negated where lower is better. */
  readonly metric?: Metric & { readonly index: number };
}

/** What the monitors of a run with this header are told. `instead` stands in for its floor. */
export function monitorSettingOf(
  header: Pick<
    RunHeader,
    keyof MonitorSetting & keyof RunHeader | "behaviourValue" | "aims" | "metricStandards"
  >,
  instead: FloorOptions = {},
): MonitorSetting {
  const baselineValue = referenceValue(header);
  const floor = floorOf(instead, baselineValue);
  const alpha = floor === undefined ? header.alpha : header.varies && instead.alpha;
  const { allowance, rounding, segments, varies, estimated, costLimit } = header;
  const { aims, metricStandards } = header;
  if (metricStandards && floor !== undefined) {
    throw new InputError(
      "this run has a floor for each metric; judge one by a monitor with metric and alpha",
    );
  }
  const named = metricStandards && {
    metrics: aims!.metrics.map((metric, i) => ({ ...metric, ...metricStandards[i] })),
    goal: aims!.goal,
  };
  const shared = { allowance, rounding, segments, varies, estimated, costLimit };
  return { baselineValue, floor: floor ?? header.floor, alpha, ...shared, named };
}

/** The setting under which a monitor judges a metric, by default the goal, as if it were the reward. */
export function settingOn(setting: MonitorSetting, name: string | undefined): MonitorSetting {
  const { metrics = [], goal = 0 } = setting.named ?? {};
  const names = metrics.map((metric) => metric.name);
  const index = name === undefined ? goal : names.indexOf(name);
  const choices = names.length > 0 ? `one of ${names.join(", ")}` : "left out, with no metrics";
  demand(index >= 0, "a monitor's metric", name, choices);
  const metric = metrics[index];
  if (!metric) return setting;
  const { alpha, allowance } = metric.floor ?? {};
  const baselineValue = signed(metric, metric.baselineValue);
  return {
    ...setting,
    metric: { ...metric, index },
    baselineValue,
    floor: floorOf({ alpha }, baselineValue) ?? -Infinity,
    alpha: setting.varies && alpha,
    allowance,
    rounding: undefined,
  };
}

export function scoreOn(
  scored: EpisodeScored,
  metric: Metric & { readonly index: number },
): EpisodeScored {
  const { value, drawnValue, realised, baselineValue } = scored.metrics![metric.index];
  return {
    ...scored,
    value: signed(metric, value),
    drawnValue: signed(metric, drawnValue),
    realised: signed(metric, realised),
    baselineValue: signed(metric, baselineValue),
  };
}
