import {
  type AgentEvent,
  type EpisodeCompleted,
  type EventOf,
  type PolicyCommitted,
  type PolicyProposed,
  UNNUMBERED,
} from "../events/events.ts";
import type { MetricSettled, Notice, TrialEvent } from "../events/notices.ts";
import { baselineIn, type Context } from "../model/context.ts";
import { admitting } from "../model/playable.ts";
import { deterministic, frozen, type Policy, samePolicy } from "../model/policy.ts";
import { isUsed } from "../runtime/random.ts";
import { type ArmFindings, type ArmRulebook, confined, leansOn, rulebookOf } from "./arm_rules.ts";
import type { ArmRules, Candidate, Proposal } from "./logic.ts";
import { type ArmChanges, Members } from "./members.ts";
import { Pipeline } from "./pipeline.ts";
import { loggedDecision, operatorsAgree, Review, type Reviewers } from "./review.ts";
import { type AgentOptions, type SetUpWrapper, setUpWrappers } from "./set_up.ts";
import { UnknownReads } from "./setting.ts";
import {
  type Backlog,
  type PendingDecision,
  type SettledDecision,
  Settlement,
  type SettlementState,
} from "./settlement.ts";
import type { Decision, WrapperStatus } from "./wrapper.ts";

/** An agent's whole state, as plain data. It is a cache: the events would rebuild it. */
export interface AgentSnapshot {
  /** The learner's, and then each wrapper's. */
  readonly states: readonly unknown[];
  readonly settlement: SettlementState;
  readonly findings?: ArmFindings;
}

/**
 * A learner and its wrappers. It needs no environment, clock or file, so a simulator and a live
 * service drive the same one. Deciding changes nothing: a driver asks it to `propose` and then to
 * `commit`, and gives the events of each back to `evolve`, as it later gives the outcome.
 */
export class Agent {
  readonly wrappers: readonly SetUpWrapper[];
  /** The latest logged episode in which the plain operators, asked again, chose otherwise. */
  unrepeatedEpisode = 0;
  readonly #options: AgentOptions;
  readonly #pipeline: Pipeline;
  readonly #reviewing: Reviewers;
  readonly #reads = new UnknownReads();
  readonly #members: Members;
  readonly #settlement: Settlement;
  /** In a bandit, unless it goes on from an earlier release's log. */
  #rulebook: ArmRulebook | undefined;
  #earlierDecisions = 0;
  /** Whether lots have been drawn for the decision under way. */
  #drawn = false;
  /** The arms that its request excludes. */
  #excluded: readonly number[] | undefined;
  #onSettled: ((decision: SettledDecision) => void) | undefined;
  /** The last proposal's scores, which are in no event. */
  #scores: Proposal["scores"];
  /** Whether a rebuilt agent could ask for them again. If not, plain operators never see them. */
  #scoresRepeat = false;
  /** The last episode that it proposed for. The events of a later one come from a log. */
  #asked = 0;
  /** The events so far of such a decision, which wait until the operators have had its candidate. */
  #recalled: AgentEvent[] = [];

  constructor(options: AgentOptions, backlog?: Backlog) {
    const { baseline, checks = [] } = options;
    const reads = this.#reads;
    this.#options = options;
    this.#pipeline = new Pipeline([...options.wrappers ?? [], ...checks], baseline);
    const { definitions, hasPlain } = this.#pipeline;
    const own = definitions.length - checks.length;
    this.wrappers = [definitions.slice(0, own), definitions.slice(own)]
      .flatMap((sharingDelta) => setUpWrappers(sharingDelta, options, reads));
    const admit = admitting(options.problem);
    this.#reviewing = { wrappers: this.wrappers, baseline, hasPlain, admit, logsPlain: true };
    if (hasPlain) frozen(baseline);
    this.#members = new Members(options, this.wrappers, reads, admit);
    this.#rulebook = rulebookOf(options, definitions);
    this.#settlement = new Settlement({
      made: (decision) => this.#members.reserve(decision),
      settled: (decision) => this.#settle(decision),
    }, backlog);
  }

  /** How many decisions it has taken in. */
  get made(): number {
    return this.#settlement.state.made;
  }

  /** How many of them have settled. */
  get settled(): number {
    return this.#settlement.state.settled;
  }

  /** Whether plain operators stand among its wrappers. */
  get hasPlainOperators(): boolean {
    return this.#pipeline.hasPlain;
  }

  /** Decides as for a log of this format. Before 3, a plain operator's choice was no event. */
  continueFormat(version: number): void {
    this.#reviewing.logsPlain = version >= 3;
  }

  /** Counts its first `decisions` as 0.1.0 did. By default that is all, and arms have no rules. */
  continueEarlierRelease(decisions: number = Infinity): void {
    this.#earlierDecisions = decisions;
    if (decisions === Infinity) this.#rulebook = undefined;
  }

  /** Tells a driver of each decision as it settles. */
  onSettled(listener: (decision: SettledDecision) => void): void {
    this.#onSettled = listener;
  }

  get #rules(): ArmRules | undefined {
    return this.#excluded ? this.#rulebook?.without(this.#excluded) : this.#rulebook?.rules;
  }

  get #finishedWith(): number | undefined {
    return this.#rulebook?.findings.finishedWith;
  }

  /** Asks the learner for the next episode's policy. */
  propose(
    context?: Context,
    excluded?: readonly number[],
  ): PolicyProposed | Promise<PolicyProposed> {
    this.#excluded = excluded;
    const episode = this.made + 1;
    if (!this.#options.late && this.settled < this.made) {
      throw new Error(`episode ${this.made} has no outcome, and this agent was told none is late`);
    }
    const { logic, state, randomFor } = this.#members.learner;
    const random = randomFor(episode);
    const winner = this.#finishedWith;
    const proposal = winner === undefined
      ? logic.decide(state, episode, random, context, this.#rules)
      : { policy: deterministic([[winner]]) };
    this.#drawn = isUsed(random);
    return proposal instanceof Promise
      ? proposal.then((made) => this.#proposed(made, episode, context, false))
      : this.#proposed(proposal, episode, context, logic.plain === true);
  }

  /** Passes a proposal through the wrappers. The last of the events is `PolicyCommitted`. */
  commit(proposal: PolicyProposed): AgentEvent[] {
    const { episode, policy: proposed, context } = proposal;
    const isReviewed = (this.wrappers.length > 0 || this.hasPlainOperators) &&
      this.#finishedWith === undefined;
    if (!isReviewed) return [this.#committed(episode, "learner", proposed)];
    const { events, baseline, candidate } = this.#review(
      proposal,
      (place, candidate) => this.#decide(place, candidate, context),
    );
    // An arm that a wrapper brought in may be what pays for the rest, so none of it is safe to play.
    const policy = this.#rules && leansOn(candidate.policy, this.#rules)
      ? baseline
      : candidate.policy;
    const source = policy === proposed
      ? "learner"
      : samePolicy(policy, baseline)
      ? "baseline"
      : "wrapper";
    events.push(this.#committed(episode, source, policy));
    return events;
  }

  #committed(episode: number, source: PolicyCommitted["source"], policy: Policy): PolicyCommitted {
    const committed = {
      seq: UNNUMBERED,
      type: "PolicyCommitted",
      episode,
      source,
      policy,
    } as const;
    return this.#drawn && this.#rulebook ? { ...committed, drawn: true } : committed;
  }

  /** Takes in an event of its own, or a final outcome. Outcomes may come in any order. */
  evolve(event: AgentEvent): void {
    if (
      this.hasPlainOperators && event.episode > this.#asked && event.type !== "EpisodeCompleted" &&
      this.#finishedWith === undefined
    ) {
      this.#recalled.push(event);
      if (event.type === "PolicyCommitted") this.#recall(this.#recalled.splice(0), event);
      return;
    }
    if (!this.#options.late && event.type !== "EpisodeCompleted") {
      this.#members.tell(event);
      this.#tellOperators(event);
    }
    this.#settlement.evolve(event);
  }

  /** Gives the wrappers news that waits for no decision to settle. */
  hear(notice: Notice): void {
    this.#members.hear(notice);
  }

  /** Takes in one named metric of a decision. */
  measure(settled: MetricSettled): void {
    this.#members.measure(settled);
  }

  /** Takes in what the comparisons of the arms have found. */
  hearVerdict(event: TrialEvent | EventOf<"RunFinished">): void {
    this.#rulebook?.hear(event);
  }

  /** Where each wrapper stands; undefined for one that does not say. */
  reports(): (WrapperStatus | undefined)[] {
    return this.#members.wrappers.map(({ reserving, state }) =>
      reserving?.report?.(state, this.#rulebook?.rules)
    );
  }

  /** A copy of its state; undefined if a component's is not plain, and must come from the events. */
  saveAs<Copy>(copy: (snapshot: AgentSnapshot) => Copy): Copy | undefined {
    const states = this.#members.plainStates;
    if (this.hasPlainOperators || !states) return undefined;
    return copy({ states, settlement: this.#settlement.state, findings: this.#rulebook?.findings });
  }

  /**
   * Goes on from what an agent with the same options saved, and keeps that data. Arms may since have
   * been added, or retired or brought back, which only the learner is told. False, with nothing
   * changed, if a component cannot follow that.
   */
  adopt(
    { states, settlement, findings }: AgentSnapshot,
    changes: ArmChanges,
  ): boolean {
    if (!this.#members.adopt(states, changes)) return false;
    if (this.#rulebook && findings) this.#rulebook.findings = findings;
    this.#settlement.state = settlement;
    return true;
  }

  #proposed(
    given: Proposal,
    episode: number,
    context: Context | undefined,
    repeats: boolean,
  ): PolicyProposed {
    const usual = this.#options.baseline;
    const rules = this.#rules;
    const proposal = rules?.ruledOut.size ? confined(given, rules, usual) : given;
    const policy = proposal.policy === usual ? baselineIn(context, usual) : proposal.policy;
    this.#scores = proposal.scores;
    this.#scoresRepeat = repeats;
    this.#asked = episode;
    const type = "PolicyProposed";
    const proposed: PolicyProposed = context
      ? { seq: UNNUMBERED, type, episode, policy, context }
      : { seq: UNNUMBERED, type, episode, policy };
    if (this.#excluded) Object.assign(proposed, { excluded: this.#excluded });
    return proposal.spread ? Object.assign(proposed, { spread: proposal.spread }) : proposed;
  }

  #review({ episode, policy, context }: PolicyProposed, decide: Review["decide"]): Review {
    const candidate = { episode, policy, scores: this.#scores, context };
    const baseline = baselineIn(context, this.#options.baseline);
    const review = new Review(this.#reviewing, candidate, baseline, decide);
    try {
      this.#pipeline.send(review.shown(this.#scoresRepeat ? this.#scores : undefined), review);
    } finally {
      this.#reads.refuse();
    }
    return review;
  }

  #decide(place: number, candidate: Candidate, context: Context | undefined): Decision {
    const { logic, state, randomFor } = this.#members.wrappers[place];
    const random = randomFor(candidate.episode);
    const decision = logic.decide(state, candidate, random, context, this.#rules);
    this.#drawn ||= isUsed(random);
    return decision;
  }

  /**
   * Rebuilds the state of plain operators, by sending a logged decision's candidate through them
   * again. Each wrapper passes on what the log says that it did.
   */
  #recall(events: readonly AgentEvent[], committed: PolicyCommitted): void {
    const [proposed, ...reviewed] = events.slice(0, -1) as [
      PolicyProposed,
      ...PendingDecision["reviewed"],
    ];
    const { episode, context } = proposed;
    this.#excluded = proposed.excluded;
    const { logic, state, randomFor } = this.#members.learner;
    const again = logic.plain
      ? logic.decide(state, episode, randomFor(episode), context, this.#rules)
      : undefined;
    if (again instanceof Promise) again.catch(() => {});
    this.#scores = again instanceof Promise ? undefined : again?.scores;
    this.#scoresRepeat = true;
    this.#asked = episode;
    this.evolve(proposed);
    const review = this.#review(
      proposed,
      (place, candidate) =>
        loggedDecision(this.wrappers[place], candidate, { proposed, reviewed, committed }) ??
          this.#decide(place, candidate, context),
    );
    if (!operatorsAgree(this.wrappers, review.events, reviewed)) this.unrepeatedEpisode = episode;
    for (const event of events.slice(1)) this.evolve(event);
  }

  #tellOperators(event: AgentEvent): void {
    if (this.#pipeline.events.observed) this.#pipeline.tell(frozen({ ...event }));
  }

  #settle(decision: SettledDecision): void {
    const { proposed, reviewed, committed, outcome } = decision;
    const shown = outcome.spoiled ? this.#atWorst(outcome) : outcome;
    if (outcome.episode <= this.#earlierDecisions) decision = { ...decision, isEarlier: true };
    this.#members.settle(decision, shown, this.#options.late ?? false);
    if (this.#options.late && this.hasPlainOperators) {
      for (const event of [proposed, ...reviewed, committed]) this.#tellOperators(event);
    }
    this.#tellOperators(shown);
    this.#onSettled?.(decision);
  }

  #atWorst(outcome: EpisodeCompleted): EpisodeCompleted {
    const [least] = this.#options.problem.rewardRange;
    return { ...outcome, rewards: outcome.rewards.map(() => least) };
  }
}
