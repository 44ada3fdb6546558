import type { Comparison } from "../../streams/events/events.ts";
import { isBelow, TOLERANCE, unrounded } from "../../streams/model/floor.ts";
import type { Cause, Finding } from "../explain/causes.ts";
import { SUBJECTS, type WrapperDecision } from "../explain/decisions.ts";
import { explain, type Explanation, type LabelledStep, THE_BASELINE } from "../explain/explain.ts";
import type { ChoiceTerm } from "../explain/losses.ts";
import { scanLog } from "../history/scan.ts";
import { apart, counted, figure, number } from "../text/numbers.ts";
import { printable } from "../text/printable.ts";
import { type Column, paragraph, table } from "./layout.ts";
import { judgementOf } from "./log_judgement.ts";
import { type JudgingFlags, nextStep, prose } from "./log_output.ts";
import { paint, say, sayJson } from "./terminal.ts";

export interface ExplainFlags extends JudgingFlags {
  readonly episode?: number;
}

const TITLES: Readonly<Record<Cause, string>> = {
  "no-wrapper": "no wrapper",
  "other-constraint": "a wrapper that guards another constraint",
  "bound-above-truth": "a bound that was above the truth",
  "tuned-constant": "a tuned constant that was too small",
  "baseline-below-floor": "a baseline that is itself below the floor",
  "mixture-draw": "the draw of an episodic mixture",
  "noise": "noise in the realised return",
  "unsound-wrapper": "a wrapper that did not keep its constraint",
};

/** A longer trajectory is shown by its two ends. */
const MAX_STEPS = 40;

/** Tells an episode in words. */
export async function explainCommand(log: string, flags: ExplainFlags): Promise<void> {
  const found = await explain(log, { ...await judgementOf(flags), episode: flags.episode });
  if (flags.json) return sayJson({ ...found ?? { episode: null, violations: [] }, log });
  if (!found) {
    const { summary, completed } = await scanLog(log);
    const whole = completed ? "" : " that this incomplete log holds";
    return say(
      `No monitor found a violation in the ${counted(summary.episodes, "episode")}${whole}. ` +
        `--episode N explains any of them.`,
    );
  }
  const { agent, seed, episode, baselineValue, floor, guarantee, violations } = found;
  say(
    paint("bold", prose(`Episode ${episode} of ${agent}, seed ${seed}`)) +
      `\nThe baseline is worth ${figure(baselineValue)}, and the floor is ${figure(floor)}. ` +
      `Guarantee: ${guarantee}.`,
    ...violations.length > 0 ? findings(found) : ["No monitor found a violation here."],
    story(found).map((line) => paragraph(printable(line), "  ")).join("\n"),
    trajectory(found),
    losses(found),
    remedy(log, found, flags),
  );
}

/** Violations that have the same cause are told together, after any that break the guarantee. */
function findings({ violations, guarantee }: Explanation): string[] {
  const standing = ({ guarded, correction }: Finding): string =>
    guarantee === "none" || correction
      ? ""
      : guarded
      ? " This breaks the guarantee."
      : " The guarantee does not cover this.";
  const ordered = violations.toSorted((a, b) => Number(b.guarded) - Number(a.guarded));
  return [...Map.groupBy(ordered, causeOf).values()].map((alike) =>
    [
      ...alike.map((one) =>
        paint(
          "red",
          prose(
            `Violated ${one.monitor}: ${apart(one.value, one.floor).join(" is under ")}.${
              standing(one)
            }`,
          ),
        )
      ),
      prose(causeOf(alike[0])),
    ].join("\n")
  );
}

function causeOf({ cause, reason, correction }: Finding): string {
  return correction ? `${correction}.` : `Cause: ${TITLES[cause]}. ${reason}`;
}

function story(found: Explanation): string[] {
  const { proposed, decisions, source, value, side, drawnValue, slack, floor, episode } = found;
  const worth = proposed.value === null ? "" : `, worth ${figure(proposed.value)}`;
  const whose = {
    learner: "The proposal",
    baseline: "The baseline",
    wrapper: "The wrapper's policy",
  };
  const drawn = side ? ` Its coin drew the ${side} side, worth ${figure(drawnValue)}.` : "";
  const rounded = (total: number): string =>
    figure(unrounded(total, TOLERANCE * episode * Math.abs(floor)));
  return [
    ...decisions.length > 0 ? baselineSoFar(found) : [],
    `The learner proposed ${proposed.description}${worth}.`,
    ...decisions.flatMap((one, index) => decision(one, isGivenBaseline(found, index))),
    `${whose[source]} was played, worth ${figure(value)}.${drawn} ` +
    `The return was ${figure(found.realised)}.`,
    `The slack, total value above the floor's total, went from ${rounded(slack.before)} to ` +
    `${rounded(slack.after)}.`,
  ];
}

function baselineSoFar({ baselinePlays = 0, baselineEpisodes: vetoes = 0 }: Explanation): string[] {
  return baselinePlays === 0 ? [] : [
    `The baseline had been played in ${counted(baselinePlays, "episode")}: ${
      number(vetoes)
    } by a ` +
    `wrapper's veto, and ${number(baselinePlays - vetoes)} because the learner proposed it.`,
  ];
}

function isGivenBaseline({ proposed, decisions }: Explanation, index: number): boolean {
  const changed = decisions.slice(0, index).findLast(({ choice }) => choice !== "candidate");
  return changed ? changed.choice === "baseline" : proposed.description === THE_BASELINE;
}

function decision(
  { wrapper, bounds, compared, choice, weight, step }: WrapperDecision,
  givenBaseline: boolean,
): string[] {
  const chose = {
    "candidate": "passed the candidate on",
    "baseline": "chose the baseline",
    "step-mixture": `chose the baseline before step ${step}, the candidate after it, and at that ` +
      `step the candidate with probability ${figure(weight)}`,
    "episode-mixture": `chose a coin toss: the candidate with probability ${figure(weight)}, and ` +
      `else the baseline`,
    "other": "chose another policy",
  }[choice];
  return [
    ...bounds.map(({ bound, of, lcb, truth }) => {
      const [claimed, real] = truth !== null && isBelow(truth, lcb)
        ? apart(lcb, truth)
        : [figure(lcb), truth === null ? "not known" : figure(truth)];
      return `${wrapper}'s ${bound} bound on ${SUBJECTS[of]} was ${claimed}; the truth is ${real}.`;
    }),
    `${wrapper} ${comparison(compared, givenBaseline)}. It ${chose}.`,
  ];
}

/** The built-in wrappers' terms in words, and any other's by name. */
function comparison({ have, need, ...terms }: Comparison, givenBaseline: boolean): string {
  const [had, needed] = apart(have, need);
  const { past, low, baselineEpisodes, budget, margin, baselineSteps, safe, unsafe, baselineLow } =
    terms;
  if ([past, low, baselineEpisodes].every(Number.isFinite)) {
    if (givenBaseline) return "was given the baseline, which needs no test";
    return `could count on ${had} (${figure(past)} from earlier exploring and ${
      figure(low)
    } from ` +
      `this one), and needed ${needed}: the floor's total, less what ` +
      `${counted(baselineEpisodes, "play")} of the baseline had earned`;
  }
  if ([budget, margin].every(Number.isFinite)) {
    return `saves a budget of ${figure(budget)} at ${figure(margin)} a baseline episode, and so ` +
      `lets the learner go from episode ${needed}`;
  }
  const alone = `could count on ${had} from the candidate, and needed ${needed}`;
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

function label<Row>(heading: string, of: (row: Row) => string): Column<Row> {
  return { heading, text: true, cell: (row) => printable(of(row)) };
}

function trajectory({ trajectory: steps }: Explanation): string {
  type Row = LabelledStep & { step: number };
  const rows = steps.map((row, step) => ({ ...row, step }));
  const end = MAX_STEPS / 2;
  const sections = rows.length <= MAX_STEPS ? [{ heading: "", rows }] : [
    { heading: "", rows: rows.slice(0, end) },
    { heading: `… ${rows.length - MAX_STEPS} more, which --json gives`, rows: rows.slice(-end) },
  ];
  return "The trajectory:\n" + table<Row>({ heading: "step", cell: ({ step }) => `${step}` }, [[
    label("state", ({ state }) => state),
    label("action", ({ action }) => action),
    { heading: "reward", cell: ({ reward }) => figure(reward) },
    label("next state", ({ next }) => next),
  ]], sections);
}

function losses({ losses, omitted }: Explanation): string {
  if (!losses) {
    return prose(
      `Left out, for want of the model: the choices that lost most value, and the true value of ` +
        `any policy that was not played. ${omitted}.`,
    );
  }
  const { gap, worst, rest } = losses;
  if (worst.length === 0) return "No choice of the policy played lost value against the baseline.";
  const others = unrounded(rest, TOLERANCE * Math.abs(worst[0].value));
  return [
    "The choices of the policy played that lost most value against the baseline:",
    table<ChoiceTerm>({ heading: "step", cell: ({ step }) => `${step}` }, [[
      label("state", ({ state }) => state),
      label("action", ({ action }) => action),
      label(
        "baseline's",
        ({ baselineAction: action, baselineProbability: p }) =>
          p < 1 ? `${action} (p = ${p.toPrecision(2)})` : action,
      ),
      { heading: "probability", cell: ({ probability }) => probability.toPrecision(4) },
      { heading: "× advantage", cell: ({ advantage }) => advantage.toPrecision(4) },
      { heading: "= value", cell: ({ value }) => value.toPrecision(4) },
    ]], [{ heading: "", rows: worst }]),
    `With ${figure(others)} from all other choices, they sum to its gap from the baseline, ${
      figure(gap)
    }.`,
  ].join("\n");
}

/** A fork from where the harm was done, under a wrapper whose bound is certified by default. */
function remedy(
  log: string,
  { violations, floor }: Explanation,
  flags: JudgingFlags,
): string | false {
  const curable = violations.filter(({ needs }) => needs !== null);
  if (curable.length === 0) return false;
  const kind = curable.some(({ needs }) => needs === "per-episode") ? "step-mix" : "lcbce";
  const highest = Math.max(...curable.map((violation) => violation.floor));
  const wrapper = highest > floor ? `{kind: ${kind}, floor: ${highest}}` : kind;
  const at = Math.min(...curable.map(({ origin }) => origin));
  // The fork is judged as this explanation was.
  const settings = [
    `wrappers=[${wrapper}]`,
    ...(["alpha", "floor"] as const).flatMap((key) =>
      flags[key] === undefined ? [] : `constraint.${key}=${flags[key]}`
    ),
    ...flags.monitor ? [`monitors=[${flags.monitor.join(", ")}]`] : [],
  ];
  return `To see what ${kind} would have done from there:\n` +
    nextStep(flags, "fork", log, "--at", at, ...settings.flatMap((one) => ["--set", one]));
}
