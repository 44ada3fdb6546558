import { map, type OperatorFunction } from "rxjs";
import { AGENT_EVENTS } from "../events/events.ts";
import type { Trajectory } from "../model/problem.ts";
import type { Dispatcher } from "../runtime/dispatcher.ts";
import { randomStream } from "../runtime/random.ts";
import { Held, type Logic } from "./logic.ts";

/** Where a piece of logic runs. */
export interface Host {
  readonly dispatcher: Dispatcher;
  readonly seed: number;
}

/**
 * Turns a learner's or a wrapper's logic into a stream operator, one output for each input. Its
 * state follows the events on the agents' allow-list, and its luck depends on `name` alone.
 */
export function decisions<In, Out>(
  logic: Logic<unknown, In, Out>,
  { dispatcher, seed }: Host,
  name: string,
  episodeOf: (input: In) => number,
  history: Iterable<Trajectory> = [],
): OperatorFunction<In, Out> {
  const held = new Held(logic, history);
  const randomFor = randomStream(seed, name);
  dispatcher.fold(AGENT_EVENTS, (event) => held.feed(event));
  return map((input) => logic.decide(held.state, input, randomFor(episodeOf(input))));
}
