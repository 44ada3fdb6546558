import type {
  AgentEvent,
  EpisodeCompleted,
  LCBComputed,
  MixtureChosen,
  PolicyCommitted,
  PolicyProposed,
} from "../events/events.ts";
import { baselineIn } from "../model/context.ts";
import { baselineWeight, type MarkovPolicy } from "../model/policy.ts";
import { emptyQueue, push, type Queue, shift } from "../model/queue.ts";

/** A decision that has been made, as the events that made it. */
export interface PendingDecision {
  /** What the learner proposed. */
  readonly proposed: PolicyProposed;
  /** Each wrapper's bounds and then its choice, from the learner's side. */
  readonly reviewed: readonly (LCBComputed | MixtureChosen)[];
  /** What was played. */
  readonly committed: PolicyCommitted;
}

/** A decision whose outcome is final, as are those of all the decisions before it. */
export interface SettledDecision extends PendingDecision {
  /** What came of it. */
  readonly outcome: EpisodeCompleted;
  /** Whether it is to be counted as in 0.1.0, which compared no arms. */
  readonly isEarlier?: boolean;
}

/** A wrapper's choice in a decision. There is none in the history that a fork inherits. */
export function choiceBy(
  wrapper: string,
  { reviewed }: PendingDecision,
): MixtureChosen | undefined {
  for (let i = 0; i < reviewed.length; i++) {
    const event = reviewed[i];
    if (event.type === "MixtureChosen" && event.wrapper === wrapper) return event;
  }
  return undefined;
}

/** In a bandit: 1 over the baseline's chance if the decision drew its arm, and otherwise 0. */
export function baselineWeightIn(
  { proposed, committed, outcome }: SettledDecision,
  usual: MarkovPolicy,
): number {
  return baselineWeight(committed.policy, outcome.actions[0], baselineIn(proposed.context, usual));
}

/** Where decisions wait, oldest first. A driver with millions of them brings a leaner one. */
export interface Backlog {
  push(decision: PendingDecision): void;
  /** Removes the oldest, of which there is always one. */
  shift(): PendingDecision;
}

/** How far settlement has come, as plain data. */
export interface SettlementState {
  /** How many decisions have been made, and how many of them have settled. */
  made: number;
  settled: number;
  /** The events so far of the decision that is being made. */
  proposed: PolicyProposed | undefined;
  reviewed: (LCBComputed | MixtureChosen)[];
  /** The pending decisions, unless a driver's own backlog has them. */
  readonly pending: Queue<PendingDecision>;
  /** The outcomes that came before their turn, by episode. */
  readonly early: Map<number, EpisodeCompleted>;
}

/** Who hears of decisions. */
export interface Listener {
  made(decision: PendingDecision): void;
  settled(decision: SettledDecision): void;
}

/**
 * Pairs each outcome with its own decision, by episode, and lets decisions settle only in the order
 * in which they were made. Order matters because good news tends to come first: a purchase is known
 * long before the absence of one.
 */
export class Settlement {
  state: SettlementState = {
    made: 0,
    settled: 0,
    proposed: undefined,
    reviewed: [],
    pending: emptyQueue(),
    early: new Map(),
  };
  readonly #listener: Listener;
  readonly #backlog: Backlog;

  constructor(listener: Listener, backlog?: Backlog) {
    this.#listener = listener;
    this.#backlog = backlog ?? {
      push: (decision) => push(this.state.pending, decision),
      shift: () => shift(this.state.pending),
    };
  }

  evolve(event: AgentEvent): void {
    if (event.type === "PolicyProposed") this.#begin(event);
    else if (event.type === "PolicyCommitted") this.#commit(event);
    else if (event.type === "EpisodeCompleted") this.#complete(event);
    else this.state.reviewed.push(event);
  }

  #begin(proposed: PolicyProposed): void {
    this.state.proposed = proposed;
    this.state.reviewed = [];
  }

  #commit(committed: PolicyCommitted): void {
    const { proposed, reviewed, made } = this.state;
    if (committed.episode !== made + 1 || proposed?.episode !== committed.episode) {
      throw new Error(`episode ${committed.episode} was committed where ${made + 1} is due`);
    }
    this.state.made++;
    const decision = { proposed, reviewed, committed };
    this.#backlog.push(decision);
    this.#listener.made(decision);
  }

  #complete(first: EpisodeCompleted): void {
    const { state } = this;
    const { early } = state;
    const { episode } = first;
    if (episode !== state.settled + 1 || episode > state.made) {
      if (episode > state.settled && episode <= state.made && !early.has(episode)) {
        return void early.set(episode, first);
      }
      throw new Error(`episode ${episode} is not waiting for an outcome, and one came for it`);
    }
    for (let outcome: EpisodeCompleted | undefined = first; outcome;) {
      const { proposed, reviewed, committed } = this.#backlog.shift();
      state.settled++;
      this.#listener.settled({ proposed, reviewed, committed, outcome });
      outcome = early.size > 0 ? early.get(state.settled + 1) : undefined;
      if (outcome) early.delete(outcome.episode);
    }
  }
}
