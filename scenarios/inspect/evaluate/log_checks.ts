// What a log's own rows can show to be wrong with it, whichever policies are judged.

import { addTo, entryOf, sumOver, Sums } from "../../support/collections.ts";
import { counted, number } from "../../support/text/numbers.ts";
import { quote } from "../../support/text/words.ts";

/** The chance that a sound log fails one of these checks. */
const FALSE_ALARM = 0.001;

/** A mean weight may be this high, since logs round their propensities. */
const ROUNDING = 1.02;

const STAKES = Array.from({ length: 14 }, (_, j) => 2 ** -(j + 1));

/** The most values of a column that are counted. The rest are taken to differ. */
const MOST_VALUES = 1000;

/**
 * Whether a bet proves, as one of so many `tests`, that weights have a mean above 1 over `rows`.
 * `sums` holds those that are not 0, each over `unit`. No order of the rows changes the answer.
 */
function isOverOne(sums: Sums, unit: number, rows: number, tests: number): boolean {
  const [sum, squares] = [sums.sum * unit / ROUNDING, sums.squares * (unit / ROUNDING) ** 2];
  const price = Math.log(STAKES.length * tests / FALSE_ALARM);
  // For y ≥ −1, ln(1 + l·y) ≥ l·y + (ln(1 − l) + l)·y².
  return sum > rows &&
    STAKES.some((l) =>
      l * (sum - rows) + (Math.log1p(-l) + l) * (squares - 2 * sum + rows) > price
    );
}

/** How often a column rises and falls from one row to the next. */
class Turns {
  readonly #counts = new Map<number, number>();
  #last = NaN;
  #rises = 0;
  #falls = 0;

  add(value: number): void {
    if (value > this.#last) this.#rises++;
    else if (value < this.#last) this.#falls++;
    this.#last = value;
    if (this.#counts.size < MOST_VALUES || this.#counts.has(value)) addTo(this.#counts, value, 1);
  }

  /** Whether it goes one of the two ways under a tenth as often as shuffled rows would. */
  isSorted(rows: number): boolean {
    const ties = sumOver([...this.#counts.values()], (count) => count * count) / rows;
    return 10 * Math.min(this.#rises, this.#falls) < (rows - ties) / 2;
  }
}

/** Checks a log's propensities and its order. With an even split, every propensity is NaN. */
export class LogChecks {
  readonly #arms: Sums[] = [];
  readonly #segments: { rows: number; readonly arms: Map<number, Sums> }[] = [];
  /** The weights of the policy that serves each row the arm of the row before. */
  readonly #repeats = new Sums();
  readonly #turns = { segment: new Turns(), reward: new Turns() };
  #lastArm = -1;
  #rows = 0;

  constructor(private readonly isEven: boolean) {}

  add(segment: number, arm: number, reward: number, propensity: number): void {
    const weight = this.isEven ? 1 : 1 / propensity;
    const part = this.#segments[segment] ??= { rows: 0, arms: new Map() };
    this.#rows++, part.rows++;
    (this.#arms[arm] ??= new Sums()).add(weight);
    entryOf(part.arms, arm, () => new Sums()).add(weight);
    if (arm === this.#lastArm) this.#repeats.add(weight);
    this.#lastArm = arm;
    this.#turns.segment.add(segment);
    this.#turns.reward.add(reward);
  }

  /** The column that shows the rows not to be in order of time, if one does. */
  get sortedBy(): string | undefined {
    return (["reward", "segment"] as const).find((role) =>
      this.#turns[role].isSorted(this.#rows)
    ) ??
      (isOverOne(this.#repeats, this.#unit, this.#rows, 1) ? "arm" : undefined);
  }

  /**
   * Says so if some arm was served more often than its propensities allow, in all or in a segment.
   * A policy's own mean weight can miss that, since its other arms then have too little.
   */
  refutation(arms: readonly string[], segments: readonly string[]): string | undefined {
    const uneven = this.isEven && this.#unevenSplit(arms);
    if (uneven) return uneven;
    const tests = arms.length * (1 + segments.length);
    const parts = [{ rows: this.#rows, arms: this.#arms.entries() }, ...this.#segments];
    for (const [at, part] of parts.entries()) {
      for (const [arm, sums] of part.arms) {
        if (!isOverOne(sums, this.#unit, part.rows, tests)) continue;
        return `${at > 0 ? `In ${quote(segments[at - 1])}, the arm` : "The arm"} ` +
          `${quote(arms[arm])} was served ${number(sums.sum * this.#unit / part.rows)} times as ` +
          (this.isEven
            ? "often as an even split would. No figure can be trusted; add a column with each " +
              "row's propensity."
            : "often as its propensities say. They are wrong, or rows are missing, so no figure " +
              "can be trusted.");
      }
    }
    return undefined;
  }

  /** An even split's weight is the number of arms, which is known only at the end. */
  get #unit(): number {
    return this.isEven ? this.#arms.length : 1;
  }

  /** Says so if the arms' rows cannot have come from equal chances, by Chernoff's bound. */
  #unevenSplit(arms: readonly string[]): string | undefined {
    const [rows, even] = [this.#rows, 1 / arms.length];
    const term = (seen: number, due: number): number => seen > 0 ? seen * Math.log(seen / due) : 0;
    const surprises = this.#arms.map(({ count }) =>
      rows * (term(count / rows, even) + term(1 - count / rows, 1 - even))
    );
    const worst = Math.max(...surprises);
    if (worst <= Math.log(2 * arms.length / FALSE_ALARM)) return undefined;
    const arm = surprises.indexOf(worst);
    return `The split was not even: ${quote(arms[arm])} has ${number(this.#arms[arm].count)} of ` +
      `${counted(rows, "row")}, where about ${number(Math.round(rows * even))} were due. No ` +
      `figure can be trusted; add a column with each row's propensity.`;
  }
}
