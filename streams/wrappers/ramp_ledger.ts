import { bet, type Bets, noBets } from "../model/betting.ts";

/** What a ramp's ledger is kept by. */
export interface RampTerms {
  /** c = 1 − α: the share of the baseline's value to keep. */
  readonly keep: number;
  /** R, the greatest return. The least is 0. */
  readonly most: number;
  /** B, at least the baseline's value at every decision. */
  readonly baselineAtMost: number;
  /** The least share of decisions that go to the baseline. */
  readonly holdout: number;
  readonly allowance: number;
  readonly delta: number;
  /** The chance that its bets against B ever refute a B that is right; 0.001 by default. */
  readonly doubtLevel?: number;
}

/** What ramp has proven, and what it has staked on decisions that are pending. */
export interface RampLedger {
  /** A lower bound on the slack of the settled decisions. */
  past: number;
  pending: number;
  /** Σ max(0, c − κ) over the pending decisions. Times B, it is the most that they can lose. */
  exposure: number;
  /** B; or R, once the baseline's returns have refuted B. */
  atMost: number;
  /** The settled returns that the baseline earned. */
  baselineCount: number;
  baselineSum: number;
  readonly slack: Bets;
  readonly gain: Bets;
  readonly loss: Bets;
  /** The wealth of each bet against B. */
  readonly doubts: Float64Array;
  /** With a floor for each segment: their ledgers. This one then holds their totals, and the gain. */
  readonly segments?: readonly RampLedger[];
}

/** Savings of this many greatest returns halve the baseline's share. */
const PATIENCE = 20;

/** The stakes of the bets against B, and the chance that they ever refute a B that is right. */
const DOUBT_STAKES = [0.5, 0.1, 0.02, 0.004];
const DOUBT_LEVEL = 0.001;

/** The terms of each of this many segments' ledgers, which share all that is spent equally. */
export function segmentTerms(terms: RampTerms, count: number): RampTerms {
  const { allowance, delta, doubtLevel = DOUBT_LEVEL } = terms;
  const shares = { allowance: allowance / count, delta: delta / count };
  return { ...terms, ...shares, doubtLevel: doubtLevel / count };
}

/** Changes a segment's ledger, and keeps the totals in step. */
export function changeSegment(whole: RampLedger, ledger: RampLedger, change: () => void): void {
  const { past, pending, exposure } = ledger;
  change();
  whole.past += ledger.past - past;
  whole.pending += ledger.pending - pending;
  whole.exposure = whole.pending > 0 ? whole.exposure + ledger.exposure - exposure : 0;
  whole.atMost = Math.max(whole.atMost, ledger.atMost);
}

export function newRampLedger({ baselineAtMost, allowance, delta }: RampTerms): RampLedger {
  return {
    past: allowance,
    pending: 0,
    exposure: 0,
    atMost: baselineAtMost,
    baselineCount: 0,
    baselineSum: 0,
    slack: noBets(baselineAtMost, delta),
    gain: noBets(baselineAtMost, delta / 2),
    loss: noBets(baselineAtMost, delta / 2),
    doubts: new Float64Array(DOUBT_STAKES.length),
  };
}

/**
 * κ, the baseline's share of the next decision. Only the first limit is needed for safety. The
 * second spreads the savings over the pending decisions, and the third keeps one lucky return of a
 * rarely played baseline from undoing the evidence.
 */
export function baselineShare(ledger: RampLedger, terms: RampTerms): number {
  const { keep, most, holdout } = terms;
  const { past, pending, exposure, atMost, segments } = ledger;
  if (segments) return meanShare(segments, terms);
  const room = Math.min(
    past / atMost - exposure,
    past / ((pending + 1) * atMost),
    keep - keep / (1 + past / (PATIENCE * most)),
  );
  return Math.max(holdout, keep - Math.max(0, room));
}

/** The segments' shares, each weighted by the traffic that it has had. */
function meanShare(segments: readonly RampLedger[], terms: RampTerms): number {
  let [total, decisions] = [0, 0];
  for (const ledger of segments) {
    const count = ledger.slack.count + ledger.pending;
    total += count * baselineShare(ledger, terms);
    decisions += count;
  }
  return decisions > 0 ? total / decisions : baselineShare(segments[0], terms);
}

/** A lower bound on the slack of all decisions so far, with the pending ones at their worst. */
export function slackAtLeast({ past, exposure, atMost, segments }: RampLedger): number {
  if (segments) return segments.reduce((sum, ledger) => sum + slackAtLeast(ledger), 0);
  return past - exposure * atMost;
}

export function reserveShare(ledger: RampLedger, { keep }: RampTerms, share: number): void {
  ledger.pending++;
  ledger.exposure += Math.max(0, keep - share);
}

/**
 * Settles a decision that gave the baseline this share. `weight` is 1 over the chance that its
 * return was the baseline's, or 0 if it was not. `centre + weight·(reward − centre)` then has the
 * mean V0, whatever that is at the time (Waudby-Smith et al. 2022). The gain is added to that of
 * `whole`: one bet on all segments is far tighter than the sum of one on each.
 */
export function settleShare(
  ledger: RampLedger,
  terms: RampTerms,
  share: number,
  weight: number,
  reward: number,
  whole: RampLedger = ledger,
): void {
  const { keep, most, allowance } = terms;
  const centre = ledger.baselineSum / (ledger.baselineCount + 1);
  const control = centre + weight * (reward - centre);
  const highest = centre + (most - centre) / share;
  bet(ledger.slack, reward - keep * control, Math.min(-keep * centre, most - keep * highest));
  bet(whole.gain, reward - control, Math.min(-centre, most - highest));
  bet(whole.loss, control - reward, -Math.max(most - centre, centre * (1 / share - 1)));
  if (weight > 0) {
    ledger.baselineCount++;
    ledger.baselineSum += reward;
  }
  const exposed = Math.max(0, keep - share);
  ledger.exposure = --ledger.pending > 0 ? Math.max(0, ledger.exposure - exposed) : 0;
  const proven = allowance + ledger.slack.lower;
  ledger.past = Math.max(ledger.past - exposed * ledger.atMost, proven);
  if (ledger.atMost < most && refutes(ledger, weight * reward, terms.doubtLevel)) {
    // What was carried forward rested on B, so only what the bets proved still stands.
    ledger.atMost = most;
    ledger.past = proven;
  }
}

/**
 * Bets that V0 is above B, on a sample whose mean is V0. A share 1/(n(n + 1)) of the stake joins at
 * the nth decision, so that a baseline which rises late is still caught.
 */
function refutes(
  { doubts, atMost, slack: { count } }: RampLedger,
  sample: number,
  level: number = DOUBT_LEVEL,
): boolean {
  let wealth = 0;
  for (let j = 0; j < doubts.length; j++) {
    doubts[j] = (doubts[j] + 1 / (count * (count + 1))) *
      (1 + DOUBT_STAKES[j] * (sample / atMost - 1));
    wealth += doubts[j] / doubts.length;
  }
  return wealth >= 1 / level;
}
