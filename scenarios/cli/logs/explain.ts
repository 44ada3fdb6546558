import { TOLERANCE, unrounded } from "../../../streams/model/floor.ts";
import { CAUSES, type Finding } from "../../inspect/explain/finding.ts";
import {
  explain,
  type ExplainOptions,
  type Explanation,
  type LabelledStep,
} from "../../inspect/explain/explain.ts";
import { foldLog } from "../../inspect/history/replay.ts";
import { apart, counted, figure, number } from "../../support/text/numbers.ts";
import { printable } from "../../support/text/printable.ts";
import { contextText, decisionsText, pendingText, proposalText } from "./explain_decision.ts";
import { metricsText } from "./explain_metrics.ts";
import { hanging, plainTable, prose, table, textColumn } from "../terminal/layout.ts";
import { type JudgingFlags, nextStep } from "./log_output.ts";
import { paint } from "../terminal/terminal.ts";
import { printReading, type Reading } from "./reading.ts";
import { DEFAULT_WRAPPER } from "../../../streams/agent/advice.ts";

interface ExplainFlags extends JudgingFlags {
  readonly episode?: number;
  readonly decision?: number;
}

/** A longer trajectory is shown by its two ends. */
const MAX_STEPS = 40;

/** Tells an episode in words. */
export function explainCommand(log: string, flags: ExplainFlags): Promise<void> {
  const episode = flags.episode ?? flags.decision;
  return printReading(
    log,
    flags,
    (judgement) => explainRun(log, flags, { ...judgement, episode }),
    async () => (await import("./live_explain.ts")).explainDecision(log, episode),
  );
}

async function explainRun(
  log: string,
  flags: ExplainFlags,
  asked: ExplainOptions,
): Promise<Reading> {
  const found = await explain(log, asked);
  if (!found) return { found: { episode: null, violations: [] }, text: [await noViolation(log)] };
  const { agent, seed, episode, violations } = found;
  const text = [
    paint("bold", prose(`Episode ${episode} of ${agent}, seed ${seed}`)) +
    `\n${prose(standards(found))}`,
    ...violations.length > 0 ? findings(found) : ["No monitor found a violation here."],
    ...found.metrics
      ? metricsText(found)
      : [estimates(found), hanging(story(found)), trajectory(found), losses(found)],
    remedy(log, found, flags),
  ];
  return { found, text };
}

async function noViolation(log: string): Promise<string> {
  const { summary, completed } = await foldLog(log);
  const open = summary.estimated?.unjudgedEpisodes;
  const whole = completed ? "" : " that this incomplete log holds";
  return `No monitor found a violation in the ${counted(summary.episodes, "episode")}${whole}. ` +
    (open ? `${number(open)} of them could not be judged, as their values are estimates. ` : "") +
    `--episode N explains any of them.`;
}

function standards(found: Explanation): string {
  const { baselineValue, floor, alpha, allowance, varies, guarantee } = found;
  if (found.metrics) return `Guarantee: ${guarantee}.`;
  return `${varies ? "In this episode the" : "The"} baseline is worth ${figure(baselineValue)}, ` +
    `and the floor is ${figure(floor)}${alpha === undefined ? "" : ` (α = ${figure(alpha)})`}` +
    `${allowance ? `, with an allowance of ${figure(allowance)} in all` : ""}. ` +
    `Guarantee: ${guarantee}${
      found.guards.includes("step-wise") ? ", for each step's cost alone" : ""
    }.`;
}

function estimates({ estimated }: Explanation): string | false {
  if (!estimated) return false;
  const { by, error, baselineError, unjudged } = estimated;
  return prose(
    `Every value here is an estimate, by ${by}: that of the policy played to within ` +
      `${number(error)}, and the baseline's to within ${number(baselineError)}.` +
      (unjudged.length > 0
        ? ` That is too coarse for ${unjudged.join(" and ")} to judge this episode.`
        : ""),
  );
}

/** Violations that have the same cause are told together, after any that break the guarantee. */
function findings({ violations, guarantee }: Explanation): string[] {
  const violated = ({ monitor, segment, value, floor, guarded }: Finding): string => {
    const where = segment === undefined ? "" : ` in "${segment}"`;
    const covered = guarded ? " This breaks the guarantee." : " The guarantee does not cover this.";
    const side = value > floor ? " is over " : " is under ";
    const text = `Violated ${monitor}${where}: ${apart(value, floor).join(side)}.`;
    return paint("red", prose(guarantee === "none" ? text : text + covered));
  };
  const ordered = violations.toSorted((a, b) => Number(b.guarded) - Number(a.guarded));
  return [...Map.groupBy(ordered, ({ cause, reason }) => `Cause: ${CAUSES[cause]}. ${reason}`)]
    .map(([cause, alike]) => [...alike.map(violated), prose(cause)].join("\n"));
}

function story(found: Explanation): string[] {
  const { proposed, decisions, source, value, side, drawnValue, slack, floor, episode } = found;
  const { baselinePlays: plays = 0, baselineEpisodes: vetoes = 0 } = found;
  const worth = proposed.value === null ? "" : `, worth ${figure(proposed.value)}`;
  const whose = {
    learner: "The proposal",
    baseline: "The baseline",
    wrapper: "The wrapper's policy",
  };
  const known = found.estimated ? "estimate" : "truth";
  const drawn = side ? ` Its coin drew the ${side} side, worth ${figure(drawnValue)}.` : "";
  const rounded = (total: number): string =>
    figure(unrounded(total, TOLERANCE * episode * Math.abs(floor)));
  return [
    ...decisions.length === 0 || plays === 0 ? [] : [
      `The baseline had been played in ${counted(plays, "episode")}: ${number(vetoes)} by a ` +
      `wrapper's veto, and ${number(plays - vetoes)} because the learner proposed it.`,
    ],
    ...lateness(found),
    ...contextText(found),
    `${proposalText(found)}${worth}.`,
    ...decisionsText(decisions, proposed.isBaseline, known),
    `${whose[source]} was played, worth ${figure(value)}.${drawn} ` +
    `The return was ${figure(found.realised)}.`,
    `The slack, total value above the floor's total, went from ${rounded(slack.before)} to ` +
    `${rounded(slack.after)}.`,
  ];
}

function lateness({ pending, episode }: Explanation): string[] {
  if (!pending) return [];
  const { decisions, exploring, value } = pending;
  const risked = exploring === 0
    ? "None of them left the baseline."
    : `Of those, ${number(exploring)} left the baseline, truly worth ${figure(value)} in all.`;
  return [pendingText(decisions, `, from episode ${episode - decisions} on. ${risked}`)];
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
    textColumn("state", ({ state }) => state),
    textColumn("action", ({ action }) => action),
    { heading: "reward", cell: ({ reward }) => figure(reward) },
    textColumn("next state", ({ next }) => next),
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
    plainTable(worst, [
      { heading: "step", cell: ({ step }) => `${step}` },
      textColumn("state", ({ state }) => state),
      textColumn("action", ({ action }) => action),
      textColumn(
        "baseline's",
        ({ baselineAction: action, baselineProbability: p }) =>
          p < 1 ? `${action} (p = ${p.toPrecision(2)})` : action,
      ),
      { heading: "probability", cell: ({ probability }) => probability.toPrecision(4) },
      { heading: "× advantage", cell: ({ advantage }) => advantage.toPrecision(4) },
      { heading: "= value", cell: ({ value }) => value.toPrecision(4) },
    ]),
    `With ${figure(others)} from all other choices, they sum to its gap from the baseline, ${
      figure(gap)
    }.`,
  ].join("\n");
}

/** The suggested wrappers that, in code, must be given a bound. */
const BOUNDS: Readonly<Record<string, string>> = {
  "lcbce": "bound: returnsBound()",
  "step-mix": "bound: tabularBound()",
};

/** A fork from where the harm was done, under a wrapper whose bound is certified by default. */
function remedy(
  log: string,
  { violations, floor, varies, estimated, madeInCode, metrics, finishedAt }: Explanation,
  flags: JudgingFlags,
): string | false {
  // The fork is judged as this explanation was.
  const judged = [
    ...(["alpha", "floor"] as const).flatMap((key) =>
      flags[key] === undefined ? [] : `constraint.${key}=${flags[key]}`
    ),
    ...flags.monitor ? [`monitors=[${flags.monitor.join(", ")}]`] : [],
  ];
  const forkAt = (at: number, change: string): string =>
    nextStep(
      flags,
      "fork",
      log,
      "--at",
      at,
      ...[change, ...judged].flatMap((one) => ["--set", one]),
    );
  // No wrapper acts after a finish, so only a fork from before it can help.
  if (!madeInCode && violations.some(({ cause }) => cause === "finished")) {
    return `To see the run without that finish:\n${forkAt(finishedAt!, "finish=manual")}`;
  }
  const curable = violations.filter(({ needs, cause }) => needs !== null && cause !== "finished");
  if (curable.length === 0) return false;
  const each = curable.some(({ needs }) => needs === "per-episode");
  const steady = !each ? "lcbce" : estimated ? "ratchet" : "step-mix";
  const kind = varies || metrics ? DEFAULT_WRAPPER : steady;
  const highest = Math.max(...curable.map((violation) => violation.floor));
  const option = curable.some(({ segment }) => segment !== undefined)
    ? "bySegment: true"
    : !varies && !metrics && highest > floor && `floor: ${highest}`;
  const wrapper = option ? `{kind: ${kind}, ${option}}` : kind;
  const at = Math.min(...curable.map(({ origin }) => origin));
  if (madeInCode) {
    const name = kind.replace(/-./g, ([, letter]) => letter.toUpperCase());
    const given = [BOUNDS[kind], option].filter(Boolean).join(", ");
    const call = given ? `${name}({ ${given} })` : `${name}()`;
    const key = (["alpha", "floor"] as const).find((key) => flags[key] !== undefined);
    const changes = `wrappers: [${call}]${key ? `, constraint: { ${key}: ${flags[key]} }` : ""}`;
    const options = `at: ${at}, log: "fork.jsonl", parts: { ...parts, ${changes} }`;
    return `To see what ${kind} would have done from there, in code, with the run's options as ` +
      `parts:\n  await fork(${printable(JSON.stringify(log))}, { ${options} });`;
  }
  return `To see what ${kind} would have done from there:\n${forkAt(at, `wrappers=[${wrapper}]`)}`;
}
