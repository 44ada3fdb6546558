import { demandInteger, InputError } from "../../streams/model/errors.ts";
import { demandMonitors, type Monitor, type MonitorLogic, setUpMonitor } from "./monitor.ts";
import type { MonitorSetting } from "./setting.ts";
import { monitorOf, type MonitorOptions } from "./options.ts";

function partsOf(kind: string, of: readonly Monitor[], setting: MonitorSetting): MonitorLogic[] {
  if (of.length === 0) throw new InputError(`${kind} has no monitors; give it at least one`);
  return of.map((monitor) => {
    const key = monitor.halt ? "halt" : monitor.metric !== undefined && "metric";
    if (!key) return setUpMonitor(monitor, setting);
    throw new InputError(`a monitor inside ${kind} has ${key}; put ${key} on the ${kind} itself`);
  });
}

/** Monitors one after another, or in a list; and then any options. */
export type Several =
  | readonly Monitor[]
  | readonly [...monitors: Monitor[], options: MonitorOptions]
  | readonly [monitors: readonly Monitor[], options?: MonitorOptions];

function monitorsAndOptions(given: Several): [readonly Monitor[], MonitorOptions] {
  const all: unknown[] = given.flat();
  const last = all.at(-1);
  const hasOptions = typeof last !== "function" && !("create" in Object(last));
  const options = hasOptions ? all.pop() as MonitorOptions | undefined : undefined;
  demandMonitors(all as Monitor[]);
  return [all as Monitor[], options ?? {}];
}

/** Folds all the parts, and reports the numbers of the first that fails. */
function together(
  parts: readonly MonitorLogic[],
): Pick<MonitorLogic<unknown[]>, "initial" | "evolve" | "value" | "missed"> {
  const failing = (states: unknown[]): number =>
    Math.max(0, parts.findIndex((part, i) => !part.holds(states[i])));
  return {
    initial: () => parts.map((part) => part.initial()),
    evolve: (states, scored) => parts.map((part, i) => part.evolve(states[i], scored)),
    value: (states) => parts[failing(states)].value(states[failing(states)]),
    missed(states: unknown[]): number {
      const index = failing(states);
      return parts[index].missed?.(states[index]) ?? parts[index].floor;
    },
  };
}

/** Holds when every one of the monitors holds. Its own floor is the default for theirs. */
export function allOf(...given: Several): Monitor {
  const [of, options] = monitorsAndOptions(given);
  return monitorOf<unknown[]>("all-of", options, (setting) => {
    const parts = partsOf("all-of", of, setting);
    const needs = parts.map((part) => part.impliedBy);
    const strongest = needs.includes("per-episode") ? "per-episode" : "cumulative";
    return {
      ...together(parts),
      floor: Math.max(...parts.map((part) => part.floor)),
      impliedBy: needs.includes(undefined) || needs.includes("step-wise") ? undefined : strongest,
      holds: (states) => parts.every((part, i) => part.holds(states[i])),
    };
  });
}

/** Holds when at least one of the monitors holds. Its own floor is the default for theirs. */
export function anyOf(...given: Several): Monitor {
  const [of, options] = monitorsAndOptions(given);
  return monitorOf<unknown[]>("any-of", options, (setting) => {
    const parts = partsOf("any-of", of, setting);
    const { floor, impliedBy } = parts.find((part) => part.impliedBy === "cumulative") ??
      parts.find((part) => part.impliedBy) ?? parts[0];
    return {
      ...together(parts),
      floor,
      impliedBy,
      holds: (states) => parts.some((part, i) => part.holds(states[i])),
    };
  });
}

/** Lets the monitor's first `violations` violations pass, and reports those after them. */
export function tolerate(violations: number, of: Monitor, options: MonitorOptions = {}): Monitor {
  demandInteger("the number of violations to tolerate", violations, 0);
  return monitorOf<{ inner: unknown; seen: number }>("tolerate", options, (setting) => {
    const [part] = partsOf("tolerate", [of], setting);
    return {
      floor: part.floor,
      impliedBy: part.impliedBy,
      initial: () => ({ inner: part.initial(), seen: 0 }),
      evolve(state, scored): { inner: unknown; seen: number } {
        const inner = part.evolve(state.inner, scored);
        return { inner, seen: state.seen + (part.holds(inner) ? 0 : 1) };
      },
      holds: ({ inner, seen }) => seen <= violations || part.holds(inner),
      value: ({ inner }) => part.value(inner),
      missed: ({ inner }) => part.missed?.(inner) ?? part.floor,
    };
  });
}
