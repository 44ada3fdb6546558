import type { Environment } from "../../actors/environments/environment.ts";
import { policyValue } from "../../actors/environments/evaluate.ts";
import type { EpisodeCompleted, PolicyCommitted } from "../../streams/events/events.ts";
import type { Guarantee } from "../../streams/events/header.ts";
import { demandInteger, InputError } from "../../streams/model/errors.ts";
import { roundingOf } from "../../streams/model/floor.ts";
import type { Policy } from "../../streams/model/policy.ts";
import { create } from "../catalogue/component.ts";
import { ENVIRONMENTS } from "../catalogue/environments.ts";
import { quiet } from "../files/context.ts";
import { readLog } from "../files/log_file.ts";
import { blamed, correctionFor } from "../history/corrections.ts";
import { firstMismatch } from "../history/difference.ts";
import { isAsRecorded, type Judgement, rejudged } from "../history/rejudge.ts";
import {
  demandSame,
  partsFor,
  placeOf,
  type ReopenOptions,
  scenarioOf,
  trustedFiles,
} from "../history/reopen.ts";
import { nearIn } from "../history/runtimes.ts";
import { counted, figure } from "../text/numbers.ts";
import { type Finding, Inquiry, isGuarded } from "./causes.ts";
import { decisionsOf, proposedValue, type WrapperDecision } from "./decisions.ts";
import { type Episode, episodeFold, floorIn, slackOf } from "./episodes.ts";
import { choiceTerms, likeliest, type Losses, lossesOf } from "./losses.ts";

/** How a proposal of the baseline is described. */
export const THE_BASELINE = "the baseline itself";

/** Options of {@linkcode explain}. */
export interface ExplainOptions extends ReopenOptions, Judgement {
  /** The episode to explain; by default the first to break a guarantee, or else any constraint. */
  readonly episode?: number;
}

/** One step of a trajectory, in the user's labels. */
export interface LabelledStep {
  /** The state that the step began in. */
  readonly state: string;
  /** The action taken. */
  readonly action: string;
  /** The reward received. */
  readonly reward: number;
  /** The state that it led to. */
  readonly next: string;
}

/** One episode: what was decided, what it was worth, and why any constraint broke. */
export interface Explanation {
  /** The agent's name. */
  readonly agent: string;
  /** The run's seed. */
  readonly seed: number;
  /** The episode, from 1. */
  readonly episode: number;
  /** The guarantee in force. */
  readonly guarantee: Guarantee;
  /** V0. */
  readonly baselineValue: number;
  /** The run's floor. */
  readonly floor: number;
  /** The episode's violations, each with its cause. */
  readonly violations: readonly Finding[];
  /** The learner's proposal in words, and its exact value if that is known. */
  readonly proposed: { readonly description: string; readonly value: number | null };
  /** What each wrapper compared and chose, from the learner's side on. */
  readonly decisions: readonly WrapperDecision[];
  /** Whose policy was played. */
  readonly source: PolicyCommitted["source"];
  /** Its exact value. */
  readonly value: number;
  /** Which side an episodic mixture drew. */
  readonly side: EpisodeCompleted["side"];
  /** The exact value of that side; otherwise `value`. */
  readonly drawnValue: number;
  /** The sum of the rewards received. */
  readonly realised: number;
  /** How far total value stood above the floor's total, before and after the episode. */
  readonly slack: { readonly before: number; readonly after: number };
  /** How many earlier episodes played the baseline, whoever chose it. */
  readonly baselinePlays?: number;
  /** How many of those were vetoes, in which a wrapper put it in place of the proposal. */
  readonly baselineEpisodes?: number;
  /** What happened, step by step. */
  readonly trajectory: readonly LabelledStep[];
  /** The choices of the policy played that lost most against the baseline; null with no model. */
  readonly losses: Losses | null;
  /** Why the model is not at hand, if it is not. The losses, and any value that is null, need it. */
  readonly omitted: string | null;
}

/**
 * Explains the episode asked for, or else a log's first violation of what its wrappers guard, or
 * else its first of any kind; null if there is none. No learner runs. Without the environment's
 * files it explains what the log alone can.
 */
export async function explain(
  log: string,
  options: ExplainOptions = {},
): Promise<Explanation | null> {
  const last = await chosenEpisode(log, options);
  if (!last) return null;

  // Only now are the floors known by which to look for where the harm was done.
  const inquiries = last.violations.map((violation) => new Inquiry(violation, last));
  if (inquiries.length > 0) {
    await readUntil(log, options, (episode) => {
      for (const inquiry of inquiries) inquiry.evolve(episode);
      return episode.episode === last.episode;
    });
  }
  const { environment, omitted } = await modelOf(log, last, options);
  const valueOf = (policy: Policy): number | null =>
    environment ? valueIn(environment, policy) : null;
  const { episode, header, baseline, committed, played, scored } = last;
  const { agent, seed, guarantee, labels } = header;
  const [baselineValue, floor] = [scored.baselineValue ?? header.baselineValue, floorIn(last)];
  const rounding = roundingOf(baselineValue, header.optimalValue);
  const slack = slackOf(last);
  return {
    agent,
    seed,
    episode,
    guarantee,
    baselineValue,
    floor,
    violations: inquiries.map((inquiry) => {
      const found = inquiry.finding(valueOf);
      const correction = correctionFor({
        event: inquiry.violation,
        header,
        problem: environment?.problem,
      });
      return correction ? { ...found, correction, needs: null, guarded: false } : found;
    }),
    proposed: { description: describeProposal(last), value: proposedValue(last, valueOf) },
    decisions: decisionsOf(last, valueOf),
    source: committed.source,
    value: scored.value,
    side: played.side,
    drawnValue: scored.drawnValue,
    realised: scored.realised,
    slack: {
      before: episode === 1 ? header.allowance ?? 0 : slack - (scored.value - floor),
      after: slack,
    },
    baselinePlays: last.baselinePlays,
    baselineEpisodes: last.vetoes,
    trajectory: played.actions.map((action, step) => ({
      state: labels.states[played.states[step]],
      action: labels.actions[action],
      reward: played.rewards[step],
      next: labels.states[played.states[step + 1]],
    })),
    losses: environment
      ? lossesOf(choiceTerms(environment, baseline, committed.policy), rounding)
      : null,
    omitted,
  };
}

/** The episode asked for; or else the first with a guarded violation, or the first with any. */
async function chosenEpisode(log: string, options: ExplainOptions): Promise<Episode | undefined> {
  const wanted = options.episode;
  if (wanted === undefined) {
    let first: Episode | undefined;
    const guarded = ({ violations, header }: Episode): boolean =>
      violations.some((violation) => isGuarded(violation, header));
    const last = await readUntil(log, options, (episode) => {
      if (episode.violations.length > 0) first ??= episode;
      return guarded(episode);
    });
    return last && guarded(last) ? last : first;
  }
  demandInteger("the episode", wanted, 1);
  const last = await readUntil(log, options, ({ episode }) => episode === wanted);
  if (last?.episode === wanted) return last;
  throw new InputError(
    `${log} has ${counted(last?.episode ?? 0, "whole episode")}, and so no episode ${wanted}; ` +
      `give an earlier one`,
  );
}

/** The first episode that `stop` accepts, or else the log's last. */
async function readUntil(
  log: string,
  judgement: Judgement,
  stop: (episode: Episode) => boolean,
): Promise<Episode | undefined> {
  const fold = episodeFold();
  let last: Episode | undefined;
  for await (const events of isAsRecorded(judgement) ? readLog(log) : rejudged(log, judgement)) {
    for (const event of events) {
      const episode = fold(event);
      if (episode && stop(last = episode)) return last;
    }
  }
  return last;
}

/** The environment alone, so a learner's or a wrapper's module is never loaded. */
async function modelOf(
  log: string,
  { header, baseline, committed, scored }: Episode,
  options: ExplainOptions,
): Promise<{ environment?: Environment; omitted: string | null }> {
  if (header.varies) return { omitted: "The model differs from one episode to the next" };
  let environment = partsFor(log, header, options)?.environment;
  let reread: ReadonlySet<string> = new Set();
  try {
    if (!environment) {
      const { environment: spec, seed } = scenarioOf(log, header);
      const context = quiet(trustedFiles(log, header, spec, options));
      reread = context.files.corrections;
      environment = await create(ENVIRONMENTS, spec, { ...context, seed });
    }
    const { labels, baselineValue } = header;
    demandSame(
      placeOf(log, header),
      firstMismatch({ labels, baselineValue, value: scored.value }, {
        labels: environment.labels,
        baselineValue: valueIn(environment, baseline),
        value: valueIn(environment, committed.policy),
      }, nearIn(header)),
      "this is not the model that the run was played in",
    );
    return { environment, omitted: null };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { omitted: blamed(error.message, header, reread) };
  }
}

/** Null for a policy that does not fit the model. A proposal that was vetoed need not. */
function valueIn(environment: Environment, policy: Policy): number | null {
  try {
    return policyValue(environment, policy);
  } catch (error) {
    if (error instanceof InputError || error instanceof TypeError) return null;
    throw error;
  }
}

function describeProposal({ proposed, baseline, played, header: { labels } }: Episode): string {
  if (proposed === baseline) return THE_BASELINE;
  if ("weight" in proposed) return `a mixture, with weight ${figure(proposed.weight)} on exploring`;
  const [state] = played.states;
  const table = proposed.kind === "deterministic" ? proposed.actions : proposed.probabilities;
  if (table[0][state] === undefined) return `a ${proposed.kind} policy`;
  const [action, chance] = likeliest(proposed, 0, state);
  const label = `"${labels.actions[action]}"${
    chance < 1 ? ` with probability ${figure(chance)}` : ""
  }`;
  if (labels.states.length === 1 && played.actions.length === 1) return `to play ${label}`;
  return `a ${proposed.kind} policy that opens with ${label} in state "${labels.states[state]}"`;
}
