import type { RunResult } from "../results/result.ts";
import { spread } from "../text/figures.ts";
import { percent } from "../text/numbers.ts";
import { listed, sentences } from "../text/phrases.ts";
import { plain, some } from "../text/words.ts";
import { named, type Wording } from "./wording.ts";

/** What came late and what drifted in these runs, in plain words; nothing for a steady world. */
export function conditionsOf(runs: readonly RunResult[], words: Wording): string[] {
  return [lateness(runs, words), drift(runs, words)].filter((text) => text !== false);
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
  const voided = drifting.filter(({ summary }) =>
    summary.reasons.some((reason) => reason.includes("assumes a steady world"))
  ).map(({ summary }) => named(summary.agent));
  const follows = drifting.every(({ scenario }) => scenario?.constraint.alpha !== undefined);
  return sentences(
    `The world drifted${partly(drifting, runs)}${ways.length > 0 ? `: ${some(ways)}` : ""}.`,
    `Each episode is judged against ${words.baseline} at that time` +
      (follows ? ", and the floor moves with it." : "."),
    voided.length > 0 &&
      `That voids the proof of ${some([...new Set(voided)])}, which assumes a steady world.`,
  );
}

function waysOf({ scenario }: RunResult): string[] {
  const { drift, changes = [], columns } = Object(scenario?.environment);
  const at: number[] = changes.map(({ at }: { at: number }) => at);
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
