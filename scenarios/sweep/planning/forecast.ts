// Rehearses a question's three worlds, and the changes that might shorten the wait.

import { type Rehearsal, rehearse, type Rehearsed } from "../../simulate/rehearsal.ts";
import { jobCount, Pool } from "../pool.ts";
import { type Change, changesTo } from "./changes.ts";
import { type FixedTest, fixedTestOf } from "./fixed_design.ts";
import { factorFor, goalNameOf, muchWorseFactor } from "./metrics.ts";
import type { Question } from "./planned.ts";
import { momentsOf } from "./rewards.ts";
import { daysTo, type Played, playWorld, quantile, type Run, type World } from "./world.ts";

/** Decisions to rehearse. They bound the time of any plan; the wait for a winner gets most. */
const BUDGET = { better: 3_000_000, other: 500_000, change: 550_000 };

/** What all the runs of a world came to. Amounts are totals against the baseline alone. */
export interface WorldResult extends Omit<Played, "runs"> {
  readonly runs: number;
  /** The runs that named an arm which deserved it. */
  readonly winners: number;
  readonly falseWinners: number;
  readonly brokenFloors: number;
  /** The median, at each run's end. */
  readonly gain: number;
  readonly worstLoss: number;
  /** The median; null if most runs kept some arm. */
  readonly daysToDropAll: number | null;
}

/** A plan's answer, as `--json` prints it. A number of days is null if too few runs got there. */
export interface Forecast {
  readonly daysToWinner: { readonly median: number | null; readonly p80: number | null };
  readonly worlds: Readonly<Record<"better" | "equal" | "worse", WorldResult>>;
  /** The baseline's total in a day, and the most of it that the floor lets go. */
  readonly baselinePerDay: number;
  readonly floorLossPerDay: number;
  readonly baselineAtMost: number | null;
  readonly fixedTest: FixedTest & { readonly gain: number; readonly worstLoss: number };
  /** The shortest wait first. */
  readonly changes: readonly (Omit<Change, "question"> & {
    readonly median: number | null;
    readonly runs: number;
    readonly limitDays: number;
    readonly fixedTestDays: number;
  })[];
  /** Why the floor is not certified, if it is not. */
  readonly reasons: readonly string[];
}

/** Hears how many of its budget's decisions each world has taken. */
export interface Watcher {
  advance(world: number, decisions: number): void;
  end(world: number): void;
}

export interface ForecastOptions {
  readonly seed: number;
  /** The most runs of each world. */
  readonly runs: number;
  readonly jobs?: number;
  /** Is given each world's budget, before any is played. */
  watch?(budgets: readonly number[]): Watcher;
}

export async function forecast(question: Question, options: ForecastOptions): Promise<Forecast> {
  const changes = changesTo(question);
  const budgets = [BUDGET.better, BUDGET.other, BUDGET.other, ...changes.map(() => BUDGET.change)];
  const jobs = jobCount(options.jobs);
  const watcher = options.watch?.(budgets);
  const pool = jobs > 1 ? new Pool(jobs) : undefined;
  const inTurn = concurrencyLimit(jobs);

  async function play(index: number, world: Omit<World, "budget">): Promise<Played> {
    let spent = 0;
    const one = (rehearsal: Rehearsal): Promise<Rehearsed> =>
      inTurn(async () => {
        let counted = 0;
        const onProgress = (episodes: number): void => {
          spent += episodes - counted;
          counted = episodes;
          watcher?.advance(index, Math.min(spent, budgets[index]));
        };
        const run = await (pool?.rehearse(rehearsal, { onProgress }) ??
          rehearse(rehearsal, { onProgress }));
        onProgress(run.episodes);
        return run;
      });
    const played = await playWorld({ ...world, budget: budgets[index] }, options, one);
    watcher?.end(index);
    return played;
  }

  async function playThree(): Promise<Played[]> {
    const better = await play(0, { question, factors: oneBetter(question), wanted: 20 });
    // The other two are watched for as long as a winner would have taken, at the slow end.
    const days = daysTo("winner", better.runs, 0.8) ?? better.limitDays;
    const others = [1, muchWorseFactor(question)].map((factor, index) =>
      play(1 + index, {
        question: index === 0 ? { ...question, days } : question,
        factors: oneBetter(question).map(() => factor),
        wanted: 10,
      })
    );
    return [better, ...await Promise.all(others)];
  }

  try {
    const [three, ...changed] = await Promise.all([
      playThree(),
      ...changes.map(({ question }, index) =>
        play(3 + index, { question, factors: oneBetter(question), wanted: 15 })
      ),
    ]);
    return forecastOf(question, three, changes, changed);
  } finally {
    pool?.close();
  }
}

function oneBetter({ experiment, lift }: Question): number[] {
  return experiment.arms!.slice(1).map((_, index) => index === 0 ? factorFor(experiment, lift) : 1);
}

/** Lets so much work go on at a time. After a failure, no more starts. */
function concurrencyLimit(jobs: number): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const waiting: (() => void)[] = [];
  let free = jobs;
  return async (work) => {
    if (free-- <= 0) await new Promise<void>((start) => waiting.push(start));
    const result = await work();
    free++;
    waiting.shift()?.();
    return result;
  };
}

function resultOf({ runs, ...rest }: Played): WorldResult {
  const count = (test: (run: Run) => boolean): number => runs.filter(test).length;
  return {
    runs: runs.length,
    winners: count(({ ending }) => ending === "winner"),
    falseWinners: count(({ namedFalseWinner }) => namedFalseWinner),
    brokenFloors: count(({ brokeFloor }) => brokeFloor),
    gain: quantile(runs.map(({ gain }) => gain), 0.5),
    worstLoss: quantile(runs.map(({ loss }) => loss), 1),
    daysToDropAll: daysTo("all-dropped", runs, 0.5),
    ...rest,
  };
}

function forecastOf(
  question: Question,
  [better, equal, worse]: readonly Played[],
  changes: readonly Change[],
  changed: readonly Played[],
): Forecast {
  const { experiment, rewards, lift, perDay } = question;
  const { mean } = momentsOf(rewards);
  const fixed = fixedTestOf(question);
  const goal = experiment.metrics?.[goalNameOf(experiment)];
  const limited = experiment.wrappers.find((wrapper) => "baselineAtMost" in wrapper);
  return {
    daysToWinner: {
      median: daysTo("winner", better.runs, 0.5),
      p80: daysTo("winner", better.runs, 0.8),
    },
    worlds: { better: resultOf(better), equal: resultOf(equal), worse: resultOf(worse) },
    baselinePerDay: mean * perDay,
    floorLossPerDay: (goal?.floor?.alpha ?? experiment.constraint.alpha ?? 1) * mean * perDay,
    baselineAtMost: limited?.baselineAtMost as number | undefined ?? null,
    fixedTest: {
      ...fixed,
      gain: fixed.perArm * mean * lift,
      worstLoss: (fixed.visitors - fixed.perArm) * mean * Math.abs(1 - muchWorseFactor(question)),
    },
    changes: changes.map(({ question, ...change }, index) => ({
      ...change,
      median: daysTo("winner", changed[index].runs, 0.5),
      runs: changed[index].runs.length,
      limitDays: changed[index].limitDays,
      fixedTestDays: fixedTestOf(question).days,
    })).sort((a, b) =>
      (a.median ?? Infinity) - (b.median ?? Infinity) || a.fixedTestDays - b.fixedTestDays
    ),
    reasons: question.reasons.length > 0 ? question.reasons : better.runs[0].reasons,
  };
}
