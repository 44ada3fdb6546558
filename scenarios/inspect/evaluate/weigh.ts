import { InputError } from "../../../streams/model/errors.ts";
import type { Columns } from "../../define/data/sheet/columns.ts";
import { DataFile } from "../../define/data/sheet/data_file.ts";
import { termsOf } from "../../define/data/sheet/stated_terms.ts";
import { sumOver } from "../../support/collections.ts";
import { type Context, quiet } from "../../support/files/context.ts";
import { fitting } from "./fitting.ts";
import { Judge, type Judgement, type Terms } from "./judge.ts";
import type { Target } from "./policies.ts";
import { armFinder, type Chances } from "./policy_table.ts";
import { eachLoggedRow, type LoggedRow, type LogSource } from "./rows.ts";
import type { Survey } from "./survey.ts";
import { isSilent, uncountedColumns, uncountedIn } from "./uncounted.ts";

/** The most unlogged arms that are remembered of a column, which may hold anything. */
const NAMED = 100;

/** A log, what its first reading found, and what its policies are judged by. */
export interface SurveyedLog {
  readonly source: LogSource;
  readonly context: Context;
  readonly found: Survey;
  readonly terms: Terms;
}

/** A row with its place in the log, and the numbers of its segment and arm. */
type Visitor = (row: LoggedRow, index: number, segment: number, arm: number) => void;

/** Judges each policy. Learners are fitted on the first `fitted` rows, and judged on the rest. */
export async function judgeAll(
  targets: readonly Target[],
  log: SurveyedLog,
  fitted: number,
): Promise<Judgement[]> {
  const { found: { arms, segments }, terms } = log;
  const fixed = targets.filter(({ kind }) => kind !== "learner");
  const learners = targets.filter((target) => target.kind === "learner");
  const fits = learners.map(({ learner }) =>
    fitting(learner, arms.names.length, segments.names.length, terms)
  );
  if (fits.length > 0) {
    await reread(log, [], {}, ({ reward }, index, segment, arm) => {
      if (index < fitted) { for (const fit of fits) fit.learn(segment, arm, reward); }
    });
  }
  const frozen = await Array.fromAsync(
    learners,
    async (target, at): Promise<Target> => ({
      ...target,
      kind: "table",
      chances: await fits[at].freeze(),
    }),
  );
  const further = uncountedColumns(termsOf(log.found.columns, log.source.columns?.reward));
  const [whole, rest] = [fixed, frozen].map((some) => weighing(some, log));
  await reread(log, fixed, further, (row, index, segment, arm) => {
    whole.visit(row, index, segment, arm);
    if (frozen.length > 0 && index >= fitted) rest.visit(row, index, segment, arm);
  });
  const [ofFixed, ofLearners] = [whole.end().values(), rest.end().values()];
  return targets.map(({ kind }) => (kind === "learner" ? ofLearners : ofFixed).next().value!);
}

/** Reads the log again, with the columns that these policies need, and `further` ones. */
async function reread(
  { source, context, found, terms: { most } }: SurveyedLog,
  targets: readonly Target[],
  further: Columns,
  visit: Visitor,
): Promise<void> {
  const [columns, more] = [{ ...source.columns }, { ...further }];
  for (const target of targets) {
    if (!("column" in target)) continue;
    columns[target.name] = target.column;
    more[target.name] = { holds: target.kind === "chance" ? "probability" : "label" };
  }
  const changed = new InputError(`${source.file} changed while it was read; evaluate a copy`);
  let index = 0;
  await eachLoggedRow({ ...source, columns, more }, quiet(context.files), (row) => {
    const [arm, segment] = [found.arms.indexOf(row.arm), found.segments.indexOf(row.segment ?? "")];
    if (arm === undefined || segment === undefined) throw changed;
    if (row.reward < 0 || row.reward > most) {
      row.fail(`the reward is ${row.reward}, and the range is from 0 to ${most}`);
    }
    visit(row, index++, segment, arm);
  });
  if (index !== found.rows) throw changed;
}

function weighing(
  targets: readonly Target[],
  { source, context, found: { arms, segments, model }, terms }: SurveyedLog,
): { visit: Visitor; end(): Judgement[] } {
  const judge = new Judge(targets.length, terms);
  // A policy of one arm is touched only by that arm's rows, so that thousands cost no more than one.
  const indexes = Map.groupBy(targets.keys(), (at) => {
    const target = targets[at];
    return target.kind === "arm" ? target.arm : "others";
  });
  const others = indexes.get("others") ?? [];
  const armNamed = armFinder(arms, new DataFile(source, context));
  const modelled = targets.map(() => 0);
  /** How many rows each segment has in each of the model's folds. */
  const rows = segments.names.map(() => [0, 0]);
  const sumOf = (chances: Chances): number =>
    sumOver(
      rows,
      (folds, segment) =>
        sumOver([...chances(segment)], ([arm, chance]) =>
          chance * sumOver(folds, (count, fold) =>
            count * model.expected(fold, segment, arm))),
    );
  return {
    visit(row, index, segment, arm): void {
      const fold = index % 2;
      const inverse = source.propensities ? 1 / row.propensity : arms.names.length;
      const expected = model.expected(fold, segment, arm);
      rows[segment][fold]++;
      judge.addRow(row.reward, uncountedIn(row), isSilent(row));
      for (const at of indexes.get(arm) ?? []) judge.weigh(at, inverse, expected);
      for (const at of others) {
        const target = targets[at];
        if ("chances" in target) {
          judge.weigh(at, inverse * (target.chances(segment).get(arm) ?? 0), expected);
        } else if (target.kind === "chance") {
          // Its chances of the other arms are not known, so its model cannot tell arms apart.
          const pooled = model.expected(fold, segment);
          modelled[at] += pooled;
          judge.weigh(at, inverse * Math.min(1, row.number(target.name)), pooled);
        } else {
          const name = row.label(target.name);
          const chosen = armNamed(name);
          if (chosen === undefined && target.unlogged.size < NAMED) target.unlogged.add(name);
          modelled[at] += model.expected(fold, segment, chosen);
          if (chosen === arm) judge.weigh(at, inverse, expected);
        }
      }
    },
    end: () =>
      targets.map((target, at) => {
        if ("chances" in target) return judge.judgement(at, sumOf(target.chances));
        if (target.kind !== "arm") return judge.judgement(at, modelled[at]);
        const only = new Map([[target.arm, 1]]);
        return judge.judgement(at, sumOf(() => only));
      }),
  };
}
