import type { EpisodeScored } from "../../streams/events/events.ts";
import type { Constraint } from "../../streams/events/header.ts";
import { demand, demandInteger } from "../../streams/model/errors.ts";
import { roundingOf } from "../../streams/model/floor.ts";
import { Sum } from "../../streams/model/sum.ts";
import type { Monitor, MonitorLogic, MonitorSetting } from "./monitor.ts";
import { monitorOf, type MonitorOptions } from "./options.ts";

interface Slack {
  /** How far the episodes judged stand above the floor, together. */
  readonly sum: Sum;
  episodes: number;
  /** With a window, the slack of each episode in it, as a ring. */
  readonly recent: number[];
}

function total(
  measure: (scored: EpisodeScored) => number,
  impliedBy?: Constraint,
  size: number = Infinity,
): (setting: MonitorSetting) => MonitorLogic<Slack> {
  return ({ floor, baselineValue }) => {
    const rounding = roundingOf(floor, baselineValue);
    return {
      floor,
      impliedBy,
      initial: () => ({ sum: new Sum(), episodes: 0, recent: [] }),
      evolve(slack: Slack, scored: EpisodeScored): Slack {
        const margin = measure(scored) - floor;
        slack.sum.add(margin);
        if (size < Infinity) {
          slack.sum.add(-(slack.recent[slack.episodes % size] ?? 0));
          slack.recent[slack.episodes % size] = margin;
        }
        slack.episodes++;
        return slack;
      },
      holds: ({ sum, episodes }) => sum.value >= -rounding * Math.min(episodes, size),
      value: ({ sum, episodes }) => floor + sum.value / Math.min(episodes, size),
    };
  };
}

/** Watches that total exact value never falls under the floor's total (Yang et al., Eq. 3). */
export function cumulative(options: MonitorOptions = {}): Monitor {
  return monitorOf("cumulative", options, total(({ value }) => value, "cumulative"));
}

/** Watches that the total of the sampled returns never falls under the floor's total. */
export function realisedCumulative(options: MonitorOptions = {}): Monitor {
  return monitorOf("realised-cumulative", options, total(({ realised }) => realised));
}

/** Options of {@linkcode slidingWindow}. */
export interface WindowOptions extends MonitorOptions {
  /** How many episodes the window holds. Until it is full, it judges those that there are. */
  readonly size: number;
}

/** Watches that the mean exact value of the latest episodes reaches the floor. */
export function slidingWindow(options: WindowOptions): Monitor {
  const { size } = options;
  demandInteger("a window's size", size, 1);
  demand(size <= 10_000_000, "a window's size", size, "at most 10,000,000");
  return monitorOf("window", options, total(({ value }) => value, "per-episode", size));
}
