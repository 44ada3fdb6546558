import { addTo, sumOver } from "../../../support/collections.ts";
import { number } from "../../../support/text/numbers.ts";
import { quote } from "../../../support/text/words.ts";
import { isAmong } from "../sheet/header.ts";
import { isUnrecorded, NO_TRUE_CHANCE, PROPENSITY, propensityIn } from "../sheet/propensity.ts";
import { type Arm, type ArmData, summarise, type UnevenSplit } from "./arm.ts";
import type { ArmSheet } from "./source.ts";

type Decisions = NonNullable<ArmData["decisions"]>;

/** A mean weight may stand this far from 1, and this many standard errors more. */
const [SLACK, ERRORS] = [0.05, 4];

/** Weights each row of a log by 1 over its propensity, so that every arm stands for all the traffic. */
export class Propensities {
  /** Undefined if the log is not to be weighted. */
  #weights: number[] | undefined;

  constructor(private readonly sheet: ArmSheet) {
    const { within = "none", ignore } = sheet.source;
    // Runs that were stored without `within` were played on the pooled rows.
    if (within === "none") return;
    sheet.want("propensity", PROPENSITY);
    if (sheet.has("propensity") && !isAmong(sheet.titleOf("propensity"), ignore)) {
      this.#weights = [];
    } else sheet.forget("propensity");
  }

  /** Takes in the current row, and gives its propensity; NaN if the log is not to be weighted. */
  add(): number {
    if (this.#weights && isUnrecorded(this.sheet)) {
      this.sheet.warn(`the rows are not weighted: ${NO_TRUE_CHANCE}`, this.sheet.line);
      this.#weights = undefined;
    }
    const propensity = this.#weights ? propensityIn(this.sheet) : NaN;
    this.#weights?.push(1 / propensity);
    return propensity;
  }

  /**
   * The weighted arms. Where weights cannot make an arm stand for all the traffic, as when it was
   * added late, `otherwise` is asked to compare the arms within the log's other columns.
   */
  splitOf(
    decisions: Decisions,
    arms: readonly Arm[],
    otherwise: () => UnevenSplit | undefined,
  ): UnevenSplit | undefined {
    const weights = this.#weights;
    if (!weights) return otherwise();
    const { arm } = decisions;
    const totals = arms.map(() => 0);
    const firsts: number[] = [];
    let isSteady = true;
    weights.forEach((weight, row) => {
      totals[arm[row]] += weight;
      if (weight !== (firsts[arm[row]] ??= weight)) isSteady = false;
    });
    if (isSteady) return otherwise();
    const evenedAmong = (rows: readonly number[], pooled: readonly Arm[]): Arm[] => {
      const rowsOf = Map.groupBy(rows, (row) => arm[row]);
      return pooled.map((one, at) =>
        rowsOf.has(at) ? { ...one, ...weighted(rowsOf.get(at)!, weights, decisions) } : one
      );
    };
    const title = this.sheet.titleOf("propensity");
    const even = evenedAmong([...arm.keys()], arms);
    const split = { columns: [title], byPropensity: true, arms: even, evenedAmong };
    const means = totals.map((total) => total / arm.length);
    const isOff = means.map((mean, at) =>
      Math.abs(mean - 1) > SLACK + ERRORS * mean / Math.sqrt(even[at].trials)
    );
    const over = means.findIndex((mean, at) => isOff[at] && mean > 1);
    const at = over >= 0 ? over : isOff.indexOf(true);
    if (at < 0) return split;
    const compared = otherwise();
    this.sheet.warn(
      `by ${title}, ${quote(arms[at].name)} has a mean weight of ${
        number(means[at], 2)
      }, and not 1: ` +
        (over >= 0
          ? "these are not its propensities"
          : "it had next to no chance for part of the traffic") +
        (compared || over >= 0
          ? ", so the rows are not weighted"
          : ", and its rate is that of the rest"),
    );
    return compared ?? (over >= 0 ? undefined : split);
  }
}

/** Its trials are the effective rows, (Σ w)²/Σ w², so that whatever tests its noise allows for the weights. */
function weighted(
  rows: readonly number[],
  weights: readonly number[],
  { reward }: Decisions,
): ReturnType<typeof summarise> {
  const worth = sumOver(rows, (row) => weights[row]) / sumOver(rows, (row) => weights[row] ** 2);
  const counts = new Map<number, number>();
  for (const row of rows) addTo(counts, reward[row], worth * weights[row]);
  return summarise(counts);
}
