// The linear programme behind a learner that seeks one metric within floors on others.

import { dot } from "./vector.ts";

/** Each number is for one arm in one segment, at `segment·arms + arm`. More is better in all. */
export interface PlanProblem {
  readonly arms: number;
  /** Each segment's share of the traffic. */
  readonly weights: ArrayLike<number>;
  readonly baseline: number;
  readonly goal: ArrayLike<number>;
  /** The mean of `values` may fall under the baseline's by `budget`, which is 0 or more. */
  readonly floors: readonly { readonly values: ArrayLike<number>; readonly budget: number }[];
}

/** An arm for each segment, and the share of all traffic that is routed so. */
export interface Routing {
  readonly arms: ArrayLike<number>;
  readonly share: number;
}

/** The values should be of about the size 1, as this is absolute. */
const TOLERANCE = 1e-9;

/** Every step keeps the floors, so a search that is cut short is only less good. */
const MOST_STEPS = 200;

/**
 * The mixture of routings that is best on the goal and keeps every floor. The baseline has the
 * share that is left. It is the simplex method with column generation (Dantzig and Wolfe 1960):
 * given a price for each floor, every segment picks its own best arm, so a step's work grows only
 * in proportion to the segments, where a general solver's grows with their square.
 */
export function bestPlan(problem: PlanProblem, open: readonly number[]): Routing[] {
  // One row for each floor, and a last which says that the shares sum to 1 at most.
  const levels = [...problem.floors.map(({ budget }) => budget), 1];
  const rows = levels.length;
  const inverse = levels.map((_, i) => levels.map((_, j): number => i === j ? 1 : 0));
  const basis: (Column["arms"])[] = levels.map(() => undefined);
  const prices = levels.map(() => 0);
  for (let step = 0; step < MOST_STEPS; step++) {
    const column = slackColumn(prices) ?? bestColumn(problem, open, prices);
    const profit = column.gain - dot(prices, column.costs);
    if (profit <= TOLERANCE) break;
    const direction = inverse.map((row) => dot(row, column.costs));
    let [leaving, amount] = [-1, Infinity];
    for (let i = 0; i < rows; i++) {
      if (direction[i] <= TOLERANCE || levels[i] / direction[i] >= amount) continue;
      leaving = i;
      amount = levels[i] / direction[i];
    }
    if (leaving < 0) break;
    const pivot = inverse[leaving] = inverse[leaving].map((entry) => entry / direction[leaving]);
    for (let i = 0; i < rows; i++) {
      prices[i] += profit * pivot[i];
      if (i === leaving) continue;
      levels[i] = Math.max(0, levels[i] - amount * direction[i]);
      for (let j = 0; j < rows; j++) inverse[i][j] -= direction[i] * pivot[j];
    }
    levels[leaving] = amount;
    basis[leaving] = column.arms;
  }
  const plan: Routing[] = [];
  basis.forEach((arms, i) =>
    arms && levels[i] > TOLERANCE && plan.push({ arms, share: levels[i] })
  );
  return plan;
}

/** A routing, with what it gains over the baseline and takes from each row; or a row's slack. */
interface Column {
  readonly arms: readonly number[] | undefined;
  readonly gain: number;
  readonly costs: readonly number[];
}

/** A row whose price is under 0 is better left slack. */
function slackColumn(prices: readonly number[]): Column | undefined {
  const row = prices.findIndex((price) => price < -TOLERANCE);
  if (row < 0) return undefined;
  return { arms: undefined, gain: 0, costs: prices.map((_, i) => i === row ? 1 : 0) };
}

function bestColumn(
  { arms: count, weights, baseline, goal, floors }: PlanProblem,
  open: readonly number[],
  prices: readonly number[],
): Column {
  const worth = (cell: number): number => {
    let sum = goal[cell];
    for (let k = 0; k < floors.length; k++) sum += prices[k] * floors[k].values[cell];
    return sum;
  };
  const arms: number[] = [];
  const costs = prices.map((_, i): number => i < floors.length ? 0 : 1);
  let gain = 0;
  for (let segment = 0; segment < weights.length; segment++) {
    const first = segment * count;
    let best = baseline;
    let most = worth(first + baseline);
    for (const arm of open) {
      const own = worth(first + arm);
      if (own <= most) continue;
      best = arm;
      most = own;
    }
    arms.push(best);
    gain += weights[segment] * (goal[first + best] - goal[first + baseline]);
    for (let k = 0; k < floors.length; k++) {
      const { values } = floors[k];
      costs[k] += weights[segment] * (values[first + baseline] - values[first + best]);
    }
  }
  return { arms, gain, costs };
}
