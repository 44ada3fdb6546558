import type { Context } from "../files/context.ts";
import { quote } from "../text/words.ts";
import { countFromZero, TRAJECTORY_COLUMNS } from "./columns.ts";
import { Groups } from "./groups.ts";
import { type Moves, readMoves } from "./moves.ts";
import { Sheet, type Source } from "./sheet/sheet.ts";

/** A file of trajectories, in its own labels. */
export interface Episodes extends Moves {
  readonly file: string;
  /** Each episode's rows, in the order of their steps. */
  readonly episodes: readonly Int32Array[];
  /** The steps in the longest episode. */
  readonly longest: number;
}

/** Reads trajectories, whose rows may come in any order, and checks that each one joins up. */
export function readEpisodes(
  { file, columns, where, decimal }: Source,
  context: Context,
): Episodes {
  const source = { file, columns, where, decimal };
  return context.files.memo(["episodes", source], () => {
    const sheet = new Sheet(source, TRAJECTORY_COLUMNS, context);
    const ids = new Map<string, number>();
    const episode: number[] = [];
    const moves = readMoves(sheet, context, () => {
      const id = sheet.label("episode");
      if (!ids.has(id)) ids.set(id, ids.size);
      episode.push(ids.get(id)!);
    });
    const { line, step, state, next, done, states: { names } } = moves;
    const hasStep = sheet.has("step");
    const first = hasStep ? countFromZero(sheet, step, line).first : 0;
    const groups = new Groups(ids.size, episode.length, (row) => episode[row]);
    const episodes = Array.from(ids, ([id, index]) => {
      const rows = groups.of(index);
      if (hasStep) rows.sort((a, b) => step[a] - step[b] || a - b);
      rows.forEach((row, at) => {
        const before = rows[at - 1];
        const fail = (problem: string): never =>
          sheet.fail(`episode ${quote(id)} ${problem}`, line[row]);
        if (hasStep && step[row] < at) {
          fail(
            `has step ${step[row] + first} on line ${
              line[before]
            } too; keep one row, or give each episode its own name`,
          );
        }
        if (hasStep && step[row] > at) {
          fail(
            `has step ${step[row] + first} but no step ${
              at + first
            }; add it, or leave the episode out`,
          );
        }
        if (done[before] === 1) {
          fail(`goes on after line ${line[before]}, which is done; give the rest another name`);
        }
        if (at > 0 && next[before] !== state[row]) {
          fail(
            `is in state ${quote(names[state[row]])}, but its step before, on line ` +
              `${line[before]}, led to ${quote(names[next[before]])}; correct one of them`,
          );
        }
      });
      return rows;
    });
    const longest = episodes.reduce((most, rows) => Math.max(most, rows.length), 0);
    return { ...moves, file: sheet.name, episodes, longest };
  });
}
