import { defineEnvironment, demandSize } from "../../../actors/environments/define.ts";
import type { Environment, Round } from "../../../actors/environments/environment.ts";
import { drawnFrom } from "../../../actors/environments/rounds.ts";
import { standIn } from "../../../streams/model/context.ts";
import { demand, InputError } from "../../../streams/model/errors.ts";
import { stochastic } from "../../../streams/model/policy.ts";
import type { Range } from "../../../streams/model/problem.ts";
import { sumOver } from "../../support/collections.ts";
import type { Context } from "../../support/files/context.ts";
import { counted } from "../../support/text/numbers.ts";
import { someQuoted } from "../../support/text/words.ts";
import { countsOf } from "./arms/arm.ts";
import { outcomesOf } from "./arms/rounds.ts";
import { type Encoding, encodingOf, type Feature, MISSING } from "./encoding.ts";
import { type LabelledRows, type LabelledSource, readLabelled } from "./labelled_rows.ts";
import { withOrigin } from "./origin.ts";
import { rewardRangeOf } from "./sheet/better.ts";
import { Labels } from "./sheet/labels.ts";

/** The options of the `labelled` environment. */
export interface LabelledOptions extends LabelledSource {
  readonly rewardRange?: Range;
}

const MAX_ACTIONS = 1000;

/**
 * A contextual bandit that draws one row of a file in each round. The right label pays 1, or each
 * action what its column says, and the agent hears only of the action that it took.
 */
export function labelledEnvironment(options: LabelledOptions, context: Context): Environment {
  const data = readLabelled(options, context);
  const { rows, segments, sheet } = data;
  const actions = actionsOf(data);
  const { names } = actions;
  const columns = Object.keys(data.features);
  const encoding = columns.length > 0 ? encodingIn(data) : undefined;
  const paying = names.map((_, right) => names.map((_, arm) => arm === right ? 1 : 0));
  const rounds = rows.map(({ visitor, truth, baseline }, row): Round => {
    const means = typeof truth === "string" ? paying[actions.indexOf(truth)!] : truth;
    const context = {
      ...segments && { segment: segments.of[row] },
      ...encoding?.encode(visitor),
      ...baseline !== undefined && { baselineArm: actions.indexOf(baseline) },
    };
    return { means, context, pull: (arm) => means[arm] };
  });
  sheet.note(
    `${counted(names.length, "action")} (${someQuoted(names)}), and ` +
      describeFeatures(data, encoding),
  );
  const rewardRange = rangeOf(data, rewardRangeOf(options.rewardRange, options));
  const definition = { states: ["start"], actions: names, horizon: 1, rewardRange };
  const hasBaseline = rows[0].baseline !== undefined;
  if (!encoding && !segments && !hasBaseline) {
    // Nothing tells the rows apart, so the best that anyone can do is the best column.
    const bandit = defineEnvironment({
      ...definition,
      outcomes: (_, arm) => outcomesOf(countsOf(rounds.map(({ means }) => means[arm]))),
    });
    const sample = { kind: "rows", rows: rounds } as const;
    return withOrigin({ ...options, columns: undefined }, { ...bandit, fitted: true, sample });
  }
  const meanOf = (measure: (round: Round) => number): number =>
    sumOver(rounds, measure) / rounds.length;
  const shares = (): number[] =>
    names.map((_, arm) => meanOf(({ context }) => context!.baselineArm === arm ? 1 : 0));
  const { problem, ...average } = defineEnvironment({
    ...definition,
    outcomes: (_, arm) => [{ next: 0, probability: 1, reward: meanOf(({ means }) => means[arm]) }],
    baseline: hasBaseline ? standIn(stochastic([[shares()]])) : undefined,
  });
  const contexts = {
    ...encoding?.contexts,
    ...segments && { segments: segments.names },
    baselineArm: hasBaseline,
  };
  return {
    ...average,
    problem: { ...problem, randomRewards: true, contexts },
    fitted: true,
    sample: { kind: "rows" },
    rounds: drawnFrom(rounds.map((round) => ({ weight: 1, round }))),
  };
}

function describeFeatures({ features }: LabelledRows, encoding: Encoding | undefined): string {
  if (!encoding) return "no features";
  const columns = Object.keys(features);
  const listed = (heading: string, test: (feature: Feature) => boolean): string => {
    const names = columns.filter((name) => test(features[name]));
    return names.length > 0 ? `; ${heading}: ${someQuoted(names)}` : "";
  };
  return `${counted(encoding.contexts.features!, "feature")} from ` +
    `${counted(columns.length, "column")} (${someQuoted(columns)})` +
    listed("read as numbers", (feature) => "range" in feature) +
    listed(
      "missing in some rows",
      (feature) => "range" in feature ? !!feature.optional : feature.includes(MISSING),
    ) +
    `\nRows are drawn again and again, so a run much longer than the file flatters a learner.`;
}

function encodingIn({ features, sheet }: LabelledRows): Encoding {
  try {
    return encodingOf(features);
  } catch (error) {
    throw error instanceof InputError ? sheet.error(error.message) : error;
  }
}

function actionsOf({ rows, actions: named, sheet }: LabelledRows): Labels {
  const actions = new Labels("action", named);
  if (new Set(named).size < actions.names.length) {
    throw new InputError("columns.rewards names a column twice; keep one");
  }
  for (const { truth } of rows) if (typeof truth === "string") actions.include(truth, sheet);
  demandSize(`${sheet.name}: the number of different labels`, actions.names.length, MAX_ACTIONS);
  if (!named) actions.settle([], sheet);
  for (const { baseline, line } of rows) {
    if (baseline === undefined || actions.indexOf(baseline) !== undefined) continue;
    sheet.fail(`${sheet.titleOf("baseline")}: ${actions.unknown(baseline)}`, line);
  }
  return actions;
}

function rangeOf({ rows, actions }: LabelledRows, declared: Range | undefined): Range {
  let [low, high] = actions ? [Infinity, -Infinity] : [0, 1];
  for (const { truth } of actions ? rows : []) {
    for (const reward of truth as readonly number[]) {
      low = Math.min(low, reward);
      high = Math.max(high, reward);
    }
  }
  const wide = !declared || (declared[0] <= low && declared[1] >= high);
  demand(wide, "rewardRange", `[${declared}]`, `at least as wide as the rows', [${low}, ${high}]`);
  return declared ?? [low, high];
}
