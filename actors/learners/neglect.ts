import { type Problem, spanOf, type Trajectory } from "../../streams/model/problem.ts";
import { pairIndex } from "../math/pair_table.ts";
import { meanOver, varianceOver } from "../math/successors.ts";
import type { VisitTable } from "./visits.ts";

/** Brings the table's record of neglect up to date in the states that an episode visited. */
export function noteNeglect(table: VisitTable, problem: Problem, trajectory: Trajectory): void {
  const { successors, uncertainty, logTries, neglect, mostTried } = table;
  const { actions } = problem;
  for (let step = 0; step < trajectory.actions.length; step++) {
    const pair = pairIndex(problem, step, trajectory.states[step], trajectory.actions[step]);
    logTries[pair] = Math.log(successors[pair]!.total);
  }
  for (let step = 0; step < trajectory.actions.length; step++) {
    const first = pairIndex(problem, step, trajectory.states[step], 0);
    let visits = 0;
    for (let action = 0, most = 0; action < actions; action++) {
      const tries = successors[first + action]?.total ?? 0;
      visits += tries;
      if (tries <= most) continue;
      most = tries;
      mostTried[first / actions] = action;
    }
    const logVisits = Math.log(visits);
    for (let pair = first; pair < first + actions; pair++) {
      if (uncertainty[pair] === 0) continue;
      const logRatio = logVisits - logTries[pair];
      neglect[pair] = Math.sqrt(logRatio) * uncertainty[pair];
      if (logRatio > table.greatestLogRatio) table.greatestLogRatio = logRatio;
    }
  }
}

/** The part of `luck` that is the reward's own. */
export function rewardLuck({ rewardRange }: Problem): number {
  return 2 * spanOf(rewardRange);
}

/**
 * Raises the bonus in a step's Q from `c·range/√n` to `c·luck·sqrt(ln(N/n)/n)` where that is more,
 * for an action that has had n of its state's N visits. So an action with an unlucky start comes
 * back. `luck` is how far one step's outcome strays, which is far less than the range of a return
 * in most long episodes: growing the whole bonus would waste most of them.
 */
export function raiseNeglected(
  problem: Problem,
  { successors, uncertainty, neglect, mostTried, greatestLogRatio }: VisitTable,
  { first, c, range }: { readonly first: number; readonly c: number; readonly range: number },
  later: Float64Array,
  q: Float64Array,
): void {
  const { open, actions, endsEarly } = problem;
  const ofReward = rewardLuck(problem) ** 2;
  let [low, high] = [Infinity, -Infinity];
  // The last entry is the value of having ended.
  for (let i = 0; i < later.length - Number(!endsEarly); i++) {
    if (later[i] < low) low = later[i];
    if (later[i] > high) high = later[i];
  }
  const mostLuck = Math.sqrt(ofReward + 9 * (high - low) ** 2 / 4);
  if (mostLuck * Math.sqrt(greatestLogRatio) < range) return;
  const firstState = first / actions | 0;
  for (let state = 0; state < open.length; state++) {
    const row = state * actions;
    const index = first + row;
    // A neglected action's own few outcomes may all be alike, so the best known one stands for it.
    const seen = successors[index + mostTried[firstState + state]];
    if (!seen) continue;
    const luck = Math.sqrt(ofReward + 9 * varianceOver(seen, later, meanOver(seen, later)));
    // An action that is not open has no visits, so nothing is added to it.
    for (let action = 0; action < actions; action++) {
      const more = luck * neglect[index + action] - range * uncertainty[index + action];
      if (more > 0) q[row + action] += c * more;
    }
  }
}
