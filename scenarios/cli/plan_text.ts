// A plan's answer, for people.

import { POWER } from "../sweep/planning/fixed_design.ts";
import type { Forecast } from "../sweep/planning/forecast.ts";
import { factorFor, goalNameOf, muchWorseFactor, waitOf } from "../sweep/planning/metrics.ts";
import type { Question } from "../sweep/planning/planned.ts";
import { DAY_MS } from "../sweep/planning/question.ts";
import { momentsOf } from "../sweep/planning/rewards.ts";
import { counted, number, percent, round } from "../support/text/numbers.ts";
import { duration } from "../support/text/time.ts";
import { quote } from "../support/text/words.ts";
import { hanging, paragraph, table } from "./terminal/layout.ts";
import { paint } from "./terminal/terminal.ts";

/** A rehearsal is good for two figures at most. */
function wait(days: number): string {
  return duration(days >= 10 ? Math.round(days) * 86_400 : days * 86_400);
}

function waitOrMore(days: number | null, limitDays: number): string {
  return days === null ? `over ${wait(limitDays)}` : wait(days);
}

function isRate({ rewards }: Question): boolean {
  return rewards.every(([reward]) => reward === 1);
}

function total(amount: number, question: Question): string {
  const rounded = round(amount, 2);
  if (question.means) return `${number(rounded)} on ${goalNameOf(question.experiment)}`;
  return isRate(question) ? counted(rounded, "conversion") : `${number(rounded)} in revenue`;
}

function meanText(mean: number, question: Question): string {
  return isRate(question) ? percent(mean, 3) : `${number(mean)} a visitor`;
}

function howMuchWorse(question: Question): string {
  return percent(Math.abs(1 - muchWorseFactor(question)));
}

/** The blocks of text to print. */
export function planText(question: Question, forecast: Forecast): string[] {
  return [
    paint("bold", paragraph(headline(question, forecast))),
    paragraph(assumed(question)),
    worlds(question, forecast),
    paragraph(fixedTest(question, forecast)),
    paragraph(advice(forecast)),
    table({ heading: "With", text: true, cell: ({ flag }: Forecast["changes"][number]) => flag }, [[
      { heading: "", text: true, cell: ({ meaning }) => meaning },
      { heading: "Median wait", cell: ({ median, limitDays }) => waitOrMore(median, limitDays) },
      { heading: "Runs", cell: ({ runs }) => number(runs) },
      { heading: "Fixed A/B test", cell: ({ fixedTestDays }) => wait(fixedTestDays) },
    ]], [{ heading: "", rows: forecast.changes }]),
    ...[floor(question, forecast), ...shortcutsOf(question, forecast)].map((one) => paragraph(one)),
  ];
}

function headline({ lift }: Question, { daysToWinner, worlds: { better } }: Forecast): string {
  const { median, p80 } = daysToWinner;
  const start = `If one arm is ${percent(lift, 3)} better,`;
  if (median === null) {
    return `${start} expect no winner within ${wait(better.limitDays)}: ${better.winners} of ` +
      `${counted(better.runs, "run")} found it by then.`;
  }
  return `${start} expect a winner in ${better.skippedDays > 0 ? "at least" : "about"} ` +
    `${wait(median)}; ` +
    (p80 === null
      ? `but more than 1 run in 5 had none after ${wait(better.limitDays)}.`
      : `4 runs in 5 had it within ${wait(p80)}.`);
}

function assumed(question: Question): string {
  const { experiment: { arms, baseline, reward }, rewards, lift, perDay } = question;
  const { mean } = momentsOf(rewards);
  return `That is for ${counted(perDay, "visitor")} a day and ${arms!.length} arms, with the ` +
    `baseline ${quote(baseline)} at ${meanText(mean, question)} and the better arm at ` +
    `${meanText(mean * factorFor(question.experiment, lift), question)}. Rewards settle after ` +
    `${duration(reward.window / 1000)}` +
    (isRate(question) ? "." : `, and count up to ${number(reward.range[1])}.`) +
    (question.means
      ? ` The arms differ only in ${
        goalNameOf(question.experiment)
      }, and a winner must still be proven on each metric with a floor or a tolerance. The fixed test below proves none of those.`
      : "");
}

function worlds(question: Question, forecast: Forecast): string {
  const { better, equal, worse } = forecast.worlds;
  const { gain } = better;
  return hanging([
    `- One arm is better: ${better.winners} of ${
      counted(better.runs, "run")
    } named it. Until a run ` +
    `ended it typically ${gain < 0 ? "lost" : "gained"} ${total(Math.abs(gain), question)} ` +
    `against the baseline alone. The better arm is worth ` +
    `${total(forecast.baselinePerDay * question.lift, question)} a day once everyone gets it.`,
    `- All are equal: nothing is gained or lost. Within ${wait(equal.limitDays)}, ` +
    (question.experiment.until === "no-worse"
      ? `${equal.winners} of ${counted(equal.runs, "run")} proved an arm no worse.`
      : `${equal.falseWinners} of ${counted(equal.runs, "run")} named a false winner.`),
    `- All new arms are ${howMuchWorse(question)} worse: the worst loss in ` +
    `${counted(worse.runs, "run")} was ${total(worse.worstLoss, question)}. ` +
    (worse.daysToDropAll === null
      ? `Most runs had not dropped them all after ${wait(worse.limitDays)}, so it may grow.`
      : `They were typically all dropped after ${wait(worse.daysToDropAll)}.`),
  ]);
}

function fixedTest(question: Question, { fixedTest: fixed }: Forecast): string {
  return `A fixed A/B test takes ${wait(fixed.days)}: a sample size of ${number(fixed.perArm)} ` +
    `for each arm, ${number(fixed.visitors)} in all, finds that lift ${percent(POWER)} of the ` +
    `time if nobody peeks. It gains ${total(fixed.gain, question)} meanwhile. It has no floor, ` +
    `and loses ${total(fixed.worstLoss, question)} if all new arms are ` +
    `${howMuchWorse(question)} worse.`;
}

/** A median of a dozen runs is off by about this share, so a smaller saving may be luck. */
const NOISE = 0.15;

function advice({ changes, daysToWinner: { median } }: Forecast): string {
  const helpful = changes.filter((change) =>
    change.median !== null && change.median < (1 - NOISE) * (median ?? Infinity)
  );
  const [best, setting] = [helpful[0], helpful.find(({ isSetting }) => isSetting)];
  const named = (change: typeof best): string => `${change.flag} (${change.meaning})`;
  if (!best) {
    const quickest = changes.toSorted((a, b) => a.fixedTestDays - b.fixedTestDays)[0];
    return `No one change clearly shortened the wait in rehearsal. By a fixed test's ` +
      `arithmetic, ${named(quickest)} would do most.`;
  }
  return `What would most shorten the wait is ${named(best)}: to ${wait(best.median!)}.` +
    (setting === best
      ? ""
      : setting
      ? ` Of your settings it is ${named(setting)}: to ${wait(setting.median!)}.`
      : " No one setting clearly helped.");
}

function floor(question: Question, forecast: Forecast): string {
  const { alpha, delta, allowance } = question.experiment.constraint;
  const { reasons, baselineAtMost, floorLossPerDay } = forecast;
  const broken = Object.values(forecast.worlds).reduce((sum, one) => sum + one.brokenFloors, 0);
  const seen = broken > 0 ? ` It broke in ${counted(broken, "run")}.` : "";
  if (reasons.length > 0) return `The floor is not certified: ${reasons.join("; ")}.${seen}`;
  if (question.means) {
    const floors = Object.entries(question.experiment.metrics!).flatMap(([name, { floor }]) => {
      if (!floor) return [];
      const limit = floor.baselineAtMost ?? floor.armsAtMost;
      const whose = floor.armsAtMost ? "no arm's mean passes" : "the baseline's mean never passes";
      return `${name} is at most ${percent(floor.alpha)} worse in total` +
        (floor.allowance ? `, beyond its allowance of ${number(floor.allowance)}` : "") +
        (limit ? `, if ${whose} ${number(limit)}` : "");
    });
    return `The floors: with ${percent(1 - delta, 4)} confidence, however bad the arms, ${
      floors.join("; ")
    }.${seen}`;
  }
  return `The floor: with ${
    percent(1 - delta, 4)
  } confidence, however bad the arms, the expected ` +
    `loss stays within ${percent(alpha!)} of the baseline's total, or ` +
    `${total(floorLossPerDay, question)} for each day so far` +
    `${allowance ? `, plus the allowance of ${number(allowance)}` : ""}.${seen}` +
    (baselineAtMost === null || baselineAtMost >= question.experiment.reward.range[1]
      ? ""
      : ` It holds only if the baseline never passes ${meanText(baselineAtMost, question)}, even ` +
        `at its best hour. If it may, raise --baseline-at-most.`);
}

/** What was left out of the main world, to keep the time bounded. */
export function shortcutsOf(question: Question, { worlds: { better } }: Forecast): string[] {
  const { runs, winners, limitDays, skippedDays, visitorsPerDecision } = better;
  const windowDays = waitOf(question.experiment) / DAY_MS;
  return [
    winners < runs &&
    `Cut short: ${runs - winners} of ${counted(runs, "run")} had no winner by ${
        wait(limitDays)
      }, ` +
      `${
        limitDays < question.days ? "the longest that a plan has time for" : "which --days sets"
      }` +
      `. They count as the longest waits.`,
    skippedDays > 0 &&
    `Cut short: the window holds too many visitors to rehearse, so ` +
      `${wait(windowDays - skippedDays)} of it were played and the rest was added. The real wait ` +
      `and loss may be greater.`,
    visitorsPerDecision > 1 &&
    `To save time, each rehearsed decision stood for ${number(visitorsPerDecision)} visitors, at ` +
      `a rate raised to match.`,
  ].filter((text) => text !== false);
}
