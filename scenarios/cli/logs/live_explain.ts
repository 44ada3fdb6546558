import type { LiveEvent } from "../../../streams/events/live.ts";
import { chanceOf } from "../../../streams/model/policy.ts";
import { explainLive, type LiveExplanation } from "../../inspect/live/explain.ts";
import { floorSentences, hasMetrics } from "../../serve/page/leads.ts";
import { figure } from "../../support/text/numbers.ts";
import { listed, sentences } from "../../support/text/phrases.ts";
import { moment } from "../../support/text/time.ts";
import { quote, some } from "../../support/text/words.ts";
import { contextText, decisionsText, pendingText } from "./explain_decision.ts";
import { hanging, prose } from "../terminal/layout.ts";
import { paint } from "../terminal/terminal.ts";
import type { Reading } from "./reading.ts";

/** Tells a live decision in words. */
export async function explainDecision(log: string, wanted?: number): Promise<Reading> {
  const found = await explainLive(log, wanted);
  const { decision, events, status } = found;
  const { experiment, baseline, guarantee, pending, constraint: { alpha, floor, allowance } } =
    status;
  const { at } = events.find((event) => event.type === "ArmServed")!;
  const story = [
    pendingText(pending),
    ...events.flatMap((event) => eventText(event, found) || []),
    ...events.some(({ type }) => type === "DecisionSettled")
      ? []
      : ["It had not settled by the end of the log."],
  ];
  const terms = listed([
    `The baseline is ${quote(baseline)}`,
    hasMetrics(status)
      ? `the goal is ${status.goal}`
      : alpha === undefined
      ? `the floor is ${figure(floor!)}`
      : `α is ${figure(alpha)}`,
    ...allowance > 0 ? [`the allowance is ${figure(allowance)}`] : [],
  ]);
  const standards = [
    `${terms}.`,
    ...floorSentences(status),
    `Guarantee at the time: ${guarantee}.`,
  ];
  const text = [
    paint("bold", prose(`Decision ${decision} of ${experiment}, at ${moment(at)}`)) +
    `\n${prose(sentences(...standards))}`,
    ...found.refuted.map(({ decision, evidence }) =>
      paint("red", prose(`The guarantee was lost when decision ${decision} settled: ${evidence}.`))
    ),
    hanging(story),
    prose("Live traffic has no exact values, so nothing here says what an arm is truly worth."),
  ];
  return { found, text };
}

function eventText(
  event: LiveEvent,
  { status, segment, events }: LiveExplanation,
): string | string[] | false | undefined {
  const index = "metric" in event ? event.metric : undefined;
  const metric = index === undefined ? undefined : status.metrics[index];
  const reward = (value: number): string =>
    `A reward of ${figure(value)}${metric ? ` in ${metric.name}` : ""}`;
  const armName = (action: number): string => quote(status.arms[action].arm);
  switch (event.type) {
    case "PolicyProposed": {
      const chances = status.arms.map(({ arm }, action) => ({
        arm,
        p: chanceOf(event.policy, action),
      })).filter(({ p }) => p > 0);
      const arms = chances.map(({ arm, p }) =>
        quote(arm) + (p < 1 ? ` with probability ${figure(p)}` : "")
      );
      const bounds = events.filter((one) => one.type === "LCBComputed");
      const decisions = events.filter((one) => one.type === "MixtureChosen")
        .map((one) => ({
          ...one,
          bounds: bounds.filter(({ wrapper }) => wrapper === one.wrapper),
        }));
      return [
        ...contextText({ context: event.context, segment }),
        ...event.excluded ? [`The request excluded ${some(event.excluded.map(armName))}.`] : [],
        `The learner proposed ${some(arms)}.`,
        ...decisionsText(decisions, chances.every(({ arm }) => arm === status.baseline)),
      ];
    }
    case "ArmServed":
      return event.diverted
        ? `The policy leaned on a retired arm, so ${quote(status.baseline)} was served.`
        : `${armName(event.action)} was served, which had a chance of ` +
          `${figure(event.probability)} given the proposal.`;
    case "RewardReported":
      return `${reward(event.reward)} came at ${moment(event.at)}` +
        (event.fallback ? ", as a fallback." : ".");
    case "MetricSettled":
      return event.value === null
        ? `It was not graded on ${metric!.name}.`
        : `Its ${metric!.name} settled at ${event.silent ? "the default, " : ""}${
          figure(event.value)
        }.`;
    case "DecisionSettled":
      return !hasMetrics(status) &&
        `It settled at ${moment(event.at)} with the ${event.defaulted ? "default " : ""}` +
          `reward ${figure(event.reward)}.`;
    case "EpisodeCompleted":
      return event.spoiled && !events.some((one) => one.type === "MetricSettled" && one.matches) &&
        "The unit may have seen the baseline instead, so the learner was not told.";
    case "RewardCameLate":
      return `${reward(event.reward)} came too late to count, at ${moment(event.at)}.`;
  }
}
