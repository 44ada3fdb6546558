import process from "node:process";
import type { Learner } from "../../../streams/agent/logic.ts";
import { demand, demandKeys, InputError } from "../../../streams/model/errors.ts";
import { MAX_MAGNITUDE } from "../../../streams/model/floor.ts";
import type { Range } from "../../../streams/model/problem.ts";
import { isAmong } from "../../define/data/sheet/header.ts";
import { PROPENSITY } from "../../define/data/sheet/propensity.ts";
import { type Context, refuse } from "../../support/files/context.ts";
import { Files } from "../../support/files/files.ts";
import { quote } from "../../support/text/words.ts";
import { gapsOf } from "./gaps.ts";
import type { Judgement } from "./judge.ts";
import { type Target, targetsOf } from "./policies.ts";
import type { LogSource } from "./rows.ts";
import { survey } from "./survey.ts";
import { judgeAll } from "./weigh.ts";
import { termsIn } from "../../define/data/sheet/stated_terms.ts";

/** Options of {@linkcode evaluate}. Each is a flag of `belay evaluate`: see docs/evaluate.md. */
export interface EvaluateOptions {
  /** The column of the arms. Like the next three, it is needed only where it has another name. */
  readonly arm?: string;
  /** The column of the rewards; or in the guard's export, a metric. */
  readonly reward?: string;
  /** The column of each logged arm's chance. */
  readonly propensity?: string;
  /** The column that a policy by segment reads. */
  readonly segment?: string;
  /** Says that every arm had the same chance, in a log with no propensities. */
  readonly split?: "even";
  /** The policies to judge, as `--policy` takes them, or learners. By default, each arm. */
  readonly policies?: readonly (string | Learner)[];
  /** The share of the logging policy's value that a safe policy may lose: 0.1, or the guard's. */
  readonly alpha?: number;
  /** The chance of error, which the policies share: 0.05 by default. */
  readonly delta?: number;
  /** From 0 to the most that a reward could be. Rewards of 0 and 1 need none. */
  readonly range?: Range;
  /** The share of the rows, from the first, that a learner is fitted on: 0.5 by default. */
  readonly fit?: number;
  /** Which way the reward is better. This and the rest are as in a scenario. */
  readonly better?: "higher" | "lower";
  /** Keeps only the rows with these values, by column. */
  readonly where?: Readonly<Record<string, string | readonly string[]>>;
  /** The decimal mark. */
  readonly decimal?: "." | ",";
  /** Says that the first row names the columns, or gives their names. */
  readonly header?: true | readonly string[];
  /** A workbook's sheet. */
  readonly sheet?: string;
  /** Whether names that differ only slightly are one arm. */
  readonly lookalikes?: "same" | "distinct";
  /** Names that look like sums or placeholders, and are real. */
  readonly accept?: readonly string[];
}

const OPTIONS =
  ("arm reward propensity segment split policies alpha delta range fit better where " +
    "decimal header sheet lookalikes accept").split(" ");

/** One policy of an evaluation. */
export interface EvaluatedPolicy extends Judgement {
  /** Its name. */
  readonly policy: string;
  /** How it was given. */
  readonly kind: Target["kind"];
  /** What the log cannot say of it, in sentences. */
  readonly gaps: readonly string[];
}

/** What a log says of some policies. */
export interface Evaluation {
  /** The log's path. */
  readonly log: string;
  /** How many decisions were read. */
  readonly rows: number;
  /** How many arms they served. */
  readonly arms: number;
  /** The share of the logging policy's value that a safe policy may lose. */
  readonly alpha: number;
  /** The chance of error, over all the policies. */
  readonly delta: number;
  /** The least and the most that a reward could be. */
  readonly range: Range;
  /** Which way the reward is better. */
  readonly better: "higher" | "lower";
  /** Each policy's estimates and verdict. */
  readonly policies: readonly EvaluatedPolicy[];
  /** What the verdicts rest on, and the log cannot show. */
  readonly assumptions: readonly string[];
  /** What was read, and what was left out. */
  readonly notes: readonly string[];
}

/**
 * Estimates what other policies would have earned on a log's traffic, and proves which of them keep
 * the floor of the policy that made the log. The bounds hold even if that policy was learning.
 *
 * @throws {InputError} For a missing, zero or impossible propensity, with its line.
 */
export async function evaluate(log: string, options: EvaluateOptions = {}): Promise<Evaluation> {
  check(options);
  const { arm, reward, propensity, segment, split, policies = [], delta = 0.05, fit = 0.5 } =
    options;
  const notes: string[] = [];
  const note = (text: string): void => void notes.push(text);
  const context: Context = { files: Files.under(process.cwd()), note, warn: note, refuse };
  const columns = { arm, reward, propensity, segment };
  const source: LogSource = { ...options, file: log, columns, propensities: !split };
  const found = await survey(source, context, options.range?.[1]);
  const { rows, most, refutation } = found;
  if (found.range && found.range[0] < 0) {
    throw new InputError(`the rewards of ${log} may be under 0, and a floor needs a range from 0`);
  }
  const recorded = found.columns.find((name) => isAmong(name, ["propensity", ...PROPENSITY.also!]));
  if (split && recorded) note(`if ${quote(recorded)} holds propensities, drop --split even`);
  const targets = await targetsOf(policies, found, source, context);
  const fitted = Math.floor(fit * rows);
  if (found.sortedBy && targets.some(({ kind }) => kind === "learner")) {
    throw new InputError(
      `${log} is sorted by ${found.sortedBy}, and a learner needs its rows in order of time`,
    );
  }
  const alpha = options.alpha ?? found.alpha ?? 0.1;
  const better = options.better ?? found.better ?? "higher";
  const terms = { most, better, alpha, delta: delta / targets.length, isRefuted: !!refutation };
  const judgements = await judgeAll(targets, { source, context, found, terms }, fitted);
  const evaluation: Evaluation = {
    log,
    rows,
    arms: found.arms.names.length,
    alpha,
    delta,
    range: [0, most],
    better,
    policies: targets.map((target, at) => {
      const judged = { policy: target.name, kind: target.kind, ...judgements[at] };
      return { ...judged, gaps: refutation ? [refutation] : gapsOf(judged, target) };
    }),
    assumptions: [
      split
        ? `Each row's arm was drawn at random from the ${found.arms.names.length} arms, with equal chances.`
        : "Each propensity is the true chance that its arm had, when it was served.",
      "No row was kept or left out because of its arm or its reward.",
      "The policies were chosen without a look at these rewards.",
      "An arm affects only its own row. The results are for the log's traffic, and not for the future.",
    ],
    notes,
  };
  return reward === undefined ? heldToGuardrails(evaluation, found.columns, options) : evaluation;
}

/**
 * On the guard's export, a policy that is safe on the goal must be so on each guardrail too, or the
 * cheapest arm would pass whatever it did to quality. All the tests must pass, so each has the whole δ.
 */
async function heldToGuardrails(
  evaluation: Evaluation,
  columns: readonly string[],
  options: EvaluateOptions,
): Promise<Evaluation> {
  let { policies, notes } = evaluation;
  const isSafe = ({ verdict }: EvaluatedPolicy): boolean => verdict === "safe";
  const keyOf = ({ kind, policy }: EvaluatedPolicy): string => `${kind}:${policy}`;
  const ownTerms = { ...options, alpha: undefined, range: undefined, better: undefined };
  for (const { column, isGoal, alpha } of termsIn(columns)) {
    if (isGoal || alpha === undefined || !policies.some(isSafe)) continue;
    const judged = await evaluate(evaluation.log, { ...ownTerms, reward: column }).catch(
      (error) => {
        if (!(error instanceof InputError)) throw error;
        notes = [...notes, `${quote(column)} could not be judged: ${error.message}`];
      },
    );
    // A learner that is fitted to another metric is another policy.
    const proven = new Set(
      judged?.policies.filter((one) => isSafe(one) && one.kind !== "learner").map(keyOf),
    );
    policies = policies.map((one) =>
      !isSafe(one) || proven.has(keyOf(one))
        ? one
        : { ...one, verdict: "unproven", unprovenOn: column }
    );
  }
  return { ...evaluation, policies, notes };
}

function check(options: EvaluateOptions): void {
  demandKeys("evaluate's options", options, OPTIONS);
  const { alpha = 0, delta = 0.5, fit = 0.5, range = [0, 1], split, better = "higher" } = options;
  demand(alpha >= 0 && alpha < 1, "alpha", alpha, "from 0 to under 1, such as 0.1");
  demand(delta > 0 && delta < 1, "delta", delta, "above 0 and under 1");
  demand(fit > 0 && fit < 1, "fit", fit, "above 0 and under 1");
  const fromZero = range.length === 2 && range[0] === 0 && range[1] > 0 &&
    range[1] <= MAX_MAGNITUDE;
  demand(fromZero, "range", range, "from 0 to the most that a reward could be, such as 0,500");
  demand(better === "higher" || better === "lower", "better", better, "higher or lower");
  demand(split === undefined || split === "even", "split", split, "even");
  demand(Array.isArray(options.policies ?? []), "policies", options.policies, "a list");
  if (split && options.propensity !== undefined) {
    throw new InputError(
      "--split even is for a log with no propensities; drop it, or --propensity",
    );
  }
}
