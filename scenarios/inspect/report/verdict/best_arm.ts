// Which arm won, in words for a reader with no statistics.

import { isBelow } from "../../../../streams/model/floor.ts";
import type { ArmResult, Comparisons } from "../../results/curve_schema.ts";
import { evidenceOf, isNoise } from "../../results/evidence.ts";
import { bySetting } from "../../results/groups.ts";
import { isPortfolio, testsIn } from "../../results/portfolio.ts";
import type { RunResult } from "../../results/result.ts";
import {
  comparesArms,
  finishesOf,
  medianBy,
  typicalLead,
  type Win,
  winOf,
  winsByArm,
} from "../../results/winners.ts";
import { counted, number, percent } from "../../../support/text/numbers.ts";
import { capitalised, inRuns, sentences, settingsLabel } from "../../../support/text/phrases.ts";
import { plain, some } from "../../../support/text/words.ts";
import { safetyOf } from "./safety.ts";
import { episodes, named, type Wording } from "./wording.ts";
import { DEFAULT_WRAPPER } from "../../../../streams/agent/advice.ts";

/** What one agent's comparisons of the arms with the baseline came to. */
export interface BestArm {
  readonly agent: string;
  /** Which arm won, how often and how soon. */
  readonly answer: string;
  /** By how much, how sure, what was dropped and what to do, each under its label. */
  readonly points: readonly (readonly [label: string, text: string])[];
}

const MOST_SETTINGS = 6;

/** Speaks for `featured` if it compared arms, else for the safest that did; null if none did. */
export function bestArmOf(
  agents: readonly (readonly RunResult[])[],
  featured: string,
  words: Wording,
): BestArm | null {
  // With contexts only the goal is compared, so a win would say nothing of the other metrics.
  const able = agents.filter(comparesArms).filter(([{ summary, curve }]) =>
    !(summary.metrics && curve.varies?.includes("context"))
  );
  const runs = able.find(([{ summary }]) => summary.agent === featured) ??
    able.toSorted((a, b) => safetyOf(a).rank - safetyOf(b).rank)[0];
  if (!runs) return null;
  const { agent } = runs[0].summary;
  const settings = bySetting(runs).filter(comparesArms);
  if (bySetting(runs).length > 1) {
    const left = settings.length - MOST_SETTINGS;
    return {
      agent,
      answer: `Which arm wins under ${named(agent)}, in ${
        left > 0 ? `${MOST_SETTINGS} of the ${number(settings.length)} settings` : "each setting"
      }:`,
      points: settings.slice(0, MOST_SETTINGS)
        .map((own) => [`With ${settingsLabel(own[0].summary.settings)}`, whoWon(own, words)]),
    };
  }
  const isUnguarded = runs[0].header.wrappers.length === 0;
  const who = agents.length > 1 || isUnguarded
    ? ` under ${isUnguarded && !agent.includes("unguarded") ? "the unguarded " : ""}${named(agent)}`
    : "";
  const alone = !isPortfolio(runs);
  const isReal = !isNoise(evidenceOf(runs)) && !(runs.some(winOf) && isFalseAlarm(runs));
  const points = [
    ["By how much", alone && isReal && howMuch(runs, words)],
    ["How sure", isReal && howSure(runs, words)],
    ["Dropped", dropped(runs, words)],
    ["What to do", alone && advice(runs, words)],
  ] as const;
  return {
    agent,
    answer: whoWon(runs, words, who),
    points: points.flatMap(([label, text]) => text ? [[label, text] as const] : []),
  };
}

/** Which arm won in one agent's runs of one setting. `who` follows the count of runs. */
export function whoWon(runs: readonly RunResult[], words: Wording, who: string = ""): string {
  if (isPortfolio(runs)) return testsWon(runs, words, who);
  const [wins, ...others] = winsByArm(runs);
  const among = (count: number): string =>
    (inRuns({ count, runs: runs.length }) || " in the one run") + who;
  const claim = claimOf(runs, words);
  if (!wins) {
    const length = duration(Math.max(...runs.map(({ summary }) => summary.episodes)), runs, words);
    const where = runs.length > 1 ? ` in any of ${number(runs.length)} runs${who}` : among(1);
    return `No winner: within ${length}, nothing was proven ${claim}${where}.`;
  }
  const name = armName(wins[0]);
  const won = `${among(wins.length)}, ${howSoon(wins, runs, words)}.`;
  const rest = others.map((own) => `${armName(own[0])} in ${number(own.length)}`);
  const doubt = isNoise(evidenceOf(runs))
    ? `the data do not show that anything beats ${words.baseline}`
    : isFalseAlarm(runs) && `nothing beats ${words.baseline} in this scenario`;
  return sentences(
    doubt
      ? `No real winner: ${doubt}. It may be by luck alone that ${name} won${won}`
      : `${capitalised(name)} won: in simulation it was proven ${claim}${won}`,
    rest.length > 0 && `Other runs named another: ${some(rest)}.`,
  );
}

function testsWon(runs: readonly RunResult[], words: Wording, who: string): string {
  const seeds = new Set(runs.map(({ summary }) => summary.seed)).size;
  const won = runs.filter(winOf);
  const tests = `of the ${number(testsIn(runs))} tests${who}`;
  if (won.length === 0) return `No winner was found in any ${tests}.`;
  const lucky = won.filter((run) => evidenceOf([run])?.showsGain === false).length;
  return sentences(
    `In simulation a winner was found in ${number(won.length / seeds)} ${tests}` +
      `${seeds > 1 ? " on average" : ""}, ${howSoon(won.map((run) => winOf(run)!), runs, words)}.`,
    lucky > 0 &&
      `In ${number(lucky / seeds)} of those the test's own data show no gain, so the winner may ` +
        "be their luck.",
  );
}

function howSoon(wins: readonly Win[], runs: readonly RunResult[], words: Wording): string {
  const typical = medianBy(wins, ({ at }) => at).at;
  const latest = wins.reduce((most, { at }) => Math.max(most, at), 0);
  const after = `after ${duration(typical, runs, words)}`;
  return latest > typical ? `typically ${after} and at the latest ${number(latest)}` : after;
}

/** "12,000 visitors", with "(2.5 days)" where the scenario gives the traffic. */
function duration(count: number, [{ scenario }]: readonly RunResult[], words: Wording): string {
  const hours = count / (scenario?.feedback?.perHour ?? NaN);
  const [size, unit] = hours >= 24
    ? [hours / 24, "day"]
    : hours >= 1
    ? [hours, "hour"]
    : [hours * 60, "minute"];
  return episodes(count, words) + (hours ? ` (${counted(+size.toPrecision(2), unit)})` : "");
}

function howMuch(runs: readonly RunResult[], words: Wording): string {
  const { run, lead } = typicalLead(runs);
  const { goal } = run.curve.comparisons!;
  const { estimate, low, high } = lead.lift ?? lead.difference;
  // Data in which lower is better are played as savings, so more of those is less of the cost.
  const noun = goal.name === "reward" ? words.cost ?? words.reward : plain(goal.name);
  const sign = goal.name === "reward" && words.cost ? -1 : 1;
  const amount = (value: number): string =>
    `${number(Math.abs(value), 2)}${lead.lift ? "%" : ""} ${sign * value < 0 ? "lower" : "higher"}`;
  const [from, to] = sign > 0 ? [low, high] : [high, low];
  return `${runs.length > 1 ? "In a typical run" : "At the end"}, ${noun} came out ${
    amount(estimate)
  } with ${armName(lead)} than with ${words.baseline}.${
    low < high
      ? ` Allowing for luck, that could be roughly from ${amount(from)} to ${amount(to)}.`
      : ""
  }`;
}

function howSure(runs: readonly RunResult[], words: Wording): string | false {
  if (!runs.some(winOf)) return false;
  const { delta, arms } = comparisonsOf(runs);
  const evidence = evidenceOf(runs);
  return sentences(
    `The chance that a run names a winner that is not ${claimOf(runs, words)} is at most ${
      percent(delta, 6)
    }.`,
    arms.length > 1 && "That no other arm is better still is only likely.",
    !!evidence && "All this takes the data's rates as true" +
        (evidence.pValue === null
          ? ", and the lead may be their noise."
          : "; real ones may differ."),
  );
}

function dropped(runs: readonly RunResult[], words: Wording): string | false {
  const drops = runs.flatMap(({ curve }) => curve.comparisons?.arms ?? [])
    .filter(({ droppedAt }) => droppedAt !== undefined);
  if (drops.length === 0) return false;
  if (isPortfolio(runs)) {
    const each = drops.length * testsIn(runs) / runs.length;
    return `${counted(each, "arm")} over all the tests, for doing harm.`;
  }
  const arms = [...Map.groupBy(drops, ({ arm }) => arm).values()].map((own) =>
    `${armName(own[0])}${inRuns({ count: own.length, runs: runs.length })}, ${
      own.length > 1 ? "typically " : ""
    }after ${duration(medianBy(own, (one) => one.droppedAt!).droppedAt!, runs, words)}`
  );
  const more = arms.length > 3 ? `; and ${number(arms.length - 3)} more` : "";
  return `For doing harm: ${arms.slice(0, 3).join("; ")}${more}.`;
}

function advice(runs: readonly RunResult[], words: Wording): string {
  const keep = `Keep ${words.baseline}`;
  if (isNoise(evidenceOf(runs))) return `${keep} until more real data say otherwise.`;
  if (isFalseAlarm(runs)) return `${keep}: no arm is better in this scenario.`;
  const wins = runs.flatMap((run) => winOf(run) ?? []).map(({ at }) => at).sort((a, b) => a - b);
  const enough = wins[Math.ceil(0.8 * runs.length) - 1];
  const isUnguarded = runs[0].header.wrappers.length === 0;
  if (enough === undefined && isUnguarded) {
    return `${keep} for now. A comparison needs traffic on both ` +
      `sides, and an unguarded learner may soon leave one, however long the run. A guard such ` +
      `as ${DEFAULT_WRAPPER} keeps a control group.`;
  }
  if (enough === undefined) {
    return `${keep} for now. A test this short ${
      wins.length > 0 ? "often ends" : "is likely to end"
    } with no winner: raise --episodes to see how long one takes.`;
  }
  const finished = finishesOf(runs);
  return sentences(
    `Confirm it on real traffic${
      isUnguarded ? `, under a guard such as ${DEFAULT_WRAPPER}` : ""
    }, and allow ${duration(enough, runs, words)}: ${
      runs.length > 1
        ? `that was enough${
          inRuns({ count: wins.filter((at) => at <= enough).length, runs: runs.length })
        }`
        : "that is one run's wait, and --seeds 20 shows how it varies"
    }.`,
    finished.length > 0 &&
      `Everyone was given the winner${inRuns({ count: finished.length, runs: runs.length })}, ${
        finished.length > 1 ? "typically " : ""
      }after ${duration(medianBy(finished, (at) => at), runs, words)}.`,
  );
}

/** Whether a winner had to be better, in a world where nothing is. */
function isFalseAlarm(runs: readonly RunResult[]): boolean {
  const { until } = comparisonsOf(runs);
  return until === "better" &&
    runs.every(({ summary }) => !isBelow(summary.baselineValue, summary.optimalValue));
}

function claimOf(runs: readonly RunResult[], { baseline }: Wording): string {
  const claim = comparisonsOf(runs).until === "better"
    ? `better than ${baseline}`
    : `about as good as ${baseline}, or better`;
  const { goal, metrics = {} } = runs[0].summary;
  if (Object.keys(metrics).length < 2) return claim;
  return `${claim} on ${plain(goal!)} and within every floor and tolerance`;
}

function comparisonsOf(runs: readonly RunResult[]): Comparisons {
  return runs.find(({ curve }) => curve.comparisons)!.curve.comparisons!;
}

export function armName({ arm }: Pick<ArmResult, "arm">): string {
  if (arm === null) return "choosing by context";
  return /^\d+$/.test(arm) ? `arm ${arm}` : `“${plain(arm)}”`;
}
