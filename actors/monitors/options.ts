import { builtIn } from "../../streams/agent/isolation.ts";
import { signed } from "../../streams/model/aims.ts";
import { floorOf, type FloorOptions } from "../../streams/model/floor.ts";
import type { Monitor, MonitorLogic } from "./monitor.ts";
import type { MonitorSetting } from "./setting.ts";

/** What every built-in monitor takes. With no `alpha` or `floor`, it judges by the run's floor. */
export interface MonitorOptions extends FloorOptions {
  /** The name under which its violations are counted. */
  readonly name?: string;
  /** Whether its first violation stops the run. */
  readonly halt?: boolean;
  /** With named metrics, the one that it judges; by default the goal. */
  readonly metric?: string;
}

/** Makes a monitor whose logic gets a setting with the monitor's own floor in it. */
export function monitorOf<State>(
  kind: string,
  options: MonitorOptions,
  create: (setting: MonitorSetting) => MonitorLogic<State>,
): Monitor {
  return builtIn({
    kind,
    name: options.name,
    halt: options.halt,
    metric: options.metric,
    create(setting: MonitorSetting): MonitorLogic<State> {
      const { alpha, floor: given } = options;
      const fixed = setting.metric && given !== undefined ? signed(setting.metric, given) : given;
      const floor = floorOf({ alpha, floor: fixed }, setting.baselineValue);
      if (floor === undefined) return create(setting);
      const logic = create({ ...setting, floor, alpha: setting.varies && options.alpha });
      // Where the run's floor moves, keeping it says nothing of a fixed one, or a higher share.
      const unrelated = setting.alpha !== undefined && !((options.alpha ?? -1) >= setting.alpha);
      return unrelated ? Object.assign(logic, { impliedBy: undefined }) : logic;
    },
  });
}
