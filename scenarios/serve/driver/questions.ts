// Checks what a request asks against the experiment as it stands, before anything is decided.

import type { ExperimentState } from "../../../actors/experiment/state.ts";
import { LIMITS } from "../../define/experiment/limits.ts";
import { number } from "../../support/text/numbers.ts";
import { nearest } from "../../support/text/words.ts";
import { invalid, type Question } from "../calls/requests.ts";
import { DEFAULT_WRAPPER } from "../../../streams/agent/advice.ts";

/** The arms' numbers, by name. */
type Actions = ReadonlyMap<string, number>;

export function nearestArm({ arms }: ExperimentState, name: string): string {
  return nearest(name, arms.flatMap(({ arm, retired }) => retired ? [] : arm));
}

/** Refuses a caller's questions for new units, unless each names a candidate that can be an arm. */
export function demandCandidates(
  standing: ExperimentState,
  actions: Actions,
  questions: readonly Question[],
): void {
  const added = new Set<string>();
  for (const { candidate } of questions) {
    if (candidate === undefined) {
      throw invalid("candidate", candidate, "with learner: caller, name the arm to try");
    }
    if (actions.has(candidate)) continue;
    if (standing.header.spec.arms) {
      throw invalid("candidate", candidate, `it is not an arm; ${nearestArm(standing, candidate)}`);
    }
    if (actions.size + added.add(candidate).size <= LIMITS.arms) continue;
    const limit = `an experiment takes at most ${number(LIMITS.arms)} names; start a new one`;
    throw invalid("candidate", candidate, limit);
  }
}

/** The arms that a question rules out, in order; undefined if it rules out none. */
export function excludedBy(
  standing: ExperimentState,
  actions: Actions,
  { exclude }: Question,
): number[] | undefined {
  if (!exclude?.length) return undefined;
  if (standing.promised.assumptions.some(({ name }) => name === "steady-world")) {
    throw invalid(
      "exclude",
      exclude,
      `this experiment's wrapper assumes that every arm is open to every unit; use ${DEFAULT_WRAPPER}`,
    );
  }
  const excluded = exclude.flatMap((arm) => {
    const action = actions.get(arm);
    // With no list of arms, a name may be ruled out before it has first been a candidate.
    if (action === undefined && !standing.header.spec.arms) return [];
    if (action === standing.baselineArm) {
      throw invalid("exclude", arm, "the baseline cannot be ruled out");
    }
    return action ??
      raise(invalid("exclude", arm, `it is not an arm; ${nearestArm(standing, arm)}`));
  });
  return [...new Set(excluded)].sort((a, b) => a - b);
}

function raise(error: Error): never {
  throw error;
}
