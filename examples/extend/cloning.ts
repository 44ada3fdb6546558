import { deterministic, type OfflineLearner } from "@belay/belay";

/** Behaviour cloning: in each state, the action that the trajectories took most often. */
export default function cloning(): OfflineLearner {
  return {
    learn({ actions, open }, trajectories) {
      const counts = open.map(() => new Float64Array(actions));
      for (const { states, actions } of trajectories) {
        actions.forEach((action, step) => counts[states[step]][action]++);
      }
      const usual = open.map((choices, state) =>
        choices.toSorted((a, b) => counts[state][b] - counts[state][a])[0] ?? 0
      );
      return deterministic([usual]);
    },
  };
}
