import { type Lane, lanesOf } from "../../../actors/experiment/lanes.ts";
import { type Assignment, type Toss, tossFor } from "../../../actors/experiment/serve.ts";
import { type ExperimentState, pendingOf, settledOf } from "../../../actors/experiment/state.ts";
import { reportOn } from "../../../actors/experiment/unit_report.ts";
import {
  type AgentEvent,
  type PolicyCommitted,
  type PolicyProposed,
  UNNUMBERED,
} from "../../../streams/events/events.ts";
import type { ArmServed } from "../../../streams/events/live.ts";
import type { Context } from "../../../streams/model/context.ts";
import type { Encoding } from "../../define/data/encoding.ts";
import { encodingIn } from "../../define/experiment/encoding.ts";
import type { Decided } from "../calls/api.ts";
import { contextOf, eachOf, type Question } from "../calls/requests.ts";
import { messageOf } from "../stores/open.ts";
import type { MaybePromise } from "../stores/store.ts";
import { TimeSlice } from "../../support/time_slice.ts";
import { PATIENCE, within } from "./patience.ts";
import { demandCandidates, excludedBy } from "./questions.ts";
import type { Recorder } from "./recorder.ts";
import type { RequestCounter } from "./request_counter.ts";
import type { Restored } from "./restore.ts";

const seq = UNNUMBERED;

/** The decisions of a turn's units, by their hashes. */
export type Known = Map<string, Assignment>;

/** Gives units their arms. */
export class Decider {
  /** Why new units get the baseline, since the agent last decided. Deciding changes nothing. */
  fault: string | null = null;
  /** Since when the learner has owed an answer that nobody waits for. It is asked nothing meanwhile. */
  stuckSince: number | undefined;
  readonly actions: Map<string, number>;
  readonly #standing: ExperimentState;
  readonly #lanes: readonly Lane[];
  readonly #toss: Toss;
  readonly #encoding: Encoding | undefined;
  #at = 0;
  /** Whether the learner's last answer came too late. Nobody waits for it until one is in time. */
  #wasLate = false;

  /** `referee` brings the verdicts up to date. */
  constructor(
    readonly restored: Restored,
    readonly recorder: Recorder,
    readonly requests: RequestCounter,
    readonly referee: () => void,
  ) {
    const standing = this.#standing = restored.standing;
    this.actions = new Map(standing.arms.map(({ arm }, action) => [arm, action]));
    this.#lanes = lanesOf(standing.header);
    this.#toss = tossFor(standing);
    this.#encoding = encodingIn(standing.header.spec, standing.categories);
  }

  /** `units` are the questions' units, as hashes. It waits only for a learner or a long array. */
  decide(
    questions: readonly Question[],
    units: readonly string[],
    known: Known,
    at: number,
  ): MaybePromise<Decided[]> {
    const { standing, timed } = this.restored;
    this.#at = at;
    const isRunning = standing.state === "running";
    const isDecided = units.map((unit) => known.get(unit) !== undefined);
    if (isRunning && standing.learner.kind === "caller") {
      demandCandidates(standing, this.actions, questions.filter((_, i) => !isDecided[i]));
    }
    const excluded = eachOf(questions, (one) => excludedBy(standing, this.actions, one));
    const contexts = isRunning ? this.#contextsOf(questions, isDecided) : [];
    const timeSlice = units.length > 1 ? new TimeSlice() : undefined;
    const from = (first: number): MaybePromise<Decided[]> => {
      for (let i = first; isRunning && this.stuckSince === undefined && i < units.length; i++) {
        if (known.get(units[i]) || pendingOf(standing) >= standing.maxPending) continue;
        if (timeSlice?.isDue) return timeSlice.giveWay().then(() => timed(() => from(i)));
        this.referee();
        const proposed = this.#propose(questions[i], contexts[i], excluded[i]);
        if (proposed instanceof Promise) {
          return proposed.then((made) =>
            timed(() => (this.#serve(made, units[i], known), from(i + 1)))
          );
        }
        this.#serve(proposed, units[i], known);
      }
      return units.map((unit, i) => this.#answer(known.get(unit), isDecided[i], questions[i]));
    };
    return timed(() => from(0));
  }

  /** A unit that has its arm needs no context. */
  #contextsOf(questions: readonly Question[], isDecided: boolean[]): (Context | undefined)[] {
    const encoding = this.#encoding;
    if (!encoding) return [];
    return eachOf(
      questions,
      (one, i) => isDecided[i] ? undefined : contextOf(one, encoding, this.requests.unseen),
    );
  }

  #propose(
    { candidate, exclude }: Question,
    context?: Context,
    excluded?: number[],
  ): MaybePromise<PolicyProposed | undefined> {
    const { live } = this.restored;
    if (candidate !== undefined) {
      const action = this.#enter(candidate);
      live.nominate(exclude?.includes(candidate) ? this.#standing.baselineArm : action);
    }
    try {
      const proposed = live.agent.propose(context, excluded);
      return proposed instanceof Promise ? this.#awaited(proposed) : proposed;
    } catch (error) {
      return this.#failed(error);
    }
  }

  async #awaited(proposing: Promise<PolicyProposed>): Promise<PolicyProposed | undefined> {
    const ending = proposing.catch((error) => this.#failed(error) ?? null);
    const askedAt = performance.now();
    ending.then(() => this.#wasLate = performance.now() - askedAt >= PATIENCE);
    const proposed = await within(ending, this.#wasLate ? 0 : PATIENCE);
    if (proposed !== undefined) return proposed ?? undefined;
    this.fault = `its learner took over ${PATIENCE / 1000} seconds to answer`;
    this.stuckSince = this.#at;
    ending.then(() => this.stuckSince = undefined);
  }

  #failed(error: unknown): undefined {
    this.fault = `its agent failed: ${messageOf(error)}`;
    // A stream that has failed is over, so the agent must be rebuilt.
    if (this.restored.live.agent.hasPlainOperators) throw error;
  }

  #serve(proposed: PolicyProposed | undefined, unit: string, known: Known): void {
    if (!proposed) return;
    let events: AgentEvent[];
    let served: ArmServed;
    try {
      events = this.restored.live.agent.commit(proposed);
      served = this.#toss(events.at(-1) as PolicyCommitted, unit, this.#at);
    } catch (error) {
      return this.#failed(error);
    }
    this.fault = null;
    this.restored.dispatcher.drain([proposed, ...events, served]);
    known.set(unit, this.recorder.uncommitted.units.at(-1)!);
  }

  /** The arm to propose for a caller's candidate. */
  #enter(arm: string): number {
    const { arms, baselineArm } = this.#standing;
    const action = this.actions.get(arm) ?? arms.length;
    if (action === arms.length) {
      this.actions.set(arm, action);
      this.restored.dispatcher.drain([{
        seq,
        type: "ArmAdded",
        at: this.#at,
        action,
        arm,
        value: arm,
      }]);
    }
    return arms[action].retired ? baselineArm : action;
  }

  #answer(assignment: Assignment | undefined, isRepeat: boolean, { exclude }: Question): Decided {
    const standing = this.#standing;
    const { state, arms, baselineArm, finishedWith, doubt, trial } = standing;
    const isSettled = assignment !== undefined && assignment.episode <= settledOf(standing);
    const stands = assignment && state === "running" && !arms[assignment.action].retired &&
      !trial?.arms.get(assignment.action)?.dropped && !(isSettled && doubt !== null);
    if (!assignment) this.requests.unrecorded();
    else if (isRepeat) this.requests.repeated(assignment.episode, isSettled);
    if (assignment && !stands && !isSettled && state !== "finished") {
      this.#noteBaselineShown(assignment);
    }
    // A unit whose arm is out of stock still counts for that arm: that is part of what it is worth.
    const chosen = stands ? assignment.action : finishedWith ?? baselineArm;
    const action = exclude?.includes(arms[chosen].arm) ? baselineArm : chosen;
    const { arm, value } = arms[action];
    const decision = assignment && state !== "finished" ? assignment.episode : null;
    const answer = {
      arm,
      // A caller in this process could otherwise change what everyone is served.
      value: typeof value === "object" ? structuredClone(value) : value,
      probability: stands && action === chosen ? assignment.probability : 1,
      decision,
    };
    if (!this.#lanes.some(({ graded = 1 }) => graded < 1)) return answer;
    const grade = this.#lanes.filter(({ graded = 1, isGraded }) =>
      graded < 1 && decision !== null && isGraded(decision)
    );
    return { ...answer, grade: grade.map(({ name }) => name) };
  }

  #noteBaselineShown(assignment: Assignment): void {
    const { episode, report } = assignment;
    const isOpen = ({ index, metric }: Lane): boolean =>
      episode > this.#standing.tallies[index].settled && !reportOn(report, metric)?.final;
    if (report?.fallback || !this.#lanes.some(isOpen)) return;
    this.recorder.report(assignment, { seq, type: "BaselineShown", episode, at: this.#at });
  }
}
