import { entryOf, Sums } from "../../support/collections.ts";

/** A mean is drawn towards the broader one as if by this many rows. */
const PRIOR_ROWS = 10;

function shrunk(mean: Sums | undefined, broader: number): number {
  return mean ? (mean.sum + PRIOR_ROWS * broader) / (mean.count + PRIOR_ROWS) : broader;
}

interface Fold {
  readonly all: Sums;
  readonly arms: Sums[];
  readonly segments: { readonly all: Sums; readonly arms: Map<number, Sums> }[];
}

/** Mean rewards by segment and arm, in two folds. A row is predicted from the fold that it is not in. */
export class RewardModel {
  readonly #folds: Fold[] = [0, 1].map(() => ({ all: new Sums(), arms: [], segments: [] }));

  add(fold: number, segment: number, arm: number, reward: number): void {
    const { all, arms, segments } = this.#folds[fold];
    const part = segments[segment] ??= { all: new Sums(), arms: new Map() };
    all.add(reward);
    part.all.add(reward);
    entryOf(part.arms, arm, () => new Sums()).add(reward);
    (arms[arm] ??= new Sums()).add(reward);
  }

  /** The reward to expect in a row of this fold. With no `arm`, that of the whole segment. */
  expected(fold: number, segment: number, arm?: number): number {
    const { all, arms, segments } = this.#folds[1 - fold];
    const overall = all.sum / (all.count || 1);
    if (arm === undefined) return shrunk(segments[segment]?.all, overall);
    const ofArm = shrunk(arms[arm], overall);
    return segments.length > 1 ? shrunk(segments[segment]?.arms.get(arm), ofArm) : ofArm;
  }
}
