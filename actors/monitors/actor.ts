import type { Dispatcher } from "../../streams/runtime/dispatcher.ts";
import type { Judge } from "./monitor.ts";

/** Has each monitor take in every score, and publishes the violations that it finds. */
export function monitorActor(judges: readonly Judge[], dispatcher: Dispatcher): void {
  dispatcher.fold(["EpisodeScored"], (scored) => {
    for (let i = 0; i < judges.length; i++) judges[i].evolve(scored);
  });
  dispatcher.react(["EpisodeScored"], (scored) => {
    for (let i = 0; i < judges.length; i++) {
      const violation = judges[i].verdict(scored);
      if (violation) dispatcher.publish(violation);
    }
  });
}
