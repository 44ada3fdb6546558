import { type Judge, withUnjudged } from "../../../actors/monitors/monitor.ts";
import type { Agent } from "../../../streams/agent/agent.ts";
import {
  type EpisodeEnded,
  type PolicyProposed,
  UNNUMBERED as seq,
} from "../../../streams/events/events.ts";
import { settledAfter } from "../../../streams/events/header.ts";
import { Summariser, SUMMARY_EVENTS } from "../../../streams/events/summariser.ts";
import type { Summary } from "../../../streams/events/summary.ts";
import type { Context } from "../../../streams/model/context.ts";
import type { Dispatcher } from "../../../streams/runtime/dispatcher.ts";

/** What may act at the boundary between two episodes, and only there. */
export interface Boundary {
  /** Stops the run, with no `RunCompleted`, so that it can be resumed. */
  readonly signal?: AbortSignal;
  /** Called with the number of episodes played. The driver waits if it returns a promise. */
  readonly between?: (episodes: number) => void | Promise<void>;
}

/** What the loop calls. */
interface Driven {
  readonly agent: Agent;
  contextAt(episode: number): Context | undefined;
  /** Publishes what is due after so many episodes: before each one, and at the run's end. */
  publishDue(episodes: number, isLast: boolean): void;
  /** The monitors, where their verdicts rest on estimates. */
  readonly judges?: readonly Judge[];
}

/**
 * The simulator's loop. It starts an episode when the last one's events have drained, and plays on
 * from the events so far, which must include `RunStarted`.
 */
export function driverActor(
  { agent, contextAt, publishDue, judges }: Driven,
  dispatcher: Dispatcher,
): (boundary: Boundary) => Promise<Summary> {
  const run = new Summariser();
  dispatcher.fold(SUMMARY_EVENTS, (event) => run.evolve(event));
  if (judges) dispatcher.fold(["EpisodeEnded"], (event) => run.evolve(event));

  function play(proposed: PolicyProposed): void {
    const { episode } = proposed;
    dispatcher.publish(proposed);
    dispatcher.drain();
    dispatcher.drain(agent.commit(proposed));
    if (run.episodes !== episode) throw new Error(`episode ${episode} was never played`);
    const { feedback } = run.header;
    const ended: EpisodeEnded = feedback
      ? { seq, type: "EpisodeEnded", episode, settled: settledAfter(episode, feedback) }
      : { seq, type: "EpisodeEnded", episode };
    dispatcher.publish(judges ? withUnjudged(ended, judges) : ended);
    dispatcher.drain();
  }

  return async ({ signal, between }) => {
    dispatcher.drain();
    while (run.episodes < run.header.episodes && !run.halted) {
      if (signal?.aborted) return run.summary;
      publishDue(run.episodes, false);
      const proposing = agent.propose(contextAt(run.episodes + 1));
      play(proposing instanceof Promise ? await proposing : proposing);
      const pause = between?.(run.episodes);
      if (pause) await pause;
    }
    publishDue(run.episodes, true);
    const { summary } = run;
    dispatcher.drain([{ seq, type: "RunCompleted", summary }]);
    return summary;
  };
}
