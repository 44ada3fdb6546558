import { round } from "../../support/text/numbers.ts";
import { BlockBets } from "./bets.ts";
import { Sums } from "../../support/collections.ts";

/** What policies are judged by. Nothing in it may come from the rewards. */
export interface Terms {
  /** The greatest reward. The least is 0. */
  readonly most: number;
  readonly better: "higher" | "lower";
  readonly alpha: number;
  /** One policy's share of δ. */
  readonly delta: number;
  /** Whether the log is known to have wrong propensities, so that nothing can be proven. */
  readonly isRefuted: boolean;
}

/** What a log says of one policy. */
export interface Judgement {
  /** The rows that it was judged on. A learner's are those after the ones it was fitted on. */
  readonly rows: number;
  /** The logging policy's mean reward in those rows. */
  readonly logged: number;
  /** `snips`, or null if the log does not cover the policy. */
  readonly estimate: number | null;
  /** The mean of weight × reward. A weight is the policy's chance of the arm over its propensity. */
  readonly ips: number;
  /** Their sum over the sum of the weights; null if that is 0. */
  readonly snips: number | null;
  /** The doubly robust estimate. */
  readonly dr: number;
  /** How many rows of the policy's own traffic would say as much. */
  readonly effectiveRows: number;
  /** Near 1 if the log could serve whatever the policy would. */
  readonly meanWeight: number;
  readonly covered: boolean;
  /** Whether its mean weight, or an arm's, is proven above 1, which right propensities rule out. */
  readonly propensitiesRefuted: boolean;
  /** A lower bound on its mean reward; null where lower is better. */
  readonly atLeast: number | null;
  /** An upper bound, where lower is better; otherwise null. */
  readonly atMost: number | null;
  /** `safe` if it is proven to be within α of the logging policy, or better. */
  readonly verdict: "safe" | "unproven";
  /**
   * In the guard's export, what keeps it from being safe though its counted rewards pass: a
   * guardrail's name, "late or clipped rewards" or "missing reports".
   */
  readonly unprovenOn?: string;
  /** About how many rows in all would prove that; null if it is safe, or does not look so. */
  readonly rowsNeeded: number | null;
}

/** A policy is covered if it has this many effective rows, and its mean weight is near 1. */
export const ENOUGH_ROWS = 30;
/** "Near" is three standard errors, but always within these distances. */
const NEAR = { least: 0.02, most: 0.25 };

/**
 * One policy's sums and bets. A gain is a reward, or where lower is better its distance from the
 * greatest.
 */
class Account {
  weights = 0;
  squaredWeights = 0;
  weightedRewards = 0;
  weightedErrors = 0;
  weightedUncounted = 0;
  /** This block's rows in which it had a weight, and those of them that also had a gain. */
  weighted = 0;
  gaining = new Sums();
  readonly value: BlockBets;
  readonly margin: BlockBets;
  readonly weight: BlockBets;

  constructor({ most, delta }: Terms, share: number) {
    this.value = new BlockBets(most, 0, delta);
    this.margin = new BlockBets(most, -share * most, delta);
    this.weight = new BlockBets(1, 0, delta);
  }
}

/** Judges several policies on the same rows. A row costs nothing for one that has no weight in it. */
export class Judge {
  readonly #accounts: Account[];
  /** c: the floor as a share of the logging policy's value. */
  readonly #share: number;
  #block = new Sums();
  #rows = 0;
  #rewards = 0;
  #reward = 0;
  #gain = 0;
  /** The gain that was not counted: this row's, and that of all. */
  #uncounted = 0;
  #allUncounted = 0;
  /** The sum of the rewards that were only a default. */
  #silence = 0;

  constructor(policies: number, private readonly terms: Terms) {
    this.#share = terms.better === "lower" ? 1 + terms.alpha : 1 - terms.alpha;
    this.#accounts = Array.from({ length: policies }, () => new Account(terms, this.#share));
  }

  /** Begins a row. Blocks grow by a tenth, whatever the rows hold. */
  addRow(reward: number, uncounted: number, isSilent: boolean): void {
    if (this.#block.count * 11 > this.#rows) this.#endBlock();
    this.#reward = reward;
    this.#gain = this.terms.better === "lower" ? this.terms.most - reward : reward;
    this.#block.add(this.#gain);
    this.#rows++;
    this.#rewards += reward;
    this.#uncounted = this.terms.better === "lower" ? -uncounted : uncounted;
    this.#allUncounted += this.#uncounted;
    if (isSilent) this.#silence += reward;
  }

  /** Gives a policy its weight in the row, and the reward that its model expected there. */
  weigh(policy: number, weight: number, expected: number): void {
    if (weight === 0) return;
    const [account, gain] = [this.#accounts[policy], this.#gain];
    account.weights += weight;
    account.squaredWeights += weight * weight;
    account.weightedRewards += weight * this.#reward;
    account.weightedErrors += weight * (this.#reward - expected);
    account.weightedUncounted += weight * this.#uncounted;
    account.weighted++;
    account.weight.add(weight);
    if (gain === 0) return;
    account.gaining.add(gain);
    account.value.add(weight * gain);
    account.margin.add((weight - this.#share) * gain);
  }

  /** Ends the reading. `modelled` is the sum, over the rows, of the model's value for the policy. */
  judgement(policy: number, modelled: number): Judgement {
    if (this.#block.count > 0) this.#endBlock();
    const { most, better, alpha, isRefuted } = this.terms;
    const [account, rows] = [this.#accounts[policy], this.#rows];
    const { weights, squaredWeights, weightedRewards } = account;
    const meanWeight = weights / rows;
    const effectiveRows = weights > 0 ? weights ** 2 / squaredWeights : 0;
    const error = Math.sqrt(Math.max(0, squaredWeights / rows - meanWeight ** 2) / rows);
    const near = Math.min(NEAR.most, Math.max(NEAR.least, 3 * error));
    const propensitiesRefuted = isRefuted || account.weight.lower > 1;
    const covered = !propensitiesRefuted && effectiveRows >= ENOUGH_ROWS &&
      Math.abs(meanWeight - 1) <= near;
    const snips = weights > 0 ? weightedRewards / weights : null;
    const gain = propensitiesRefuted ? 0 : Math.min(most, Math.max(0, account.value.lower));
    // With gains g = R − r, (1 + α)·V0 − V is at least the mean of (w − c)·g + α·R.
    const onCounted = better === "lower" ? -alpha * most : 0;
    // As in the guard, what was not counted can only take savings away, and silence earns no α.
    const outside = Math.max(0, this.#share * this.#allUncounted - account.weightedUncounted);
    const unearned = alpha * this.#silence;
    const target = onCounted + (outside + unearned) / rows;
    const safe = !propensitiesRefuted && account.margin.lower > target;
    const needed = safe || propensitiesRefuted ? null : account.margin.samplesToPass(target);
    return {
      rows,
      logged: this.#rewards / rows,
      estimate: covered ? snips : null,
      ips: weightedRewards / rows,
      snips,
      dr: (modelled + account.weightedErrors) / rows,
      effectiveRows,
      meanWeight,
      covered,
      propensitiesRefuted,
      atLeast: better === "lower" ? null : gain,
      atMost: better === "lower" ? most - gain : null,
      verdict: safe ? "safe" : "unproven",
      ...!safe && !propensitiesRefuted && account.margin.lower > onCounted &&
        { unprovenOn: outside > unearned ? "late or clipped rewards" : "missing reports" },
      rowsNeeded: needed && Math.ceil(round(Math.max(needed, 1.2 * rows), 2)),
    };
  }

  #endBlock(): void {
    const [{ count: rows, sum: gains, squares }, c] = [this.#block, this.#share];
    for (const account of this.#accounts) {
      const { gaining } = account;
      const rest = rows - gaining.count;
      account.weight.endBlock(rows - account.weighted, 0, 0);
      account.value.endBlock(rest, 0, 0);
      account.margin.endBlock(
        rest,
        c * (gaining.sum - gains),
        c * c * (squares - gaining.squares),
      );
      account.weighted = 0;
      account.gaining = new Sums();
    }
    this.#block = new Sums();
  }
}
