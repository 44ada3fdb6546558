// What an experiment's numbers suggest that its owner should change.
import { tallyOf } from "./tallies.ts";
import type { ExperimentState } from "./state.ts";
import type { ExperimentStatus } from "../../streams/events/live_status.ts";

export function busiestUnitOf(
  { requests, decisions }: ExperimentState,
): ExperimentStatus["busiestUnit"] {
  const all = decisions + requests.repeated + requests.unrecorded;
  const [[decision, repeats] = [0, 0]] = [...requests.busiest].sort((a, b) => b[1] - a[1]);
  const share = (repeats + 1) / all;
  return repeats >= 100 && share >= 0.1 ? { decision, share } : null;
}

/** Half as much again as the baseline may earn, if the ledger assumes over twice that. */
export function limitFor(standing: ExperimentState): number | null {
  const { ledger, tallies, baselineArm, header: { spec }, refuted } = standing;
  const { sum, settled } = tallyOf(tallies[0], baselineArm);
  // The limit must hold in every segment, and their means are not kept.
  if (!ledger || spec.segments || spec.metrics || "baselineAtMost" in refuted || settled < 1000) {
    return null;
  }
  const most = spec.reward.range[1];
  // Rewards from 0 to R have a variance of at most R times their mean.
  const high = (sum + 3 * Math.sqrt(sum * most) + 9 * most) / settled;
  const limit = Number((1.5 * high).toPrecision(2));
  return ledger.compared.baselineAtMost > 2 * limit ? limit : null;
}
