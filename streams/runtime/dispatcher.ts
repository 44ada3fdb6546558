import { Observable, type Subscriber } from "rxjs";
import { ALL_EVENTS, type EventOf, type EventType, type RunEvent } from "../events/events.ts";

type Listener = (event: RunEvent) => void;

/**
 * One run's single causal order. Publishing only enqueues; `drain` numbers each event and delivers
 * it to everyone before the next. RxJS reports a subscriber's throw on a timer, where it would be
 * lost, so every subscription goes through here and an error fails the run.
 */
export class Dispatcher {
  readonly #listeners = new Map<EventType, Listener[]>(ALL_EVENTS.map((type) => [type, []]));
  #stream!: Subscriber<RunEvent>;
  readonly #queue: RunEvent[] = [];
  #queued = 0;
  #nextSeq = 0;
  #restoring = false;
  #failure: { error: unknown } | undefined;

  /** One subscription serves all listeners, since each costs as much as most of them do. */
  constructor() {
    new Observable<RunEvent>((stream) => void (this.#stream = stream)).subscribe((event) => {
      const listeners = this.#listeners.get(event.type)!;
      try {
        for (let i = 0; i < listeners.length; i++) listeners[i](event);
      } catch (error) {
        this.#failure ??= { error };
      }
    });
  }

  /** Gives `evolve` every event of these types, whether it is new or restored from a log. */
  fold<Type extends EventType>(
    types: readonly Type[],
    evolve: (event: EventOf<Type>) => void,
  ): void {
    for (const type of types) this.#listeners.get(type)!.push(evolve as Listener);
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

  /** Delivers all that is queued, and all that is published meanwhile. */
  drain(): void {
    this.#throwFailure();
    for (let head = 0; head < this.#queued; head++) {
      const event = this.#queue[head];
      (event as { seq: number }).seq = this.#nextSeq++;
      this.#deliver(event);
    }
    this.#queued = 0;
  }

  /** Delivers an event from a log to the folds alone. */
  restore(event: RunEvent): void {
    this.#restoring = true;
    this.#nextSeq = event.seq + 1;
    this.#deliver(event);
    this.#restoring = false;
  }

  #deliver(event: RunEvent): void {
    this.#stream.next(event);
    this.#throwFailure();
  }

  #throwFailure(): void {
    if (this.#failure) throw this.#failure.error;
  }
}
