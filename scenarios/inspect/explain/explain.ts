import type {
  EpisodeCompleted,
  EpisodeScored,
  PolicyCommitted,
} from "../../../streams/events/events.ts";
import type { Estimated, RunHeader } from "../../../streams/events/header.ts";
import type { Context } from "../../../streams/model/context.ts";
import { demandInteger, InputError } from "../../../streams/model/errors.ts";
import { roundingOf } from "../../../streams/model/floor.ts";
import { type Policy, samePolicy } from "../../../streams/model/policy.ts";
import type { Problem } from "../../../streams/model/problem.ts";
import { type Judgement, rejudged } from "../history/rejudge.ts";
import type { ReopenOptions } from "../history/reopen.ts";
import { counted, figure } from "../../support/text/numbers.ts";
import { CauseFinder, isGuarded } from "./causes.ts";
import type { Finding } from "./finding.ts";
import { decisionsOf, proposedValue, type WrapperDecision } from "./decisions.ts";
import { type Episode, episodeFold } from "./episodes.ts";
import { alphaOf, floorIn, slackOf } from "./floors.ts";
import { choiceTerms, likeliest, type Losses, lossesOf } from "./losses.ts";
import { type MetricExplained, metricFinding, metricsExplained } from "./metrics.ts";
import { modelOf, valueIn } from "./model.ts";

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
export interface Explanation
  extends
    Pick<RunHeader, "agent" | "seed" | "guarantee" | "guards" | "allowance" | "varies">,
    Pick<EpisodeScored, "episode" | "baselineValue" | "value" | "drawnValue" | "realised"> {
  /** The run's floor, in this episode. */
  readonly floor: number;
  /** The share of the baseline's value that the floor gives up, if it is one share throughout. */
  readonly alpha?: number;
  /** What the agent was told of the visitor, in a problem with contexts. */
  readonly context?: Context;
  /** The name of the visitor's segment. */
  readonly segment?: string;
  /** The baseline's arm, where that depends on the context. */
  readonly baselineArm?: string;
  /** Where feedback is late: the decisions just before this one, whose outcomes the agent lacked. */
  readonly pending?: {
    readonly decisions: number;
    /** How many of them did not play the baseline. */
    readonly exploring: number;
    /** The exact total value of those. */
    readonly value: number;
  };
  /** With named metrics, each in its own units. The other values are then the goal's, as a reward. */
  readonly metrics?: readonly MetricExplained[];
  /** The episode's violations, each with its cause. */
  readonly violations: readonly Finding[];
  /** If the winner had taken over, after how many episodes. It then stands as the proposal. */
  readonly finishedAt?: number;
  /** The learner's proposal in words, and its exact value if that is known. */
  readonly proposed: {
    readonly description: string;
    readonly isBaseline: boolean;
    readonly value: number | null;
  };
  /** What each wrapper compared and chose, from the learner's side on. */
  readonly decisions: readonly WrapperDecision[];
  /** Whose policy was played. */
  readonly source: PolicyCommitted["source"];
  /** Present in a sampled environment, where every value here is an estimate. */
  readonly estimated?: Estimated & {
    /** How far `value` may be from the truth, either way. */
    readonly error: number;
    /** The monitors whose verdict on this episode lies within the errors. */
    readonly unjudged: readonly string[];
  };
  /** Which side an episodic mixture drew. */
  readonly side: EpisodeCompleted["side"];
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
  /** Present if the run was put together in code, so that only the library can fork it. */
  readonly madeInCode?: true;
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
  const isNamed = last.header.metricStandards !== undefined;
  const finders = isNamed
    ? []
    : last.violations.map((violation) => new CauseFinder(violation, last));
  /** The last episode before this one in which each of its violated monitors held. */
  const heldAt = new Map<string, number>();
  if (last.violations.length > 0) {
    await readUntil(log, options, (episode) => {
      for (const { monitor } of last.violations) {
        if (episode.violations.some((one) => one.monitor === monitor)) continue;
        heldAt.set(monitor, episode.episode);
      }
      for (const finder of finders) finder.evolve(episode);
      return episode.episode === last.episode;
    });
  }
  const { environment, omitted } = await modelOf(log, last, options);
  const valueOf = (policy: Policy): number | null =>
    environment ? valueIn(environment, policy) : null;
  const { episode, header, baseline, baselineValue, committed, played, scored, earlier, settled } =
    last;
  const { agent, seed, guarantee, labels, allowance, varies } = header;
  const [floor, alpha] = [floorIn(last), alphaOf(header)];
  const rounding = roundingOf(baselineValue, header.optimalValue);
  const slack = slackOf(last);
  const stateAt = (step: number): string =>
    played.visited ? JSON.stringify(played.visited[step]) : labels.states[played.states[step]];
  return {
    agent,
    seed,
    episode,
    guarantee,
    guards: header.guards,
    baselineValue,
    floor,
    ...alpha !== undefined && { alpha },
    ...allowance !== undefined && { allowance },
    ...varies && { varies },
    ...last.context && { context: last.context },
    ...last.segment && { segment: last.segment.name },
    ...last.context?.baselineArm !== undefined &&
      { baselineArm: labels.actions[last.context.baselineArm] },
    ...header.feedback && {
      pending: {
        decisions: earlier.episodes - settled.episodes,
        exploring: earlier.exploring - settled.exploring,
        value: earlier.byPolicy - settled.byPolicy,
      },
    },
    ...isNamed && { metrics: metricsExplained(last) },
    violations: isNamed
      ? last.violations.map((one) => metricFinding(one, last, (heldAt.get(one.monitor) ?? 0) + 1))
      : finders.map((finder) => {
        const found = finder.finding(valueOf);
        return isCurable(found, header, environment?.problem) ? found : { ...found, needs: null };
      }),
    ...last.finishedAt !== undefined && { finishedAt: last.finishedAt },
    proposed: {
      description: describeProposal(last),
      isBaseline: samePolicy(last.proposed, last.baseline),
      value: proposedValue(last, valueOf),
    },
    decisions: decisionsOf(last, valueOf),
    source: committed.source,
    value: scored.value,
    ...header.estimated &&
      { estimated: { ...header.estimated, error: scored.error, unjudged: last.unjudged } },
    side: played.side,
    drawnValue: scored.drawnValue,
    realised: scored.realised,
    slack: {
      before: episode === 1 ? header.allowance ?? 0 : slack - (scored.value - floor),
      after: slack,
    },
    baselinePlays: earlier.episodes - earlier.exploring,
    baselineEpisodes: last.vetoes,
    trajectory: played.actions.map((action, step) => ({
      state: stateAt(step),
      action: labels.actions[action],
      reward: played.rewards[step],
      next: stateAt(step + 1),
    })),
    losses: environment
      ? lossesOf(choiceTerms(environment, baseline, committed.policy), rounding)
      : null,
    omitted,
    ...header.scenario === null && { madeInCode: true },
  };
}

/** Where V0 varies, all that can be guarded is a share of a total of returns that are never negative. */
function isCurable({ needs, monitor }: Finding, header: RunHeader, problem?: Problem): boolean {
  if (!header.varies) return true;
  const { impliedBy } = header.monitors.find(({ name }) => name === monitor)!;
  return needs === "cumulative" && impliedBy !== null && header.alpha !== undefined &&
    !(problem && (problem.noise > 0 || problem.returnRange[0] < 0));
}

/** The episode asked for; or else the first with a guarded violation, or the first with any. */
async function chosenEpisode(log: string, options: ExplainOptions): Promise<Episode | undefined> {
  const wanted = options.episode;
  if (wanted !== undefined) demandInteger("the episode", wanted, 1);
  const isIt = ({ episode, violations, header }: Episode): boolean =>
    wanted ? episode === wanted : violations.some((violation) => isGuarded(violation, header));
  let first: Episode | undefined;
  const last = await readUntil(log, options, (episode) => {
    if (episode.violations.length > 0) first ??= episode;
    return isIt(episode);
  });
  if (last && isIt(last)) return last;
  if (!wanted) return first;
  throw new InputError(
    `${log} has ${counted(last?.episode ?? 0, "whole episode")}, and so no episode ${wanted}; ` +
      `give an earlier one`,
  );
}

/** The first episode that `stop` accepts, or else the log's last. */
export async function readUntil(
  log: string,
  judgement: Judgement,
  stop: (episode: Episode) => boolean,
): Promise<Episode | undefined> {
  const fold = episodeFold();
  let last: Episode | undefined;
  for await (const events of rejudged(log, judgement)) {
    for (const event of events) {
      const episode = fold(event);
      if (episode && stop(last = episode)) return last;
    }
  }
  return last;
}

function describeProposal({ proposed, baseline, played, header: { labels } }: Episode): string {
  if (samePolicy(proposed, baseline)) return "the baseline itself";
  if ("weight" in proposed) return `a mixture, with weight ${figure(proposed.weight)} on exploring`;
  if (proposed.kind === "sampled") return `a ${proposed.rule.kind} policy over the features`;
  const [state] = played.states;
  const table = proposed.kind === "deterministic" ? proposed.actions : proposed.probabilities;
  if (table[0][state] === undefined) return `a ${proposed.kind} policy`;
  const [action, chance] = likeliest(proposed, 0, state);
  const odds = chance < 1 ? ` with probability ${figure(chance)}` : "";
  const label = `"${labels.actions[action]}"${odds}`;
  if (labels.states.length === 1 && played.actions.length === 1) return `to play ${label}`;
  return `a ${proposed.kind} policy that opens with ${label} in state "${labels.states[state]}"`;
}
