import { Evaluator } from "../../../actors/environments/evaluate.ts";
import { roundsOf, valueIn } from "../../../actors/environments/rounds.ts";
import type { RunEvent } from "../../../streams/events/events.ts";
import { InputError } from "../../../streams/model/errors.ts";
import { overSides, type Policy } from "../../../streams/model/policy.ts";
import type { PreparedRun } from "../../simulate/run/prepare.ts";

/** How far another runtime may round a value, as a share of the greatest return. */
const ROUNDING = 1e-9;

/**
 * The same run, refusing a history whose policies are worth something else in its environment. A
 * log has no hash of a program, or of what a module imports, and a bound that learned in one world
 * proves nothing in another. A sampled world's scores cost too much to make again.
 */
export function rescoring<Run extends PreparedRun>(log: string, run: Run): Run {
  const { environment, environment: { rounds, simulator, problem }, header } = run;
  if (simulator) return run;
  const evaluator = new Evaluator(environment);
  const roundAt = rounds && roundsOf(rounds, header);
  const slack = ROUNDING * Math.max(...problem.returnRange.map(Math.abs));
  let played: Policy;
  function restore(event: RunEvent): void {
    if (event.type === "PolicyCommitted") played = event.policy;
    if (event.type === "EpisodeScored") {
      const round = roundAt?.(event.episode);
      const value = overSides(
        played,
        (side) => round ? valueIn(round, side) : evaluator.valueOf(side),
      );
      if (Math.abs(value - event.value) > slack) {
        throw new InputError(
          `${log}: episode ${event.episode}'s policy was worth ${event.value}, and in this ` +
            `environment is worth ${value}; go on in the environment that was logged, or run afresh`,
        );
      }
    }
    run.restore(event);
  }
  return { ...run, restore };
}
