import type { Outcome } from "../../../../actors/environments/define.ts";
import type { Round, Rounds } from "../../../../actors/environments/environment.ts";
import { bisect } from "../../../../actors/environments/play.ts";
import { pick, type Random } from "../../../../streams/runtime/random.ts";
import type { ArmModel } from "./arm.ts";

/** Plays each period's arms in turn, for its share of all the trials. */
export function periodRounds(
  periods: readonly { readonly trials: number; readonly arms: readonly ArmModel[] }[],
): Rounds {
  let total = 0;
  const ends = Float64Array.from(periods, ({ trials }) => total += trials);
  const rounds = periods.map(({ arms }) => roundOf(arms));
  return {
    varies: ["time"],
    at: (episode, episodes) =>
      rounds[bisect(ends, (episode - 0.5) / episodes * total, 0, ends.length - 1)],
  };
}

/** An arm's rewards as outcomes, each as likely as its weight makes it. */
export function outcomesOf(rewards: ReadonlyMap<number, number>): Outcome[] {
  const total = rewards.values().reduce((a, b) => a + b);
  return [...rewards].map(([reward, weight]) => ({ next: 0, probability: weight / total, reward }));
}

/** The truth about arms that pay as these models say. */
export function roundOf(arms: readonly ArmModel[]): Round {
  const tables = arms.map(({ rewards }) => rewards && outcomesOf(rewards));
  const chances = tables.map((table) => table?.map(({ probability }) => probability));
  const means = tables.map((table, arm) =>
    table?.reduce((sum, { reward, probability }) => sum + reward * probability, 0) ?? arms[arm].mean
  );
  return {
    means,
    pull(arm: number, luck: Random): number {
      const table = tables[arm];
      if (table) return table[pick(chances[arm]!, luck.uniform())].reward;
      return means[arm] + arms[arm].deviation * luck.normal();
    },
  };
}
