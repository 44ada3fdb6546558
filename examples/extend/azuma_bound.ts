import { onTrajectory, returnOf, type TotalBound } from "@belay/belay";

/**
 * A bound: Azuma and Hoeffding's on the summed values of the episodes played. The nth episode spends
 * δ/(n(n + 1)), which sums to δ, so it holds at all times at once.
 */
export default function azumaBound(): TotalBound<{ n: number; sum: number }> {
  return {
    name: "azuma",
    of: "total",
    create({ delta, problem: { horizon, noise, returnRange: [least, most] } }) {
      const variance = (most - least) ** 2 / 4 + horizon * noise ** 2;
      return {
        initial: () => ({ n: 0, sum: 0 }),
        evolve: onTrajectory((seen, trajectory) => {
          seen.n++;
          seen.sum += returnOf(trajectory);
        }),
        lower: ({ n, sum }) =>
          n === 0 ? 0 : sum - Math.sqrt(2 * n * variance * Math.log(n * (n + 1) / delta)),
      };
    },
  };
}
