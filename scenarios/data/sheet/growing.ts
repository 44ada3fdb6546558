import type { Context } from "../../files/context.ts";

/** Warns of a log whose rewards, within each of its series, only ever move away from 0. */
export function questionRewards(
  series: Iterable<Iterable<number>>,
  file: string,
  { warn }: Context,
): void {
  const seen = new Set<number>();
  for (const rewards of series) {
    let before: number | undefined;
    for (const reward of rewards) {
      if (before !== undefined && Math.abs(reward) < Math.abs(before)) return;
      if (before && reward !== before) seen.add(reward);
      before = reward;
    }
  }
  if (seen.size < 5) return;
  warn(
    `${file}: the rewards only grow from row to row, so they look like running totals; if they ` +
      `are, give each row's own reward`,
  );
}
