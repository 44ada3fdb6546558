import { isBelow, type Monitor } from "@belay/belay";

/** A monitor: objects once more than `longest` episodes in a row have been under the floor. */
export default function streak(
  { longest = 3 }: { longest?: number } = {},
): Monitor<{ length: number; value: number }> {
  return {
    kind: "streak",
    create: ({ floor }) => ({
      floor,
      impliedBy: "per-episode",
      initial: () => ({ length: 0, value: floor }),
      evolve: ({ length }, { value }) => ({
        length: isBelow(value, floor) ? length + 1 : 0,
        value,
      }),
      holds: ({ length }) => length <= longest,
      value: ({ value }) => value,
    }),
  };
}
