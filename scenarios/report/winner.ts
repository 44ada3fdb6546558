import { leastBy, type Share } from "../../actors/math/estimates.ts";
import { isBelow } from "../../streams/model/floor.ts";
import { rowsBySetting } from "../results/groups.ts";
import type { RunResult } from "../results/result.ts";
import type { AgentStatistics, WinnerStatistics } from "../results/statistics.ts";
import { spread } from "../text/figures.ts";
import { number } from "../text/numbers.ts";
import { gains, inRuns, listed, sentences } from "../text/phrases.ts";

/** What shipping the arm that did best comes to, in words. */
export type WinnerVerdict = Readonly<Record<"agent" | "gain" | "risk" | "floor", string>>;

/** The winner's figures under each setting, over whole runs where there are some. */
function winnersOf(rows: readonly AgentStatistics[]): WinnerStatistics[] {
  return rowsBySetting(rows)
    .flatMap((agents) => leastBy(agents, (a) => -a.runs * a.episodes).observedWinner ?? []);
}

/** What simply shipping the arm that did best in the data would come to; null with no such arm. */
export function winnerVerdict(
  runs: readonly RunResult[],
  rows: readonly AgentStatistics[],
): WinnerVerdict | null {
  const winners = winnersOf(rows);
  if (winners.length === 0) return null;
  const added = (of: (winner: WinnerStatistics) => Share): Pick<Share, "count" | "runs"> => ({
    count: winners.reduce((sum, winner) => sum + of(winner).count, 0),
    runs: winners.reduce((sum, winner) => sum + of(winner).runs, 0),
  });
  const [behind, under] = [added(({ behind }) => behind), added(({ underFloor }) => underFloor)];
  const unbeaten = runs.every(({ header: { observedWinner }, summary }) =>
    !observedWinner || !isBelow(observedWinner.value, summary.optimalValue)
  );
  return {
    agent: `Ship ${listed([...new Set(winners.map(({ arm }) => `“${arm}”`))])}`,
    gain: sentences(
      winners.length === 1
        ? gains(winners[0].gain)
        : `Gains ${spread(winners.map(({ gain }) => gain.mean))} over staying with the baseline.`,
      "This plays the arm that did best in the data from the first episode on, and explores nothing.",
    ),
    risk: sentences(
      unbeaten
        ? "It is the best arm in the simulation, but that was made from the same data."
        : behind.runs > 1 || behind.count > 0
        ? `Worse than the baseline${inRuns(behind)}.`
        : "Another arm is better.",
      "If its lead was luck, you would never find out.",
    ),
    floor: under.count > 0
      ? `No guarantee. Under the floor in every episode${inRuns(under).replace(" in", ", in")}.`
      : `No guarantee. It was above the floor${inRuns({ ...under, count: under.runs })}.`,
  };
}

/** The same in one sentence, to stand beside the best agent's gain. */
export function shipping(rows: readonly AgentStatistics[]): string | false {
  const winners = winnersOf(rows);
  if (winners.length !== 1) return false;
  const { mean } = winners[0].gain;
  return `Shipping the observed winner ${mean < 0 ? "loses" : "gains"} ${number(Math.abs(mean))}.`;
}
