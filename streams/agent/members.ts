import type { AgentEvent, EpisodeCompleted } from "../events/events.ts";
import type { MetricSettled, Notice } from "../events/notices.ts";
import type { Admit } from "../model/playable.ts";
import { type Random, randomStream } from "../runtime/random.ts";
import { logicOf } from "./isolation.ts";
import { type Candidate, type Logic, type Proposal, stateAfter } from "./logic.ts";
import { type AgentOptions, learnerSetting, type SetUpWrapper } from "./set_up.ts";
import type { Known, UnknownReads } from "./setting.ts";
import type { PendingDecision, SettledDecision } from "./settlement.ts";
import { type Decision, isReserving, type ReservingLogic, type WrapperSetting } from "./wrapper.ts";

/** The learner or a wrapper, at work. Its luck depends on the seed and its name alone. */
interface Member<In = never, Out = unknown> {
  readonly logic: Logic<unknown, In, Out>;
  readonly randomFor: (episode: number) => Random;
  /** The same logic, if it declared that it reserves, and does not merely have members so named. */
  readonly reserving: ReservingLogic | undefined;
  state: unknown;
}

/** Whether arms have been added since a state was saved; and whether any was retired or brought back. */
export interface ArmChanges {
  readonly added: boolean;
  readonly retired: boolean;
}

/** Holds the states of an agent's learner and wrappers, and folds what happens into each. */
export class Members {
  readonly learner: Member<number, Proposal | Promise<Proposal>>;
  readonly wrappers: readonly Member<Candidate, Decision>[];
  /** The learner first. */
  readonly #all: readonly Member[];

  constructor(
    options: AgentOptions,
    wrappers: readonly SetUpWrapper[],
    reads: UnknownReads,
    admit: Admit,
  ) {
    const { learner, seed } = options;
    try {
      this.wrappers = wrappers.map(({ definition, setting }) => {
        const known = setting as WrapperSetting & Known;
        const logic = logicOf(definition, known, setting.name, admit);
        const randomFor = randomStream(seed, `wrapper ${setting.name}`);
        const reserving = isReserving(definition) ? logic : undefined;
        return { logic, randomFor, reserving, state: logic.initial() };
      });
      const setting = learnerSetting(options, reads);
      const logic = logicOf(learner, setting, "the learner", admit);
      const state = stateAfter(logic, setting.history);
      const randomFor = randomStream(seed, "learner");
      this.learner = { logic, randomFor, reserving: undefined, state };
    } finally {
      // This refusal is the cause of any other error that the missing value led to.
      reads.refuse();
    }
    this.#all = [this.learner, ...this.wrappers];
  }

  /** Undefined unless all are plain data. */
  get plainStates(): unknown[] | undefined {
    const isPlain = this.#all.every(({ logic }) => logic.plain);
    return isPlain ? this.#all.map(({ state }) => state) : undefined;
  }

  /** False, with nothing changed, if one cannot follow the changes. */
  adopt(states: readonly unknown[], { added, retired }: ArmChanges): boolean {
    const affected = added ? this.#all : retired ? [this.learner] : [];
    if (!affected.every(({ logic }) => logic.carryOver)) return false;
    this.#all.forEach((member, i) => {
      member.state = i < affected.length ? member.logic.carryOver!(states[i]) : states[i];
    });
    return true;
  }

  tell(event: AgentEvent): void {
    for (let i = 0; i < this.#all.length; i++) tell(this.#all[i], event);
  }

  hear(notice: Notice): void {
    for (const member of this.wrappers) {
      if (member.reserving?.hear) member.state = member.reserving.hear(member.state, notice);
    }
  }

  measure(settled: MetricSettled): void {
    for (const member of this.#all) {
      if (member.logic.measure) member.state = member.logic.measure(member.state, settled);
    }
  }

  reserve(decision: PendingDecision): void {
    for (let i = 0; i < this.wrappers.length; i++) {
      const member = this.wrappers[i];
      if (member.reserving?.reserve) {
        member.state = member.reserving.reserve(member.state, decision);
      }
    }
  }

  /** Where feedback is `late`, they hear of a decision only now. The learner never hears of a spoiled one. */
  settle(decision: SettledDecision, shown: EpisodeCompleted, late: boolean): void {
    const { proposed, reviewed, committed, outcome } = decision;
    for (let i = outcome.spoiled ? 1 : 0; i < this.#all.length; i++) {
      const member = this.#all[i];
      if (late) {
        tell(member, proposed);
        for (let j = 0; j < reviewed.length; j++) tell(member, reviewed[j]);
        tell(member, committed);
      }
      tell(member, shown);
      if (member.reserving?.settle) {
        member.state = member.reserving.settle(member.state, decision);
      }
    }
  }
}

function tell(member: Member, event: AgentEvent): void {
  member.state = member.logic.evolve(member.state, event);
}
