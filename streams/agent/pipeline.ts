import { type Observable, Subject } from "rxjs";
import type { AgentEvent } from "../events/events.ts";
import { InputError, uncalled } from "../model/errors.ts";
import type { MarkovPolicy } from "../model/policy.ts";
import { Outlet } from "../runtime/outlet.ts";
import type { Candidate } from "./logic.ts";
import { CONNECTING, type Connection, type Wrapper, type WrapperDefinition } from "./wrapper.ts";

/** What is done with one candidate as it flows. */
export interface Passage {
  /** Takes what has come to the wrapper at this place, and gives what that passes on. */
  atWrapper(place: number, arrived: Candidate): Candidate;
  /** Takes what has left the last operator. */
  atEnd(arrived: Candidate): void;
}

const WHY_NONE = ". It cannot wait, as delay does, or drop one, as filter does: to veto, pass on " +
  "{ ...candidate, policy: baseline }. A stream given to withLatestFrom needs startWith";
const WHY_OTHER = ". End it with a map to the candidate, or to { ...candidate, policy }";

/** One subscription to a list of operators. Each candidate must pass every wrapper once, at once. */
export class Pipeline implements Connection {
  /** The declared wrappers, from the learner's side. */
  readonly definitions: WrapperDefinition[] = [];
  /** The agent's events, for operators to subscribe to. */
  readonly events: Subject<AgentEvent> = new Subject();
  /** Whether it has an operator that `defineWrapper` did not make, whose state is out of reach. */
  hasPlain = false;
  readonly #input = new Outlet<Candidate>();
  /** The output of the last wrapper so far. */
  #tail: Observable<Candidate> = this.#input.stream;
  #passage: Passage | undefined;
  #episode = 0;
  /** The place that the candidate must come to next. The end is the place after the wrappers. */
  #due = 0;
  /** RxJS would report an error on a timer, or let `catchError` hide it, so the first is kept. */
  #failure: { error: unknown } | undefined;

  constructor(operators: readonly Wrapper[], readonly baseline: MarkovPolicy) {
    const outer = Reflect.get(globalThis, CONNECTING);
    Reflect.set(globalThis, CONNECTING, this);
    try {
      const output = operators.reduce((source: Observable<Candidate>, operator) => {
        const next = operator(source);
        if (typeof next?.subscribe === "function") return next;
        throw uncalled();
      }, this.#tail);
      output.subscribe({
        next: (candidate) => this.#arrive(this.definitions.length, candidate),
        error: (error) => this.#fail(error),
      });
      this.hasPlain ||= output !== this.#tail || this.events.observed;
    } finally {
      Reflect.set(globalThis, CONNECTING, outer);
    }
    this.#throwFailure();
    demandVetoesLast(this.definitions);
  }

  /** A declared wrapper's output. */
  through(definition: WrapperDefinition, source: Observable<Candidate>): Observable<Candidate> {
    const output: Outlet<Candidate> = new Outlet(() => {
      let place = -1;
      source.subscribe({
        next: (candidate) => {
          const passed = this.#arrive(place, candidate);
          if (passed) output.next(passed);
        },
        error: (error) => this.#fail(error),
      });
      // Subscribing has reached every wrapper before this one.
      place = this.definitions.push(definition) - 1;
      this.hasPlain ||= source !== this.#tail;
      this.#tail = output.stream;
    });
    return output.stream;
  }

  /** Sends a candidate through, and throws whatever went wrong on its way. */
  send(candidate: Candidate, passage: Passage): void {
    // A failed attempt may be made again, unless it has left its mark on an operator's state.
    if (!this.hasPlain) this.#failure = undefined;
    this.#throwFailure();
    this.#passage = passage;
    this.#episode = candidate.episode;
    this.#due = 0;
    this.#input.next(candidate);
    this.#passage = undefined;
    if (this.#due <= this.definitions.length) {
      this.#fail(this.#broken("0 candidates came through", WHY_NONE));
    }
    this.#throwFailure();
  }

  /** Gives an event to the operators that asked for them. */
  tell(event: AgentEvent): void {
    this.events.next(event);
    this.#throwFailure();
  }

  #arrive(place: number, candidate: Candidate): Candidate | undefined {
    try {
      const passage = this.#passage;
      if (!passage || candidate?.episode !== this.#episode) {
        throw this.#broken("something other than the decision's candidate came through", WHY_OTHER);
      }
      if (place < this.#due) throw this.#broken("2 candidates came through");
      if (place > this.#due) {
        throw this.#broken(`a candidate went around ${this.definitions[this.#due].name}`);
      }
      this.#due++;
      if (place < this.definitions.length) return passage.atWrapper(place, candidate);
      passage.atEnd(candidate);
    } catch (error) {
      this.#fail(error);
    }
  }

  #broken(what: string, hint = ""): InputError {
    return new InputError(
      `${what} in decision ${this.#episode}; an operator must pass on exactly one candidate for ` +
        `each that it gets, at once${hint}`,
    );
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
  }

  #throwFailure(): void {
    if (this.#failure) throw this.#failure.error;
  }
}

function demandVetoesLast(definitions: readonly WrapperDefinition[]): void {
  definitions.forEach(({ name, vetoOnly }, index) => {
    if (index === 0 || vetoOnly) return;
    throw new InputError(
      `${name} cannot follow ${definitions[index - 1].name}: it makes new policies, which the ` +
        `earlier wrapper has not checked. Only a wrapper that passes or vetoes may follow ` +
        `another, so put ${name} first, and keep one of its kind`,
    );
  });
}
