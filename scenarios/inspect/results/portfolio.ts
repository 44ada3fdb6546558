import { type Estimate, estimateOf, leastBy, meanOf } from "../../../actors/math/estimates.ts";
import { brokeFloor } from "./breaks.ts";
import { type Evidence, evidenceOf, withDataNoise } from "./evidence.ts";
import { type RunResult, withoutRounding } from "./result.ts";
import type { Summary } from "../../../streams/events/summary.ts";

/** One agent in one test of a portfolio, over its seeds. */
export interface TestStatistics {
  readonly group: string;
  /** The mean gain of a run. */
  readonly gain: number;
  /** That as a share of the size of the baseline's total; null if the baseline earns nothing. */
  readonly lift: number | null;
  /** On how many seeds it broke the floor. */
  readonly broke: number;
  /** Whether this test's data, on their own, show that anything beats its baseline. */
  readonly evidence?: Evidence;
}

/** One agent over all the tests of a portfolio. Each seed plays them all once. */
export interface PortfolioStatistics {
  /** In the file's order. */
  readonly tests: readonly TestStatistics[];
  /** The tests' total gain, as a share of the size of the baselines' total; null if that is 0. */
  readonly lift: Estimate | null;
  /** The mean lift, if a gain counts only in the tests whose own data show one. Losses all count. */
  readonly shownLift: number | null;
  /** The test with the least lift; or, if no test has a lift, the least gain. */
  readonly worst: TestStatistics;
  /** How many tests broke the floor. */
  readonly broke: Estimate;
  /** How many tests ended behind their baseline. */
  readonly behind: Estimate;
}

/** Whether these runs play more than one test of a portfolio. */
export function isPortfolio(runs: readonly RunResult[]): boolean {
  return testsIn(runs) > 1;
}

export function testsIn(runs: readonly RunResult[]): number {
  return new Set(runs.flatMap(({ summary }) => summary.group ?? [])).size;
}

/**
 * A mean over runs, with the interval that the seeds give. A portfolio's tests are given, not drawn,
 * so how they differ from each other is no part of it.
 */
export function overSeeds<Run extends Pick<Summary, "seed" | "group">>(
  runs: readonly Run[],
  of: (run: Run) => number,
  comparisons: number = 1,
): Estimate {
  if (runs[0].group === undefined) return estimateOf(runs.map(of), comparisons);
  const seeds = [...Map.groupBy(runs, ({ seed }) => seed).values()];
  return estimateOf(seeds.map((some) => meanOf(some.map(of))), comparisons);
}

/** Pools one agent's runs of a portfolio. */
export function portfolioStatistics(runs: readonly RunResult[]): PortfolioStatistics {
  const seeds = [...Map.groupBy(runs, ({ summary }) => summary.seed).values()];
  const tests = Array.from(Map.groupBy(runs, ({ summary }) => summary.group!), ([group, own]) => ({
    group,
    gain: meanOf(own.map((run) => withoutRounding(run).gain)),
    lift: liftOf(own),
    broke: own.filter(brokeFloor).length,
    ...own[0].header.fitted && { evidence: evidenceOf(own) },
  }));
  const counted = (test: (run: RunResult) => boolean): Estimate =>
    estimateOf(seeds.map((some) => some.filter(test).length));
  const lifts = seeds.flatMap((some) => liftOf(some) ?? []);
  const lifted = tests.filter(({ lift }) => lift !== null);
  const doubted = new Set(
    tests.filter(({ gain, evidence }) => gain > 0 && evidence && !evidence.showsGain)
      .map(({ group }) => group),
  );
  return {
    tests,
    lift: lifts.length === seeds.length ? withDataNoise(estimateOf(lifts), evidenceOf(runs)) : null,
    shownLift: liftOf(runs, doubted),
    worst: leastBy(lifted.length > 0 ? lifted : tests, ({ lift, gain }) => lift ?? gain),
    broke: counted(brokeFloor),
    behind: counted(({ curve }) => curve.gain.at(-1)! < 0),
  };
}

function liftOf(runs: readonly RunResult[], uncounted?: ReadonlySet<string>): number | null {
  let [gain, baseline] = [0, 0];
  for (const summary of runs.map(withoutRounding)) {
    if (!uncounted?.has(summary.group!)) gain += summary.gain;
    baseline += summary.episodes * summary.baselineValue;
  }
  return baseline === 0 ? null : gain / Math.abs(baseline);
}
