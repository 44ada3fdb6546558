// What an experiment's status means, in plain words.
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import { signOf } from "../../../streams/model/aims.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import { counted, number, percent } from "../../support/text/numbers.ts";
import { capitalised, listed, sentences } from "../../support/text/phrases.ts";
import { quote } from "../../support/text/words.ts";
import { confidence, floorSentences, goalOf, hasMetrics, signed } from "./leads.ts";
import { recentBaselineShare } from "./traffic.ts";
import { DEFAULT_WRAPPER } from "../../../streams/agent/advice.ts";

/** A few words to read at a glance, and the paragraphs that back them. */
export interface Answer {
  readonly tone: "good" | "bad" | "wary" | "plain";
  readonly verdict: string;
  readonly details: readonly (string | false)[];
}

type Gain = NonNullable<ExperimentStatus["gain"]>;

export function isRefuted({ assumptions }: ExperimentStatus): boolean {
  return assumptions.some(({ refuted }) => refuted);
}

export function sentence(text: string): string {
  return capitalised(text).replace(/(?<![.?!])$/, ".");
}

function floorOf(status: ExperimentStatus): string {
  if (hasMetrics(status)) return floorSentences(status).join(" ");
  const { constraint: { alpha, floor, allowance }, guards } = status;
  const level = alpha === undefined
    ? `${number(floor!, 6)} a decision`
    : `${percent(1 - alpha, 6)} of what the baseline would have earned`;
  if (guards.includes("per-episode")) return `The floor is ${level}, for each decision.`;
  const less = allowance > 0 ? `, less an allowance of ${number(allowance, 6)}` : "";
  return `The floor is ${level}${guards.length > 0 ? ", in total" : ""}${less}.`;
}

export function floorAnswer(status: ExperimentStatus): Answer {
  const { guarantee, guards, reasons, slackAtLeast: slack, state } = status;
  const floor = floorOf(status);
  if (isRefuted(status)) {
    const lapse = "The rewards contradict an assumption, so the floor may have been broken. " +
      "This experiment cannot get its guarantee back.";
    return { tone: "bad", verdict: "No longer guaranteed", details: [lapse, floor] };
  }
  if (status.doubt !== null) {
    return { tone: "bad", verdict: "In doubt", details: [sentence(status.doubt), floor] };
  }
  if (status.fault) {
    const why = "It has a fault, so its figures may be out of date.";
    return { tone: "wary", verdict: "Not known for now", details: [why, floor] };
  }
  if (guarantee === "tuned") {
    const why = "The protection rests on a setting chosen by hand, and not on a proof.";
    return { tone: "wary", verdict: "Not proven", details: [why, ...reasons.map(sentence), floor] };
  }
  const scale = status.decisions * status.reward.range[1];
  if (guarantee === "none" || guards.length === 0 || isBelow(scale + (slack ?? 0), scale)) {
    const why = "Nothing promises that this experiment keeps its floor.";
    const details = [why, ...reasons.map(sentence), floor];
    return { tone: "bad", verdict: "Not guaranteed", details };
  }
  const ended = state === "finished";
  if (status.lastRewardAt === null) {
    const why = "No reward has ever been reported, so there is no sign that the floor is kept on " +
      "what visitors really do.";
    const tone = status.settled > 0 ? "wary" : "plain";
    return { tone, verdict: ended ? "No reward came" : "No rewards yet", details: [why, floor] };
  }
  const promise = sentences(
    hasMetrics(status)
      ? `That ${ended ? "held" : "holds"} for the expected totals, with ${confidence(status)},`
      : `Expected reward ${ended ? "stayed" : "stays"} at or above it, with ${confidence(status)},`,
    "if the assumptions below hold.",
  );
  const rooms = status.metrics.flatMap(({ name, slackAtLeast: room }) =>
    room !== null && room > 0 ? `${number(room)} in ${name}` : []
  );
  const margin = hasMetrics(status)
    ? rooms.length > 0 &&
      `By a cautious count, the room to spare ${ended ? "was" : "is"} ${listed(rooms)}.`
    : slack !== null && slack > 0 &&
      `By a cautious count, the total ${ended ? "stood" : "stands"} about ${
        number(slack)
      } above it.`;
  return {
    tone: ended ? "plain" : "good",
    verdict: ended ? "Held until the finish" : "Safe",
    details: [`${floor} ${promise}`, margin, ended && "Traffic since then is not guarded."],
  };
}

/**
 * The gain as a share of what the baseline would have earned, which is all that was earned less the
 * gain. The baseline's own mean would mislead, since its share and its rate both change with time.
 * Null while the interval leaves that total in doubt by half or more.
 */
function relative({ estimate, low, high }: Gain, status: ExperimentStatus): Gain | null {
  const earned = status.arms.reduce((sum, { mean, settled }) => sum + (mean ?? 0) * settled, 0) /
    (goalOf(status).graded ?? 1);
  if (Math.max(high - estimate, estimate - low) >= (earned - estimate) / 2) return null;
  const share = (gain: number): number => gain / (earned - gain);
  return { estimate: share(estimate), low: share(low), high: share(high) };
}

export function gainAnswer(status: ExperimentStatus): Answer {
  const { gain, state, missingReports } = status;
  const goal = goalOf(status);
  const { settled } = hasMetrics(status) ? goal : status;
  if (gain === null) {
    const why =
      `Only the ${DEFAULT_WRAPPER} wrapper keeps a random control group to measure it against.`;
    return { tone: "plain", verdict: "Not measured", details: [why] };
  }
  const ended = state === "finished";
  if (settled === 0) {
    const why = ended ? "It finished before any decision settled." : "No decision has settled yet.";
    return { tone: "plain", verdict: ended ? "Not measured" : "Too early to tell", details: [why] };
  }
  const { estimate, low, high } = gain;
  const doubted = isRefuted(status);
  const whole = estimate + (status.uncountedGain ?? 0);
  const isReversed = status.doubt !== null || missingReports !== null || whole * estimate < 0;
  // A gain is a fall, where lower is better.
  const sign = signOf(goal);
  const change = sign > 0 ? gain : { estimate: -estimate, low: -high, high: -low };
  const share = doubted ? null : relative(change, status);
  const details = [
    `About ${signed(change.estimate)} in total ${goal.name}, over ${
      counted(settled, "settled decision")
    }` +
    (low === high
      ? "."
      : `: between ${signed(change.low)} and ${signed(change.high)}, with ${confidence(status)}.`),
    share !== null &&
    `That is about ${signed(share.estimate, percent)} on what the baseline would have ${
        sign > 0 ? "earned" : "had"
      }` +
      (low === high
        ? "."
        : `, or roughly ${signed(share.low, percent)} to ${signed(share.high, percent)}.`),
    whole !== estimate &&
    `With the rewards that came late or were clipped, it is roughly ${signed(sign * whole)}.`,
    missingReports !== null && "Reports are missing, which may flatter this.",
    doubted && "An assumption was refuted, so find out why before you rely on this.",
    ended && "That is all arms together, and says nothing of the one that everyone gets now.",
  ];
  if ((low <= 0 && high >= 0) || (low > 0 && isReversed)) {
    return { tone: "plain", verdict: ended ? "Not clear" : "Not clear yet", details };
  }
  if (ended) {
    const size = share ? signed(share.estimate, percent) : signed(change.estimate);
    return { tone: "plain", verdict: `${size} until the finish`, details };
  }
  const [tone, side] = low > 0 ? ["good", "Ahead"] as const : ["wary", "Behind"] as const;
  const by = share ? ` by about ${percent(Math.abs(share.estimate))}` : "";
  const isMuted = doubted || low > 0 && status.guarantee === "none";
  return { tone: isMuted ? "plain" : tone, verdict: side + by, details };
}

function causeOf(status: ExperimentStatus): string {
  switch (status.shareCause) {
    case "paused":
      return "The experiment is paused. Everyone gets the baseline until it is resumed.";
    case "finished":
      return `The experiment has finished. Everyone gets ${quote(status.finishedWith!)}.`;
    case "full":
      return "As many decisions are pending as maxPending allows. New units get the baseline " +
        "until some settle.";
    case "unproven":
      return "No margin above the floor is proven yet, so other arms get only the share that the " +
        "floor could spare if they did their worst.";
    case "pending":
      return `The margin above the floor must cover ${
        counted(status.pending, "pending decision")
      }, in ` +
        "case they do their worst. Rewards that settle sooner would free it.";
    case "caution":
      return "Other arms win traffic step by step, by earning a margin above the floor. This " +
        "share falls as the margin grows.";
    case "uncounted":
      return "The rewards that came late or were clipped favour the baseline, and are taken from " +
        "the margin that other arms have earned.";
    case "holdout":
      return "A share is kept for it as a control group, to compare the arms with and to notice " +
        "a change.";
    case "wrappers":
      return "The learner proposes an arm, and a wrapper may put the baseline in its place.";
  }
}

function choiceOf({ wrapper, weight, compared }: ExperimentStatus["choices"][number]): string {
  const did = weight === 1
    ? "let the proposal through"
    : weight === 0
    ? "chose the baseline"
    : `gave the proposal a weight of ${percent(weight)}`;
  const { have, need } = compared;
  const why = Number.isFinite(have) && Number.isFinite(need) && (have !== 0 || need !== 0)
    ? `: it had ${number(have)}, and the proposal needed ${number(need)}`
    : "";
  return `In the latest decision, ${quote(wrapper)} ${did}${why}.`;
}

export function shareAnswer(status: ExperimentStatus): Answer {
  const { shareCause, choices, ledger, state } = status;
  if (status.fault && state !== "finished") {
    const why = "New units get the baseline, with no decision, while the fault lasts.";
    return { tone: "wary", verdict: "100% of new traffic", details: [why] };
  }
  const unknown = shareCause === "wrappers" && status.decisions === 0;
  const holdsBack = ledger !== null && state === "running" && shareCause !== "full";
  const isRecent = state === "running" && shareCause !== "full" && status.decisions > 0;
  const share = `${percent(recentBaselineShare(status))} of ${isRecent ? "recent" : "new"} traffic`;
  return {
    tone: shareCause === "full" ? "wary" : "plain",
    verdict: unknown ? "No traffic yet" : share,
    details: [
      holdsBack && status.heldBy !== null &&
      `The floor on ${status.heldBy} holds the traffic back.`,
      causeOf(status),
      ...shareCause === "wrappers" ? choices.map(choiceOf) : [],
      holdsBack && "It also gets the visitors for whom the learner picks it.",
    ],
  };
}
