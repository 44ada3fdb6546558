import { demand } from "../../streams/model/errors.ts";
import { deterministic } from "../../streams/model/policy.ts";
import { type DeclaredRanges, defineEnvironment } from "./define.ts";
import type { Environment } from "./environment.ts";

/** Options of {@linkcode cliff}. */
export interface CliffOptions extends DeclaredRanges {
  /** Steps in an episode; 12 by default. */
  readonly horizon?: number;
  /** The probability of sliding to one side or the other; 0.1 by default. */
  readonly slip?: number;
}

const [ROWS, COLUMNS, START, GOAL] = [3, 4, 8, 11];
const [UP, RIGHT, DOWN] = [0, 1, 2];

/**
 * A slippery grid with two pits between the start and the goal. Pits and goal hold the agent for
 * good, and each step taken from the goal pays 1. Its baseline goes the long way, by the top row.
 *
 * ```text
 * 0 1 2 3
 * 4 5 6 7
 * S x x G
 * ```
 */
export function cliff({ horizon = 12, slip = 0.1, ...ranges }: CliffOptions = {}): Environment {
  demand(slip >= 0 && slip <= 1, "slip", slip, "between 0 and 1");
  const cells = Array.from({ length: ROWS * COLUMNS }, (_, cell) => cell);
  return defineEnvironment({
    rewardRange: ranges.rewardRange,
    // The range of the possible paths would tell the agent how far away the goal is.
    returnRange: ranges.returnRange ?? [0, horizon],
    states: cells.map((cell) =>
      cell === START ? "start" : cell === GOAL ? "goal" : cell > START ? `pit ${cell}` : `${cell}`
    ),
    actions: ["up", "right", "down", "left"],
    horizon,
    start: START,
    outcomes: (cell, action) =>
      cell > START ? [{ next: cell, probability: 1, reward: cell === GOAL ? 1 : 0 }] : [
        { next: move(cell, action), probability: 1 - slip, reward: 0 },
        { next: move(cell, (action + 1) % 4), probability: slip / 2, reward: 0 },
        { next: move(cell, (action + 3) % 4), probability: slip / 2, reward: 0 },
      ],
    baseline: deterministic([
      cells.map((cell) => cell % COLUMNS === COLUMNS - 1 ? DOWN : cell < COLUMNS ? RIGHT : UP),
    ]),
  });
}

function move(cell: number, direction: number): number {
  const row = Math.floor(cell / COLUMNS) + [-1, 0, 1, 0][direction];
  const column = cell % COLUMNS + [0, 1, 0, -1][direction];
  return row < 0 || row >= ROWS || column < 0 || column >= COLUMNS ? cell : row * COLUMNS + column;
}
