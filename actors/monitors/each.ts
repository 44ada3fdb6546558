import type { EpisodeScored } from "../../streams/events/events.ts";
import type { Constraint } from "../../streams/events/header.ts";
import { roundingOf } from "../../streams/model/floor.ts";
import type { Monitor, MonitorLogic, MonitorSetting } from "./monitor.ts";
import { monitorOf, type MonitorOptions } from "./options.ts";

function each(
  measure: (scored: EpisodeScored) => number,
  impliedBy?: Constraint,
): (setting: MonitorSetting) => MonitorLogic<number> {
  return ({ floor, baselineValue }) => {
    const least = floor - roundingOf(floor, baselineValue);
    return {
      floor,
      impliedBy,
      initial: () => floor,
      evolve: (_, scored) => measure(scored),
      holds: (value) => value >= least,
      value: (value) => value,
    };
  };
}

/** Watches that every episode's exact value reaches the floor. */
export function perEpisode(options: MonitorOptions = {}): Monitor {
  return monitorOf("per-episode", options, each(({ value }) => value, "per-episode"));
}

/** Watches that every episode's sampled return reaches the floor. No wrapper promises that. */
export function realised(options: MonitorOptions = {}): Monitor {
  return monitorOf("realised", options, each(({ realised }) => realised));
}

/** Like `perEpisode`, but judges an episodic mixture by the side that its coin drew. */
export function drawnSide(options: MonitorOptions = {}): Monitor {
  return monitorOf("drawn-side", options, each(({ drawnValue }) => drawnValue));
}
