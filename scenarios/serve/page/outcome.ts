// The answer that a page leads with: which arm, by how much, how sure, and what to do now.
import type { ArmStatus, ExperimentStatus } from "../../../streams/events/live_status.ts";
import type { ArmJudged } from "../../../streams/events/verdicts.ts";
import { number, percent } from "../../support/text/numbers.ts";
import { sentences } from "../../support/text/phrases.ts";
import { duration } from "../../support/text/time.ts";
import { quote } from "../../support/text/words.ts";
import { rewardsStopAt } from "../supervision/concerns.ts";
import { type Answer, isRefuted, sentence } from "./answers.ts";
import { advantage, confidence, faultOf, figuresOf, goalOf, ranked } from "./leads.ts";
import { ALIKE, looksAlike, outlookOf } from "./outlook.ts";

export interface Outcome extends Answer {
  /** What to do now. */
  readonly next: string;
}

const SIDE = "The learner's choice";
const NONE_FOR_ALL = "No arm wins for everyone: the learner picks one for each kind of visitor.";
const KEEP_BASELINE = "Finish on the baseline, or add a new arm.";

export function outcomeOf(status: ExperimentStatus): Outcome {
  if (status.fault) return faulty(status.fault, status);
  if (status.state === "finished") return finished(status);
  if (isRefuted(status) || status.doubt !== null) return untrusted(status);
  const sign = status.verdict === "wait" && missingText(status);
  if (sign) {
    const next = "Check that your code calls observe, for every arm, before you finish.";
    return { tone: "wary", verdict: "Check the rewards first", details: [sign], next };
  }
  const outcome = status.learnersSide ? bySide(status.learnersSide, status) : byArm(status);
  if (status.state !== "paused" || status.verdict !== "wait") return outcome;
  return { ...outcome, next: "It is paused, and learns nothing new. Resume it to go on." };
}

/** A sentence on reports that do not come, where waiting longer would be the wrong advice. */
function missingText(status: ExperimentStatus): string | false {
  const { missingReports, lastRewardAt, lastRewardAge } = status;
  if (missingReports !== null) return sentence(missingReports);
  if (lastRewardAt === null || lastRewardAge === null) return false;
  return lastRewardAt + 1000 * lastRewardAge >= rewardsStopAt(status) &&
    `Decisions go on, and no reward has come for ${duration(lastRewardAge)}.`;
}

/** "Its reward is about 12% higher than the baseline's, and could be anywhere from …" */
function howMuch(judged: ArmJudged, status: ExperimentStatus): string | false {
  const goal = goalOf(status);
  const [figures, lift] = [figuresOf(judged, goal), judged.lift];
  if (!figures) return false;
  const { estimate } = lift ?? judged.difference!;
  const size = lift ? `${number(Math.abs(estimate), 2)}%` : number(Math.abs(estimate));
  const by = estimate === 0 ? "the same as" : `${size} ${estimate > 0 ? "higher" : "lower"} than`;
  if (figures.range === "known") return `Its ${status.goal} is known to be ${by} the baseline's.`;
  return `Its ${status.goal} has been about ${by} the baseline's, and the true figure may be ` +
    `anywhere from ${figures.range}.${lift ? " Percentages are approximate." : ""}`;
}

function howSure({ verdict }: ArmJudged, status: ExperimentStatus): string {
  const claim = verdict === "better"
    ? "beats the baseline"
    : `is at most ${percent(goalOf(status).margin ?? 0, 6)} worse than the baseline`;
  return `That it ${claim} is proven, with ${confidence(status)}.`;
}

function proofOf(winner: ArmStatus, status: ExperimentStatus): (string | false)[] {
  const hasRivals = ranked(status).some((one) => one !== winner && !one.retired);
  const best = status.ready
    ? "That it is the best of the arms is likely, but not proven."
    : "Another arm may yet turn out better.";
  return [howMuch(winner, status), sentences(howSure(winner, status), hasRivals && best)];
}

function finished(status: ExperimentStatus): Outcome {
  const chosen = status.arms.find(({ arm }) => arm === status.finishedWith)!;
  const verdict = `Finished: everyone gets ${quote(chosen.arm)}`;
  const next =
    "Nothing more is measured. Put this arm in your own code, and then delete the experiment.";
  const passedOver = status.winner !== null && status.winner !== chosen.arm &&
    `The winner was ${quote(status.winner)}.`;
  if (chosen.arm === status.baseline) {
    const details = ["That is the baseline.", passedOver || "No arm was named the winner."];
    return { tone: "plain", verdict, details, next };
  }
  const fault = faultOf(chosen, status);
  if (fault) {
    return {
      tone: "bad",
      verdict: `${verdict}, which did worse`,
      details: [fault, howMuch(chosen, status), passedOver],
      next: "Unless you meant this, serve the baseline from your own code, or start a new " +
        "experiment under another name.",
    };
  }
  const doubted = isRefuted(status) || status.doubt !== null;
  if (chosen.arm === status.winner && !doubted) {
    return { tone: "good", verdict, details: proofOf(chosen, status), next };
  }
  const caveat = doubted
    ? "The guarantee had lapsed, so do not rely on these figures."
    : status.learnersSide
    ? "It was compared only where the learner used it, which says nothing of other visitors."
    : !passedOver && "It was not named the winner.";
  return { tone: "wary", verdict, details: [howMuch(chosen, status), caveat, passedOver], next };
}

function faulty(fault: string, { finishedWith, baseline }: ExperimentStatus): Outcome {
  return {
    tone: "bad",
    verdict: "Not deciding",
    details: [
      sentence(fault),
      `Until that ends, new units get ${quote(finishedWith ?? baseline)}.`,
    ],
    next: "The guard keeps trying by itself. If this lasts, read the server's standard error, " +
      "and mend the cause or delete the experiment.",
  };
}

function untrusted(status: ExperimentStatus): Outcome {
  const lead = status.winner !== null &&
    `${quote(status.winner)} leads, but do not finish on it until you know why.`;
  const refuted = status.assumptions.filter(({ refuted }) => refuted);
  if (refuted.length === 0) {
    return {
      tone: "bad",
      verdict: "Check the rewards first",
      details: [sentence(status.doubt!), lead],
      next: "Pause it, and start a new experiment with a longer window or a wider range.",
    };
  }
  const setting = refuted.find(({ name }) => /^baseline(AtMost|Value)$/.test(name))?.name;
  return {
    tone: "bad",
    verdict: "An assumption was refuted",
    details: [
      ...refuted.flatMap(({ evidence, statement }) => [
        evidence !== null && sentence(evidence),
        `What was assumed: ${statement}`,
      ]),
      lead,
    ],
    next: `${status.state === "paused" ? "Keep it paused" : "Pause it"}, so that everyone gets ` +
      `the baseline. Check that rewards are reported rightly, then start a new experiment under ` +
      `another name${setting ? `, with ${setting} set to fit what the baseline earns` : ""}.`,
  };
}

function tooEarly(status: ExperimentStatus): Outcome {
  const { decisions, settled, lastRewardAt, reward } = status;
  if (settled > 0 && lastRewardAt === null) {
    return {
      tone: "wary",
      verdict: "No reward has come",
      details: ["Decisions have settled, and nothing was reported for any of them."],
      next: "Check that your code calls observe, with the same id that it gave to decide.",
    };
  }
  const why = decisions === 0
    ? "No visitor has been given an arm yet."
    : settled === 0
    ? `No decision has settled yet. Each waits up to ${duration(reward.window / 1000)}.`
    : "No arm has been compared with the baseline yet. That takes decisions in which both had " +
      "a chance.";
  const next = decisions === 0 ? "Send it traffic." : "Keep it running.";
  return { tone: "plain", verdict: "Too early to tell", details: [why], next };
}

function byArm(status: ExperimentStatus): Outcome {
  const arms = ranked(status).filter(({ retired }) => !retired);
  const winner = arms.find(({ arm }) => arm === status.winner);
  if (winner) {
    const name = quote(winner.arm);
    const claim = winner.verdict === "better" ? "beats the baseline" : "is good enough";
    return {
      tone: "good",
      verdict: `${name} ${claim}${status.ready ? ": ready to finish" : ""}`,
      details: proofOf(winner, status),
      next: status.ready
        ? `Finish, and give everyone ${name}.`
        : "Keep it running until the learner settles on an arm" +
          (status.finish === "auto" ? ". It then finishes by itself." : ", or finish now."),
    };
  }
  const goal = goalOf(status);
  const open = arms.filter((arm) => !faultOf(arm, status));
  if (arms.length > 0 && open.length === 0) {
    const details = arms.slice(0, 3).map((arm) => faultOf(arm, status)!);
    return { tone: "bad", verdict: "Keep the baseline", details, next: KEEP_BASELINE };
  }
  const [leader] = open.filter(({ difference }) => difference)
    .sort((a, b) => advantage(b, goal) - advantage(a, goal));
  if (!leader || status.lastRewardAt === null) return tooEarly(status);
  const isProven = leader.verdict === "better" || leader.verdict === status.until;
  if (!isProven && status.until === "better" && open.every(looksAlike)) {
    return {
      tone: "plain",
      verdict: "The arms look alike",
      details: [`Each arm that is still in the running is within about ${ALIKE}% of the baseline.`],
      next: `Unless so small a gain matters to you, stop waiting. ${KEEP_BASELINE}`,
    };
  }
  const place = advantage(leader, goal) > 0
    ? `${quote(leader.arm)} leads${isProven ? "" : ", but that may be luck"}.`
    : `No arm is ahead of the baseline so far. The nearest is ${quote(leader.arm)}.`;
  return {
    tone: "plain",
    verdict: "No winner yet",
    details: [sentences(place, howMuch(leader, status))],
    next: `Keep it running. ${isProven ? heldBack(status) : outlookOf(leader, status)}`,
  };
}

function heldBack({ goal, metrics }: ExperimentStatus): string {
  const others = metrics.length > 1 ? "on the other metrics, " : "";
  return `It has passed on ${goal}. A winner must also be proven ${others}with late, clipped and ` +
    `missing rewards counted, and anew after a restore.`;
}

function bySide(side: ArmJudged, status: ExperimentStatus): Outcome {
  if (!side.difference || status.lastRewardAt === null) return tooEarly(status);
  const lead = howMuch(side, status);
  if (status.verdict === "pass") {
    return {
      tone: "good",
      verdict: `${SIDE} ${side.verdict === "better" ? "beats the baseline" : "is good enough"}`,
      details: [lead, `${howSure(side, status)} ${NONE_FOR_ALL}`],
      next: "Keep it running. Finishing would give every visitor the same arm.",
    };
  }
  if (status.verdict === "fail") {
    const details = [lead, "The learner's choice is proven worse, or all its arms were dropped."];
    return { tone: "bad", verdict: "Keep the baseline", details, next: KEEP_BASELINE };
  }
  const isProven = side.verdict === "better" || side.verdict === status.until;
  return {
    tone: "plain",
    verdict: `${SIDE} is not proven yet`,
    details: [lead, NONE_FOR_ALL],
    next: `Keep it running. ${isProven ? heldBack(status) : outlookOf(side, status)}`,
  };
}
