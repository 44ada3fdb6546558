import { bet, type Bets, noBets } from "../model/betting.ts";
import { challenge, REFUTATION_LEVEL } from "../model/challenge.ts";
import { noneReported, type Reported } from "../model/reported.ts";

/** What a ramp's ledger is kept by. */
export interface RampTerms {
  /** 1 where higher is better, and −1 where lower is. */
  readonly sign: number;
  /** c, the multiple of the baseline's value to keep: 1 − α, or 1 + α where lower is better. */
  readonly keep: number;
  /** The baseline's share at which a decision can lose nothing: c, or 1 where lower is better. */
  readonly free: number;
  /** The least and R, the greatest return. Under a floor the least is taken to be 0. */
  readonly least: number;
  readonly most: number;
  /** B, at least the baseline's value at every decision; or where lower is better, the candidate's. */
  readonly baselineAtMost: number;
  /** q, the share of decisions that are measured. */
  readonly graded: number;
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
  /** Σ max(0, `free` − κ) over the pending decisions. Times B, it is the most that they can lose. */
  exposure: number;
  /** B; or R, once the baseline's returns have refuted B. */
  atMost: number;
  refuted: boolean;
  /** What the pending decisions can lose beyond `exposure`·B, having been made under another B. */
  earlier: number;
  /** The settled units' whole rewards, turned so that more is better. Only a part may have counted. */
  readonly reported: Reported;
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

/** The stakes of the bets against B. */
const DOUBT_STAKES = [0.5, 0.1, 0.02, 0.004];

/** The terms of each of this many segments' ledgers, which share all that is spent equally. */
export function segmentTerms(terms: RampTerms, count: number): RampTerms {
  const { allowance, delta, doubtLevel = REFUTATION_LEVEL } = terms;
  const shares = { allowance: allowance / count, delta: delta / count };
  return { ...terms, ...shares, doubtLevel: doubtLevel / count };
}

export function newRampLedger({ baselineAtMost, allowance, delta }: RampTerms): RampLedger {
  return {
    past: allowance,
    pending: 0,
    exposure: 0,
    atMost: baselineAtMost,
    refuted: false,
    earlier: 0,
    reported: noneReported(),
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
export function baselineShare(ledger: RampLedger, terms: RampTerms, holdout: number): number {
  const { free, most } = terms;
  const { pending, exposure, atMost, earlier, segments } = ledger;
  if (segments) return meanShare(segments, terms, holdout);
  const past = Math.max(0, ledger.past + uncountedLoss(ledger, terms));
  const room = Math.min(
    (past - earlier) / atMost - exposure,
    past / ((pending + 1) * atMost),
    free - free / (1 + past / (PATIENCE * most)),
  );
  return Math.max(holdout, free - Math.max(0, room));
}

/** The segments' shares, each weighted by the traffic that it has had. */
function meanShare(segments: readonly RampLedger[], terms: RampTerms, holdout: number): number {
  let [total, decisions] = [0, 0];
  for (const ledger of segments) {
    const count = ledger.slack.count + ledger.pending;
    total += count * baselineShare(ledger, terms, holdout);
    decisions += count;
  }
  return decisions > 0 ? total / decisions : baselineShare(segments[0], terms, holdout);
}

/** A lower bound on the slack of all decisions so far, with the pending ones at their worst. */
export function slackAtLeast(ledger: RampLedger, terms: RampTerms): number {
  const { past, exposure, atMost, earlier, segments } = ledger;
  if (segments) return segments.reduce((sum, one) => sum + slackAtLeast(one, terms), 0);
  const proven = past - earlier - exposure * atMost;
  return Math.min(proven, Math.max(0, proven + uncountedLoss(ledger, terms)));
}

/**
 * The estimated slack of the rewards that came late or were clipped, if it is under 0. It only ever
 * takes savings away, so the proof stands.
 */
export function uncountedLoss({ reported, segments }: RampLedger, terms: RampTerms): number {
  if (segments) return segments.reduce((sum, one) => sum + uncountedLoss(one, terms), 0);
  return Math.min(0, (reported.uncounted - terms.keep * reported.baselineUncounted) / terms.graded);
}

/** Makes later decisions under another B. The pending ones keep theirs, and a refutation stands. */
export function changeLimit(ledger: RampLedger, limit: number): void {
  for (const one of ledger.segments ?? []) changeLimit(one, limit);
  const limits = ledger.segments?.map(({ atMost }) => atMost) ?? [limit];
  if (ledger.refuted) return;
  ledger.earlier += ledger.exposure * (ledger.atMost - limit);
  ledger.atMost = Math.max(...limits);
}

export function reserveShare(ledger: RampLedger, { free }: RampTerms, share: number): void {
  ledger.pending++;
  ledger.exposure += Math.max(0, free - share);
}

/** What came of a decision. */
export interface Settled {
  /** κ and B, as it was made. */
  readonly share: number;
  readonly atMost: number;
  /** 1 over the chance that its return was the baseline's, or 0 if it was not. */
  readonly weight: number;
  /** Null if it was not graded. */
  readonly value: number | null;
  /** Whether nothing was reported, so that the value is the default. */
  readonly silent?: boolean;
}

/**
 * Settles a decision. `centre + weight·(value − centre)` has the mean V0, whatever that is at the
 * time (Waudby-Smith et al. 2022). The gain is added to that of `whole`: one bet on all segments is
 * far tighter than the sum of one on each.
 */
export function settleShare(
  ledger: RampLedger,
  terms: RampTerms,
  settled: Settled,
  whole: RampLedger,
): void {
  const { share, weight, value, silent } = settled;
  const { sign, keep, most, graded, allowance } = terms;
  const centre = ledger.baselineSum / (ledger.baselineCount + 1);
  betOnGain(whole, terms, settled, centre);
  // An outage makes every arm as bad as can be, which must bank nothing.
  const counted = silent && sign < 0 && weight > 0 ? 0 : value ?? 0;
  // A goal with no floor may be negative.
  const lowest = Math.min(0, terms.least);
  const least = sign > 0
    ? Math.min(lowest - keep * centre, most - keep * (centre + (most - centre) / share))
    : Math.min(keep * centre - most, keep * (centre - lowest) * (1 - 1 / share));
  // Nor must it bank α of a least reward that is above 0. Any lower sample keeps the bound true.
  const unearned = silent && sign > 0 ? (1 - keep) * counted : 0;
  const sample = sign * (counted - keep * (centre + weight * (counted - centre)));
  const slack = unearned > 0 ? Math.max(least, sample - unearned) : sample;
  betGraded(
    ledger.slack,
    graded,
    value === null ? null : slack,
    least,
    Math.abs(1 - keep) * centre,
  );
  if (weight > 0 && value !== null) {
    ledger.baselineCount++;
    ledger.baselineSum += counted;
  }
  const exposed = Math.max(0, terms.free - share);
  const limit = ledger.refuted ? most : settled.atMost;
  const isLast = --ledger.pending === 0;
  ledger.exposure = isLast ? 0 : Math.max(0, ledger.exposure - exposed);
  ledger.earlier = isLast ? 0 : ledger.earlier - exposed * (limit - ledger.atMost);
  const proven = allowance + ledger.slack.lower;
  ledger.past = Math.max(ledger.past - exposed * limit, proven);
  if (limit >= most || sign < 0 && share >= 1) return;
  // Its mean is V0; or where lower is better, what the other arms add to the candidate's value.
  const limited = sign > 0 ? weight * counted : weight > 0 ? 0 : counted / (1 - share);
  const wealth = challenge(
    ledger.doubts,
    DOUBT_STAKES,
    ledger.slack.count,
    limited / graded / limit,
  );
  if (wealth < 1 / (terms.doubtLevel ?? REFUTATION_LEVEL)) return;
  // What was carried forward rested on B, so only what the bets proved still stands.
  Object.assign(ledger, { refuted: true, atMost: most, earlier: 0, past: proven });
}

/** Bets on the gain from both sides, turned so that more is better. */
function betOnGain(whole: RampLedger, terms: RampTerms, settled: Settled, centre: number): void {
  const { sign, least, most, graded } = terms;
  const { share, weight, value } = settled;
  const lead = value === null ? null : value - (centre + weight * (value - centre));
  const [ahead, behind] = sign > 0 ? [whole.gain, whole.loss] : [whole.loss, whole.gain];
  const lowest = Math.min(0, least - centre, most - (centre + (most - centre) / share));
  const highest = Math.max(0, most - centre, (centre - least) * (1 / share - 1));
  betGraded(ahead, graded, lead, lowest, 0);
  betGraded(behind, graded, lead && -lead, -highest, 0);
}

/** A sample that is seen with the chance q stands for 1/q of them, about a guess at its mean. */
function betGraded(
  bets: Bets,
  graded: number,
  sample: number | null,
  least: number,
  guess: number,
): void {
  if (graded === 1) return bet(bets, sample!, least);
  const scaled = sample === null ? guess : guess + (sample - guess) / graded;
  bet(bets, scaled, Math.min(guess, guess + (least - guess) / graded));
}

/** Settles at once a decision whose value, and the baseline's, are known. */
export function settleKnown(
  ledger: RampLedger,
  terms: RampTerms,
  value: number,
  baseline: number,
  whole: RampLedger,
): void {
  ledger.past += terms.sign * (value - terms.keep * baseline);
  ledger.slack.count++;
  whole.gain.lower = whole.gain.sum += terms.sign * (value - baseline);
  whole.loss.lower = -whole.gain.sum;
}
