import type { Comparison, LowerBound } from "../../../streams/events/events.ts";
import type { Champion } from "../../../streams/events/wrapper_report.ts";
import { isBelow } from "../../../streams/model/floor.ts";
import { SUBJECTS, type WrapperDecision } from "../../inspect/explain/decisions.ts";
import { apart, counted, figure, number } from "../../support/text/numbers.ts";
import { listed } from "../../support/text/phrases.ts";
import { championText, gainText } from "./log_output.ts";
import type { Explanation } from "../../inspect/explain/explain.ts";
import { quote, some } from "../../support/text/words.ts";

/** A wrapper's decision. On live traffic its bounds have no truth beside them. */
interface ShownDecision extends Omit<WrapperDecision, "bounds"> {
  readonly bounds: readonly (LowerBound & { readonly truth?: number | null })[];
}

/** A context, with the user's names for its segment and for the baseline's arm in it. */
type NamedContext = Pick<Explanation, "context" | "segment" | "baselineArm">;

/** What the agent was told of a visitor, as a sentence if it was told anything. */
export function contextText({ context = {}, segment, baselineArm }: NamedContext): string[] {
  const { features, armFeatures, baselineValue } = context;
  const pairs = features?.indices.map((index, i) => `#${index} = ${figure(features.values[i])}`);
  const parts = [
    segment !== undefined && `the segment ${quote(segment)}`,
    pairs && `the encoded features (${pairs.length > 0 ? some(pairs) : "all 0"})`,
    armFeatures && `the features of ${counted(armFeatures.length, "arm")}`,
    baselineArm !== undefined && `that the baseline plays ${quote(baselineArm)}`,
    baselineValue !== undefined && `that the baseline is worth ${figure(baselineValue)}`,
  ].filter((part) => typeof part === "string");
  return parts.length > 0 ? [`As its context, the agent was told ${listed(parts)}.`] : [];
}

/** What was proposed, and by whom. The sentence has no full stop. */
export function proposalText({ proposed: { description }, finishedAt }: Explanation): string {
  if (finishedAt === undefined) return `The learner proposed ${description}`;
  return `The winner had taken over after episode ${number(finishedAt)}, so the proposal was ` +
    description;
}

/** How many outcomes the agent lacked. `more` ends the sentence, if it lacked any. */
export function pendingText(decisions: number, more: string = "."): string {
  if (decisions === 0) return "No decision was pending.";
  return `The agent had yet to hear the outcome of ${
    counted(decisions, "pending decision")
  }${more}`;
}

const SETTLED = "the settled non-baseline episodes' total";

/** Each wrapper's decision in sentences, from the learner's side on. */
export function decisionsText(
  decisions: readonly ShownDecision[],
  proposedBaseline: boolean,
  known: "truth" | "estimate" = "truth",
): string[] {
  return decisions.flatMap((one, index) => {
    const changed = decisions.slice(0, index).findLast(({ choice }) => choice !== "candidate");
    return decisionText(one, changed ? changed.choice === "baseline" : proposedBaseline, known);
  });
}

function decisionText(decision: ShownDecision, givenBaseline: boolean, known: string): string[] {
  const { wrapper, bounds, compared, report = {} } = decision;
  const { slackAtLeast, gain, champion, floors = {}, heldBy } = report;
  return [
    ...bounds.map(({ bound, of, lcb, truth }) => {
      const subject = of === "past" && compared.pending > 0 ? SETTLED : SUBJECTS[of];
      const claim = `${wrapper}'s ${bound} bound on ${subject} was`;
      if (truth === undefined) return `${claim} ${figure(lcb)}.`;
      const [claimed, real] = truth !== null && isBelow(truth, lcb)
        ? apart(lcb, truth)
        : [figure(lcb), truth === null ? "not known" : figure(truth)];
      return `${claim} ${claimed}; the ${known} is ${real}.`;
    }),
    slackAtLeast !== undefined &&
    `${wrapper} had proven a slack of at least ${figure(slackAtLeast)}, with any pending ` +
      `decisions at their worst.`,
    ...Object.entries(floors).map(([metric, { slackAtLeast }]) =>
      `On ${metric}, ${wrapper} had proven a slack of at least ${figure(slackAtLeast)}.`
    ),
    heldBy !== undefined && `The floor on ${heldBy} held the traffic back.`,
    champion && `${wrapper}'s champion was ${championText(champion.proposedAt)}, proven to be ` +
      `worth at least ${figure(champion.provenValue)}.`,
    `${wrapper} ${choiceText(decision, givenBaseline)}.`,
    gain && `It put the gain so far at ${gainText(gain)}.`,
  ].filter((text) => typeof text === "string");
}

function choiceText(
  { compared, report = {}, choice, weight, step }: ShownDecision,
  givenBaseline: boolean,
): string {
  const { baselineShare, champion } = report;
  if (givenBaseline && !champion && (choice === "candidate" || choice === "baseline")) {
    return "was given the baseline, and passed it on";
  }
  if (baselineShare !== undefined) {
    return `gave the baseline a chance of ${figure(baselineShare)}, and the candidate the rest`;
  }
  const chose = {
    "candidate": "passed the candidate on",
    "baseline": "chose the baseline",
    "step-mixture": `chose the baseline before step ${step}, the candidate after it, and at that ` +
      `step the candidate with probability ${figure(weight)}`,
    "episode-mixture": `chose a coin toss: the candidate with probability ${figure(weight)}, and ` +
      `else the ${champion ? "champion" : "baseline"}`,
    "other": champion ? besideChampion(compared, champion) : "chose another policy",
  }[choice];
  // A plain operator may give no numbers.
  const silent = compared.have === 0 && compared.need === 0 && Object.keys(compared).length === 2;
  return silent ? chose : `${comparison(compared)}. It ${chose}`;
}

function besideChampion({ have, need }: Comparison, { provenValue }: Champion): string {
  if (have >= need) return "played that alone";
  if (provenValue <= need) return "played the champion";
  const chance = (provenValue - need) / (provenValue - have);
  return `played that with probability ${figure(chance)}, and else the champion`;
}

/** The built-in wrappers' terms in words, and any other's by name. */
function comparison({ have, need, ...terms }: Comparison): string {
  const [had, needed] = apart(have, need);
  const { past, low, baselineEpisodes, budget, margin, baselineSteps, safe, unsafe, baselineLow } =
    terms;
  if ([past, low, baselineEpisodes].every(Number.isFinite)) {
    const { pending, pendingLow, allowance } = terms;
    const parts = listed([
      `${figure(past)} from earlier exploring`,
      ...pending > 0 ? [`${figure(pendingLow)} from pending exploring at its worst`] : [],
      `${figure(low)} from this one`,
    ]);
    return `could count on ${had} (${parts}), and needed ${needed}: the floor's total, less ` +
      `${allowance ? `the allowance of ${figure(allowance)} and ` : ""}what ` +
      `${counted(baselineEpisodes, "play")} of the baseline had earned`;
  }
  // A user's wrapper may well have terms of these names, so its numbers must bear the sentence out.
  if (need === Math.min(Math.ceil(budget / margin) + 1, Number.MAX_SAFE_INTEGER)) {
    return `saves a budget of ${figure(budget)} at ${figure(margin)} a baseline episode, and so ` +
      `lets the learner go from episode ${needed}`;
  }
  const from = terms.trial ? `${championText(terms.trial)}, which was on trial` : "the candidate";
  const alone = `could count on ${had} from ${from}, and needed ${needed}`;
  if (Number.isFinite(terms.championLow)) return alone;
  if ([baselineSteps, safe, unsafe].every(Number.isFinite)) {
    if (baselineSteps === 0) return alone;
    if (safe < need) {
      return `${alone}. Even the baseline at every step gave it only ${figure(safe)}`;
    }
    return `${alone}. With the baseline for the first ${counted(baselineSteps, "step")} it could ` +
      `count on ${figure(safe)}, and with one step fewer on ${figure(unsafe)}`;
  }
  if (Number.isFinite(baselineLow)) {
    return `${alone}; from the baseline it could count on ${figure(baselineLow)}`;
  }
  const detail = Object.entries(terms).map(([name, value]) => `${name} ${figure(value)}`);
  return `had ${had} and needed ${needed}${detail.length > 0 ? ` (${detail.join(", ")})` : ""}`;
}
