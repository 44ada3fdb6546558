// What a deployment's gate is told, and why.

import type { ExperimentStatus } from "../../streams/events/live_status.ts";
import { LEARNERS_SIDE } from "../../streams/events/verdicts.ts";
import type { ExperimentState } from "./state.ts";
import { hasWinner, type Trial, verdictOn } from "./trial.ts";
import { signOfMissing } from "./unheard.ts";

type Gate = Pick<ExperimentStatus, "verdict" | "whyVerdict">;

/** Only proof passes. What can no longer be proven fails, so that no gate waits for ever. */
export function gateOf(standing: ExperimentState, trial: Trial): Gate {
  const { arms, state, finishedWith, doubt } = standing;
  const { aims, announced: { winner, ready }, baseline, winners } = trial;
  const name = (action: number): string => JSON.stringify(arms[action].arm);
  const proven = `proven ${aims.until === "better" ? "better" : "no worse"} than the baseline`;
  const doubted = "late or clipped rewards suggest that the floor is broken";

  const [refuted] = Object.keys(standing.refuted);
  if (refuted) return gate("fail", `The rewards have refuted the assumption ${refuted}.`);
  if (finishedWith !== null) {
    const finished = `It finished on ${name(finishedWith)}`;
    if (finishedWith === baseline) return gate("fail", `${finished}, the baseline.`);
    if (!winners.has(finishedWith)) return gate("fail", `${finished}, which had not won.`);
    if (doubt !== null) return gate("fail", `${finished}, but ${doubted}.`);
    return gate("pass", `${finished}, which is ${proven}.`);
  }
  const loss = lossOf(standing, trial);
  if (loss) return gate("fail", loss);
  if (state === "paused") return gate("wait", "It is paused, so everyone gets the baseline.");
  if (doubt !== null) return gate("wait", `Nothing can pass while ${doubted}.`);
  const missing = signOfMissing(standing, trial);
  if (!hasWinner(trial)) {
    return gate("wait", `No winner is proven yet${missing ? `: ${missing}` : ""}.`);
  }
  if (missing) return gate("wait", `Nothing can pass while ${missing}.`);
  if (winner === null) return gate("pass", `The learner's choices are ${proven}.`);
  return ready
    ? gate("pass", `${name(winner)} is ${proven}, and it is ready to finish.`)
    : gate("wait", `${name(winner)} is ${proven}, but the learner is still trying other arms.`);
}

function gate(verdict: Gate["verdict"], whyVerdict: string): Gate {
  return { verdict, whyVerdict };
}

/** Why no winner is to come, if none is. */
function lossOf({ arms }: ExperimentState, trial: Trial): string | undefined {
  const { aims: { goal, hasContexts }, baseline } = trial;
  if (hasContexts && verdictOn(trial, LEARNERS_SIDE, goal) === "worse") {
    return "The learner's choices are proven worse than the baseline.";
  }
  const others = [...arms.keys()].filter((action) => !arms[action].retired && action !== baseline);
  const hasLost = (action: number): boolean => {
    const verdict = verdictOn(trial, action, goal);
    // With contexts, an arm that is worse on the whole may still be best for some.
    return verdict === "dropped" || verdict === "worse" && !hasContexts;
  };
  if (others.length === 0 || !others.every(hasLost)) return undefined;
  if (others.length > 1) {
    return "Every other arm was dropped, or is proven worse than the baseline.";
  }
  const name = JSON.stringify(arms[others[0]].arm);
  const whyDropped = trial.arms.get(others[0])?.dropped;
  return whyDropped
    ? `${name} was dropped: ${whyDropped}.`
    : `${name} is proven worse than the baseline.`;
}
