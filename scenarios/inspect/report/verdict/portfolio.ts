// A portfolio's pooled figures, in words.

import type { Estimate } from "../../../../actors/math/estimates.ts";
import type { PortfolioStatistics, TestStatistics } from "../../results/portfolio.ts";
import type { AgentStatistics } from "../../results/statistics.ts";
import { number, percent } from "../../../support/text/numbers.ts";
import { capitalised, sentences } from "../../../support/text/phrases.ts";
import { shortNames, some } from "../../../support/text/words.ts";
import {
  doubt,
  gained,
  gainOf,
  isFromNoise,
  noGain,
  theUnguarded,
  type Wording,
} from "./wording.ts";

/** A part's lift with its sign, or its gain where the baseline earns nothing. */
export function liftText({ lift, gain }: Pick<TestStatistics, "lift" | "gain">): string {
  return (gain > 0 ? "+" : "") + (lift === null ? number(gain) : percent(lift));
}

/** "28 of the 60 tests", for a count that is a mean over the seeds. */
function inTests({ mean, interval }: Estimate, { tests }: PortfolioStatistics): string {
  const average = interval && mean > 0 ? " on average" : "";
  return `${mean === 0 ? "none" : number(mean)} of the ${number(tests.length)} tests${average}`;
}

/** "raised clicks by 12% against each test's first arm", or its opposite. */
export function liftClause(row: AgentStatistics, words: Wording): string {
  const { lift } = row.portfolio!;
  if (!lift?.mean) return `${gained(gainOf(row), words)} in an average test`;
  if (isFromNoise(gainOf(row))) return noGain(words);
  return `${lift.mean > 0 ? "raised" : "lowered"} ${words.reward} by ${
    percent(Math.abs(lift.mean))
  } against ${words.baseline}${doubt({ ...lift, evidence: row.evidence })}`;
}

/** How a portfolio's tests are written, so that no two look alike. */
export function testNames(
  { tests }: Pick<PortfolioStatistics, "tests">,
): (group: string) => string {
  return shortNames(tests.map(({ group }) => group));
}

function worstTest({ worst, tests }: PortfolioStatistics): string {
  return `Its worst test, “${testNames({ tests })(worst.group)}”, came to ${liftText(worst)}.`;
}

/** What follows "it" in the headline: the lift, the worst test, and what going unguarded does. */
export function portfolioOutcome(
  row: AgentStatistics,
  control: AgentStatistics | undefined,
  words: Wording,
): string {
  const free = control?.portfolio;
  const versus = control && capitalised(theUnguarded(control.agent));
  const came = free?.lift && !isFromNoise(gainOf(control!))
    ? `came to ${
      liftText({ lift: free.lift.mean, gain: control!.gain.mean })
    } over all the tests, and `
    : "";
  return sentences(
    `${liftClause(row, words)}.`,
    worstTest(row.portfolio!),
    !!free?.lift &&
      `${versus} ${came}broke the floor in ${inTests(free.broke, free)}.`,
  );
}

/** The tests that broke the floor on any seed, the most often first. */
export function brokenTests({ tests }: PortfolioStatistics): TestStatistics[] {
  return tests.filter(({ broke }) => broke > 0).sort((a, b) =>
    b.broke - a.broke || (a.lift ?? 0) - (b.lift ?? 0)
  );
}

export function portfolioRisk(portfolio: PortfolioStatistics): string {
  const { behind, broke } = portfolio;
  const nameOf = testNames(portfolio);
  const broken = brokenTests(portfolio).map(({ group }) => `“${nameOf(group)}”`);
  return sentences(
    worstTest(portfolio),
    `It ended behind the baseline in ${inTests(behind, portfolio)}.`,
    `It broke the floor in ${inTests(broke, portfolio)}` +
      (broken.length > 0 && broken.length <= 3 ? ` (${some(broken)}).` : "."),
  );
}
