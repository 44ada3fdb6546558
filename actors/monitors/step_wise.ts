import { builtIn } from "../../streams/agent/isolation.ts";
import { InputError } from "../../streams/model/errors.ts";
import { isBelow } from "../../streams/model/floor.ts";
import type { Monitor, MonitorLogic } from "./monitor.ts";

/**
 * Watches that no step's exact cost passes the environment's limit. In its violations, `value` is
 * the cost of the episode's dearest step, and `floor` is the limit.
 */
export function stepWise({ name, halt }: Pick<Monitor, "name" | "halt"> = {}): Monitor {
  const monitor: Monitor<number> = {
    kind: "step-wise",
    name,
    halt,
    create({ costLimit }): MonitorLogic<number> {
      if (costLimit === undefined) {
        throw new InputError(
          "the step-wise monitor needs a cost on each step, and this environment has none; give " +
            "linear-mdp a cost with a limit, or drop the monitor",
        );
      }
      return {
        floor: costLimit,
        impliedBy: "step-wise",
        initial: () => costLimit,
        evolve: (_, { expectedCosts }) => expectedCosts!.reduce((a, b) => Math.max(a, b)),
        holds: (dearest) => !isBelow(costLimit, dearest),
        value: (dearest) => dearest,
      };
    },
  };
  return builtIn(monitor);
}
