import type { PolicyProposed } from "../events/events.ts";
import { bet, type Bets, noBets } from "../model/betting.ts";
import { demand } from "../model/errors.ts";
import { isBelow } from "../model/floor.ts";
import { type MarkovPolicy, samePolicy } from "../model/policy.ts";

/** What a ratchet's contest is judged by. */
export interface ContestTerms {
  readonly floor: number;
  /** The least return. */
  readonly least: number;
  /** About how far a good policy's value stands above that. */
  readonly scale: number;
  /** The δ of all the trials together. */
  readonly delta: number;
}

/** A frozen policy, and what its own returns have proven. */
export interface Entrant {
  readonly policy: MarkovPolicy;
  /** The episode in which the learner proposed it, which names it; 0 for the baseline. */
  readonly proposedAt: number;
  /** Absent for a baseline whose value is known. */
  readonly bets: Bets | undefined;
  /** The greatest lower bound on its value so far. */
  low: number;
  mean: number;
}

/** The champion, its challenger, and the evidence for the next one. */
export interface Contest {
  champion: Entrant;
  trial: Entrant | undefined;
  /** How many trials have begun. */
  trials: number;
  /** The latest returns of the learner's own proposals since the last trial began. */
  recent: number[];
  latest: PolicyProposed | undefined;
}

/** A trial begins when this many of the learner's own returns beat the champion's mean. */
const TO_BEGIN = 4;

/** A trial is not dropped before it has had this many plays. */
const TO_DROP = 8;

/** The baseline is the first champion. If its value is not `known`, it is bounded at `delta`. */
export function newContest(
  { least, scale }: ContestTerms,
  baseline: MarkovPolicy,
  known: number | undefined,
  delta: number,
): Contest {
  const bets = known === undefined ? noBets(scale, delta) : undefined;
  const low = known ?? least;
  const champion = { policy: baseline, proposedAt: 0, bets, low, mean: low };
  return { champion, trial: undefined, trials: 0, recent: [], latest: undefined };
}

export function addReturn(entrant: Entrant, { least }: ContestTerms, reward: number): void {
  const valid = Number.isFinite(reward) && !isBelow(reward, least);
  if (!valid) demand(false, "a return", reward, `${least} or more, as ratchet was told`);
  const { bets } = entrant;
  if (!bets) return;
  bet(bets, reward - least, 0);
  entrant.mean = least + bets.sum / bets.count;
  entrant.low = Math.max(entrant.low, least + bets.lower / bets.count);
}

/**
 * Ends or begins a trial, after a settled episode; `own` is its return if it played the learner's
 * proposal. These rules affect regret alone: a promoted champion's bound reaches the floor.
 */
export function advance(
  contest: Contest,
  terms: ContestTerms,
  own: number | undefined,
  firstLow: (policy: MarkovPolicy) => number,
): void {
  const { champion, trial, recent, latest } = contest;
  if (trial) return judge(contest, trial, terms);
  if (own === undefined || !latest) return;
  if (recent.push(own) > TO_BEGIN) recent.shift();
  if (recent.length < TO_BEGIN) return;
  if (recent.reduce((sum, one) => sum + one) / recent.length <= champion.mean) return;
  const policy = latest.policy as MarkovPolicy;
  if (samePolicy(policy, champion.policy)) return;
  const k = ++contest.trials;
  const bets = noBets(terms.scale, terms.delta / (k * (k + 1)));
  const low = firstLow(policy);
  contest.trial = { policy, proposedAt: latest.episode, bets, low, mean: terms.least };
  contest.recent = [];
}

function judge(contest: Contest, trial: Entrant, { floor }: ContestTerms): void {
  const { champion } = contest;
  const halfway = (floor + champion.low) / 2;
  const better = trial.low > champion.low || (trial.low > halfway && trial.mean > champion.mean);
  // A baseline that is not yet proven has a low under the floor, and passing that is not enough.
  if (better && trial.low >= floor) {
    contest.champion = trial;
    contest.trial = undefined;
  } else if (trial.bets!.count >= TO_DROP && trial.mean < champion.mean) contest.trial = undefined;
}
