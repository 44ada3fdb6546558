/**
 * The agent that you rehearsed in the simulator, in front of real traffic.
 *
 * @module
 */

export type { ExperimentStatus } from "../../streams/events/live_status.ts";
export {
  type Decided,
  type DecideRequest,
  type Guard,
  GuardError,
  type GuardOptions,
  type Observed,
  type ObserveRequest,
} from "./api.ts";
export { createGuard } from "./guard.ts";
export { replayLive } from "../history/replay_live.ts";
