import { baselineIn } from "../../../streams/model/context.ts";
import type { MarkovPolicy } from "../../../streams/model/policy.ts";
import { pValueOfBest, scoreOf } from "../../math/significance.ts";
import type { Environment } from "../environment.ts";
import { valueIn } from "../rounds.ts";

/**
 * Tests each action against the baseline, row by row: in all the rows, and on each side of each
 * feature's mean. A learner that only memorises the rows gains in the model, and passes none.
 */
export function rowsPValue(
  { problem, rounds, sample }: Environment,
  baseline: MarkovPolicy,
): number {
  const rows = sample?.kind === "rows" && sample.rows || rounds!.cases!.map(({ round }) => round);
  const { actions, contexts: { features = 0 } = {} } = problem;
  const centres = new Float64Array(features);
  for (const { context } of rows) {
    const { indices = [], values = [] } = context?.features ?? {};
    indices.forEach((feature, at) => centres[feature] += values[at] / rows.length);
  }
  // By feature and then action. The last feature stands for all the rows.
  const [sums, squares] = [0, 1].map(() => new Float64Array((features + 1) * actions));
  for (const row of rows) {
    const { indices = [], values = [] } = row.context?.features ?? {};
    // A row lists only the features that are not 0, so the side that is added up is that without 0.
    const sides = indices.filter((feature, at) =>
      centres[feature] >= 0 ? values[at] > centres[feature] : values[at] < centres[feature]
    );
    const usual = valueIn(row, baselineIn(row.context, baseline));
    for (const feature of [...sides, features]) {
      for (let action = 0; action < actions; action++) {
        const lead = row.means[action] - usual;
        sums[feature * actions + action] += lead;
        squares[feature * actions + action] += lead * lead;
      }
    }
  }
  let [best, comparisons] = [0, 0];
  function compare(lead: number, variance: number): void {
    if (variance <= 0) return;
    best = Math.max(best, scoreOf(lead, variance));
    comparisons++;
  }
  sums.forEach((sum, at) => {
    const all = features * actions + at % actions;
    compare(sum, squares[at]);
    compare(sums[all] - sum, squares[all] - squares[at]);
  });
  return pValueOfBest(best, Math.log(comparisons));
}
