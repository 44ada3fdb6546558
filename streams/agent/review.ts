import { type AgentEvent, type MixtureChosen, UNNUMBERED } from "../events/events.ts";
import { baselineIn } from "../model/context.ts";
import { InputError } from "../model/errors.ts";
import type { Admit } from "../model/playable.ts";
import { frozen, type Policy, samePolicy } from "../model/policy.ts";
import type { Candidate } from "./logic.ts";
import type { Passage } from "./pipeline.ts";
import type { SetUpWrapper } from "./set_up.ts";
import { choiceBy, type PendingDecision } from "./settlement.ts";
import type { Decision } from "./wrapper.ts";

/** What the reviews of one agent have in common. */
export interface Reviewers {
  readonly wrappers: readonly SetUpWrapper[];
  /** The baseline of their setting, which stands for that of each context. */
  readonly baseline: Policy;
  /** Whether plain operators stand among them. */
  readonly hasPlain: boolean;
  readonly admit: Admit;
  /** Whether the choices of those are events, as they are from format 3 on. */
  logsPlain: boolean;
}

/**
 * One candidate's way through the wrappers. It keeps its own record of the candidate, so whatever
 * differs when that comes back from the stream is a plain operator's doing.
 */
export class Review implements Passage {
  readonly events: AgentEvent[] = [];

  constructor(
    readonly reviewers: Reviewers,
    public candidate: Candidate,
    readonly baseline: Policy,
    readonly decide: (place: number, candidate: Candidate) => Decision,
  ) {}

  /** The candidate as operators get it: a copy, with nothing in it that they could edit. */
  shown(scores: Candidate["scores"]): Candidate {
    const { episode, policy, context } = this.candidate;
    if (!this.reviewers.hasPlain) return this.candidate;
    return { episode, policy: frozen(policy), scores, ...context && { context: frozen(context) } };
  }

  atWrapper(place: number, arrived: Candidate): Candidate {
    if (this.reviewers.hasPlain) this.#checkPlain(place, arrived);
    const { definition, setting: { name } } = this.reviewers.wrappers[place];
    const choice = this.#choose(name, this.decide(place, this.candidate));
    if (definition.vetoOnly && choice !== "candidate" && choice !== "baseline") {
      const { episode } = this.candidate;
      throw new Error(`${name} is declared vetoOnly, but made a new policy in decision ${episode}`);
    }
    return this.shown(choice === "candidate" ? arrived.scores : undefined);
  }

  atEnd(arrived: Candidate): void {
    if (this.reviewers.hasPlain) this.#checkPlain(this.reviewers.wrappers.length, arrived);
  }

  /** Takes in what the operators before this place did. RxJS does not tell them apart. */
  #checkPlain(place: number, { policy, scores, compared }: Candidate): void {
    const { candidate, reviewers: { wrappers, baseline: usual, admit, logsPlain } } = this;
    const name = place > 0
      ? `operator after ${wrappers[place - 1].setting.name}`
      : `operator${wrappers.length > 0 ? ` before ${wrappers[0].setting.name}` : ""}`;
    const when = `in decision ${candidate.episode}`;
    if (policy !== candidate.policy) admit(policy, `the ${name}`, candidate.episode);
    if (policy === usual) policy = this.baseline;
    if (place === 0 && !logsPlain) this.candidate = { ...candidate, policy };
    else if (!samePolicy(policy, candidate.policy)) {
      const vetoes = samePolicy(policy, this.baseline);
      if (place > 0 && !vetoes) {
        throw new InputError(
          `the ${name} changed the policy ${when}, which would undo that wrapper's check. After a ` +
            `wrapper an operator may only pass the candidate or the baseline; put it first`,
        );
      }
      this.#choose(name, {
        policy: vetoes ? this.baseline : policy,
        compared: { ...NOTHING, ...compared },
      });
    }
    // An operator before the wrappers stands in for the learner, whose scores it may also change.
    if (place === 0) this.candidate = { ...this.candidate, scores: scores ?? candidate.scores };
  }

  /** Checks an answer, adds its events, and makes its policy the candidate. */
  #choose(
    wrapper: string,
    { policy: named, compared, bounds, report }: Decision,
  ): MixtureChosen["choice"] {
    const { events, baseline, candidate: { episode, context } } = this;
    // A wrapper that knows nothing of contexts vetoes by naming the baseline of its setting.
    const policy = named === this.reviewers.baseline ? baseline : named;
    const choice = choiceOf(policy, this.candidate.policy, baseline);
    for (const term in compared) {
      if (!Number.isFinite(compared[term])) throw notFinite(wrapper, compared[term], term, episode);
    }
    for (const { bound, of, lcb } of bounds ?? []) {
      if (!Number.isFinite(lcb)) throw notFinite(wrapper, lcb, `the ${bound} bound`, episode);
      events.push({ seq: UNNUMBERED, type: "LCBComputed", episode, wrapper, bound, of, lcb });
    }
    const mixed = choice === policy.kind && "weight" in policy;
    events.push({
      seq: UNNUMBERED,
      type: "MixtureChosen",
      episode,
      wrapper,
      choice,
      weight: mixed ? policy.weight : choice === "candidate" ? 1 : 0,
      step: mixed && policy.kind === "step-mixture" ? policy.step : null,
      compared,
      ...report && { report },
    });
    if (choice !== "candidate") this.candidate = { episode, policy, scores: undefined, context };
    return choice;
  }
}

/**
 * What a wrapper passed on in a logged decision; what was played, if it came with a later fork.
 * Undefined for a policy that it made and another vetoed, which is nowhere in the log.
 */
export function loggedDecision(
  { definition, setting: { name, baseline } }: SetUpWrapper,
  candidate: Candidate,
  decision: PendingDecision,
): Decision | undefined {
  const { proposed: { context }, committed: { policy: played } } = decision;
  const vetoed = samePolicy(played, baselineIn(context, baseline));
  const choice = choiceBy(name, decision)?.choice ??
    (vetoed ? "baseline" : "other");
  if (choice === "baseline") return { policy: baseline, compared: NOTHING };
  if (choice === "candidate" || definition.vetoOnly) {
    return { policy: candidate.policy, compared: NOTHING };
  }
  return vetoed ? undefined : { policy: played, compared: NOTHING };
}

/** Whether the plain operators chose alike in two reviews of one candidate. */
export function operatorsAgree(
  wrappers: readonly SetUpWrapper[],
  ...reviews: [readonly AgentEvent[], readonly AgentEvent[]]
): boolean {
  const [one, other] = reviews.map((events) =>
    events.filter((event) => event.type === "MixtureChosen")
      .filter(({ wrapper }) => !wrappers.some(({ setting }) => setting.name === wrapper))
      .map(({ wrapper, choice }) => `${wrapper}: ${choice}`).join()
  );
  return one === other;
}

/** What is logged for an operator that gives no numbers. */
const NOTHING = { have: 0, need: 0 };

function choiceOf(policy: Policy, candidate: Policy, baseline: Policy): MixtureChosen["choice"] {
  if (policy === candidate) return "candidate";
  if (policy === baseline) return "baseline";
  return "weight" in policy ? policy.kind : "other";
}

function notFinite(wrapper: string, value: number, what: string, episode: number): Error {
  return new Error(
    `${wrapper} got ${value} for ${what} in decision ${episode}; it must be a finite number`,
  );
}
