import { leastBy, meanOf } from "../../../../actors/math/estimates.ts";
import { byAgent } from "../../results/groups.ts";
import type { RunResult } from "../../results/result.ts";
import { spread } from "../../../support/text/figures.ts";
import { counted, number, percent } from "../../../support/text/numbers.ts";
import { listed, sentences } from "../../../support/text/phrases.ts";
import { plain, some } from "../../../support/text/words.ts";
import { named, type Wording } from "./wording.ts";

/** What a coin drew, what came late, what drifted and what was only estimated in these runs, in plain words. */
export function conditionsOf(runs: readonly RunResult[], words: Wording): string[] {
  return [coins(runs), lateness(runs, words), drift(runs, words), estimation(runs)]
    .filter((text) => text !== false);
}

/** A guard of every episode may keep its promise on average over a coin, and not on each side. */
function coins(runs: readonly RunResult[]): string | false {
  const guarded = runs.filter(({ summary }) => summary.guards.includes("per-episode"));
  const each = episodesOfEach(guarded, ({ curve }) => curve.drawnUnder ?? 0);
  return each.length > 0 &&
    "Where a coin picks an episode's policy, the floor is kept only on average over the coin: the " +
      `side drawn was under it in ${some(each)}.`;
}

function lateness(runs: readonly RunResult[], { trials }: Wording): string | false {
  const late = runs.flatMap(({ curve }) => curve.feedback ?? []);
  if (late.length === 0) return false;
  const [batches, delays] = [late.map(({ batch }) => batch), late.map(({ delay }) => delay)];
  const unit = trials ?? "episodes";
  const ways = [
    ...batches.some((batch) => batch > 1) ? [`in batches of ${spread(batches)} ${unit}`] : [],
    ...delays.some(Boolean) ? [`after a delay of ${spread(delays)} ${unit}`] : [],
  ];
  return `Outcomes came late${partly(late, runs)}: ${listed(ways)}.`;
}

function drift(runs: readonly RunResult[], words: Wording): string | false {
  const drifting = runs.filter(({ curve }) => curve.varies?.includes("time"));
  if (drifting.length === 0) return false;
  const ways = [...new Set(drifting.flatMap(waysOf))];
  const voided = drifting.filter(({ header }) =>
    header.wrappers.some(({ unsteady }) => unsteady?.varies === "time")
  ).map(({ summary }) => named(summary.agent));
  const follows = drifting.every(({ scenario }) => scenario?.constraint.alpha !== undefined);
  const did = ways.length === 0 ? "was free to drift" : "drifted";
  return sentences(
    `The world ${did}${partly(drifting, runs)}${ways.length > 0 ? `: ${some(ways)}` : ""}.`,
    `Each episode is judged against ${words.baseline} at that time` +
      (follows ? ", and the floor moves with it." : "."),
    voided.length > 0 &&
      `That voids the proof of ${some([...new Set(voided)])}, which assumes a steady world.`,
  );
}

function estimation(runs: readonly RunResult[]): string | false {
  const all = runs.flatMap(({ summary }) => summary.estimated ?? []);
  if (all.length === 0) return false;
  const methods = listed([...new Set(all.map(({ by }) => by))]);
  const error = leastBy(all, ({ greatestError }) => -greatestError).greatestError;
  const open = episodesOfEach(runs, ({ summary }) => summary.estimated?.unjudgedEpisodes ?? 0);
  return sentences(
    `Values were estimated by ${methods}${partly(all, runs)}, to within ${number(error, 2)}, and ` +
      "a violation counts only beyond its error.",
    open.length > 0
      ? `Too near the floor to judge: ${some(open)}.`
      : "Every episode could be judged.",
    all.some(({ optimumKnown }) => !optimumKnown) &&
      "The optimum is not known. The greatest return stands in for it, which overstates regret.",
  );
}

/** "3 episodes a run of ucb", for each agent that has any. */
function episodesOfEach(runs: readonly RunResult[], of: (run: RunResult) => number): string[] {
  return byAgent(runs).flatMap((own) => {
    const count = meanOf(own.map(of));
    const episodes = `${counted(count, "episode")}${own.length > 1 ? " a run" : ""}`;
    return count > 0 ? [`${episodes} of ${named(own[0].summary.agent)}`] : [];
  });
}

function waysOf({ scenario, summary }: RunResult): string[] {
  const { drift, changes = [], columns } = Object(scenario?.environment);
  const at: number[] = changes.map(({ at }: { at: number }) => at)
    .filter((at: number) => at < summary.episodes);
  return [
    drift?.swing > 0 &&
    `every mean swung by ${percent(drift.swing, 6)} over a cycle of ${
      spread([drift.period])
    } episodes`,
    at.length === 1 && `the means changed after ${spread(at)} episodes`,
    at.length > 1 && `the means changed ${at.length} times`,
    Boolean(columns?.period) && `each ${plain(columns.period)} of the data had its own rates`,
  ].filter((way) => way !== false);
}

function partly(some: readonly unknown[], all: readonly unknown[]): string {
  return some.length < all.length ? " in some settings" : "";
}
