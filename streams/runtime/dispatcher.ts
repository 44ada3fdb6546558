import { Subject } from "rxjs";
import { ALL_EVENTS, type EventOf, type EventType, type RunEvent } from "../events/events.ts";

type Listener = (event: RunEvent) => void;

/** The stream of one type of event, and the actors that hear it. */
interface Route {
  readonly events: Subject<RunEvent>;
  readonly listeners: Listener[];
}

/**
 * One run's single causal order. Publishing only enqueues; `drain` numbers each event and delivers
 * it to everyone before the next. RxJS reports a subscriber's throw on a timer, where it would be
 * lost, so every subscription goes through here and an error fails the run.
 */
export class Dispatcher {
  readonly #routes = new Map<EventType, Route>(ALL_EVENTS.map((type) => [type, this.#route()]));
  readonly #queue: RunEvent[] = [];
  #queued = 0;
  #nextSeq = 0;
  #restoring = false;
  #failure: { error: unknown } | undefined;
  #pending: Promise<void> | undefined;

  /** Gives `evolve` every event of these types, whether it is new or restored from a log. */
  fold<Type extends EventType>(
    types: readonly Type[],
    evolve: (event: EventOf<Type>) => void,
  ): void {
    for (const type of types) this.#routes.get(type)!.listeners.push(evolve as Listener);
  }

  /** Gives `act` the new events of these types. It may publish. */
  react<Type extends EventType>(types: readonly Type[], act: (event: EventOf<Type>) => void): void {
    this.fold(types, (event) => {
      if (!this.#restoring) act(event);
    });
  }

  publish(event: RunEvent): void {
    this.#queue[this.#queued++] = event;
  }

  /** Tells the driver that an actor will publish when `work` is done. */
  expect(work: Promise<void>): void {
    this.#pending = this.#pending ? Promise.all([this.#pending, work]).then(() => {}) : work;
  }

  /** Delivers all that is queued. Returns a promise only if an actor has more to publish. */
  drain(): Promise<void> | undefined {
    this.#throwFailure();
    for (let head = 0; head < this.#queued; head++) {
      const event = this.#queue[head];
      (event as { seq: number }).seq = this.#nextSeq++;
      this.#deliver(event);
    }
    this.#queued = 0;
    const pending = this.#pending;
    this.#pending = undefined;
    return pending?.then(() => this.drain());
  }

  /** Delivers an event from a log to the folds alone. */
  restore(event: RunEvent): void {
    this.#restoring = true;
    this.#nextSeq = event.seq + 1;
    this.#deliver(event);
    this.#restoring = false;
  }

  /** One subscription serves all of a type's listeners, since each costs as much as most do. */
  #route(): Route {
    const [events, listeners] = [new Subject<RunEvent>(), [] as Listener[]];
    events.subscribe((event) => {
      try {
        for (let i = 0; i < listeners.length; i++) listeners[i](event);
      } catch (error) {
        this.#failure ??= { error };
      }
    });
    return { events, listeners };
  }

  #deliver(event: RunEvent): void {
    this.#routes.get(event.type)!.events.next(event);
    this.#throwFailure();
  }

  #throwFailure(): void {
    if (this.#failure) throw this.#failure.error;
  }
}
