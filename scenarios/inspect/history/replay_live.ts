import type { LiveEvent } from "../../../streams/events/live.ts";
import { evolveExperiment, type ExperimentState } from "../../../actors/experiment/state.ts";
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { statusOf } from "../../../actors/experiment/summary.ts";
import { readLiveLog } from "../../support/files/log_file.ts";

/** Called with each event, and where the experiment stands after it. */
export type Listener = (event: LiveEvent, state: ExperimentState) => void;

export async function foldLiveLog(log: string, listener?: Listener): Promise<ExperimentState> {
  let state: ExperimentState | undefined;
  for await (const events of readLiveLog(log)) {
    for (const event of events) {
      state = evolveExperiment(state, event);
      listener?.(event, state);
    }
  }
  return state!;
}

/**
 * Folds a log that `belay export` wrote into the status that the guard gave at its last event:
 * bounds and realised rewards, since live traffic has no exact values. It runs nothing.
 */
export async function replayLive(log: string): Promise<ExperimentStatus> {
  return statusOf(await foldLiveLog(log));
}
