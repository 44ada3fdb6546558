import { DataFile } from "../../define/data/sheet/data_file.ts";
import { Labels } from "../../define/data/sheet/labels.ts";
import type { Context } from "../../support/files/context.ts";
import { number } from "../../support/text/numbers.ts";
import { quote } from "../../support/text/words.ts";
import { LogChecks } from "./log_checks.ts";
import { RewardModel } from "./reward_model.ts";
import { eachLoggedRow, type LogFacts, type LoggedRow, type LogSource } from "./rows.ts";

const MOST = { arm: 10_000, segment: 1000 };

/** What a first reading of a log finds. Arms and segments are numbered as they appear. */
export interface Survey extends LogFacts {
  readonly rows: number;
  readonly arms: Labels;
  /** A log without segments has one, whose name is empty. */
  readonly segments: Labels;
  readonly model: RewardModel;
  /** The column that shows the rows not to be in order of time, if one does. */
  readonly sortedBy: string | undefined;
  /** Why the propensities cannot be right, if the rows show that. */
  readonly refutation: string | undefined;
  /** The greatest reward that there could be. */
  readonly most: number;
}

/** Reads a log through once: checks its rows, lists its arms and segments, and fits the model. */
export async function survey(source: LogSource, context: Context, most?: number): Promise<Survey> {
  const found = { arm: new Labels("arm"), segment: new Labels("segment") };
  const indexOf = (noun: keyof typeof found, name: string, row: LoggedRow): number => {
    const index = found[noun].indexOf(name);
    if (index !== undefined) return index;
    if (found[noun].names.length < MOST[noun]) {
      return found[noun].include(structuredClone(name), row);
    }
    row.fail(
      `${quote(name)} is past the limit of ${number(MOST[noun])} ${noun}s; ` +
        `check that --${noun} names the right column`,
    );
  };
  const [model, checks] = [new RewardModel(), new LogChecks(!source.propensities)];
  let rows = 0;
  let unbounded: unknown;
  const facts = await eachLoggedRow({ ...source, checksUnits: true }, context, (row) => {
    const arm = indexOf("arm", row.arm, row);
    const segment = indexOf("segment", row.segment ?? "", row);
    model.add(rows++ % 2, segment, arm, row.reward);
    checks.add(segment, arm, row.reward, row.propensity);
    if (most === undefined && row.reward !== 0 && row.reward !== 1) unbounded ??= errorAt(row);
  });
  // The guard's export knows its range, which is given at the end.
  if (unbounded && !facts.range) throw unbounded;
  // Settling refuses names that look alike, but would also renumber them.
  for (const { noun, names } of Object.values(found)) {
    new Labels(noun, names).settle([], new DataFile(source, context));
  }
  const { arm: arms, segment: segments } = found;
  return {
    ...facts,
    rows,
    arms,
    segments,
    model,
    sortedBy: checks.sortedBy,
    refutation: checks.refutation(arms.names, segments.names),
    most: most ?? facts.range?.[1] ?? 1,
  };
}

/** The refusal of a reward that is not 0 or 1, in a log with no range. */
function errorAt(row: LoggedRow): unknown {
  try {
    row.fail(
      `the reward is ${row.reward}, and rewards other than 0 and 1 need a range; give the most ` +
        `that one could be, as in --range 0,500. The log's own greatest is no limit`,
    );
  } catch (error) {
    return error;
  }
}
