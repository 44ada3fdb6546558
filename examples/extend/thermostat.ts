import { type Environment, sampledEnvironment } from "@belay/belay";

/** How far a room is from the temperature wanted, and how cold it is outside. */
interface Room {
  readonly off: number;
  readonly cold: number;
}

const HEAT = [0, 0.3, 0.6];

/** A simulator with no table behind it. The baseline heats fully, but only once the room is chilly. */
export default function thermostat({ rollouts = 500 }: { rollouts?: number }): Environment {
  return sampledEnvironment<Room>({
    actions: ["off", "low", "high"],
    horizon: 4,
    rewardRange: [0, 1],
    rollouts,
    reset: (random) => ({ off: random.uniform() - 0.5, cold: 0.2 + 0.2 * random.uniform() }),
    step({ off, cold }, action, random) {
      const next = off + HEAT[action] - cold + 0.05 * random.normal();
      return { next: { off: next, cold }, reward: Math.max(0, 1 - 2 * Math.abs(next)) };
    },
    features({ off, cold }, action) {
      const expected = off + HEAT[action] - cold;
      const bumps = [-0.6, -0.3, 0, 0.3, 0.6];
      return bumps.map((centre) => Math.max(0, 1 - Math.abs(expected - centre) / 0.3));
    },
    baseline: ({ off }) => off < -0.2 ? 2 : 0,
  });
}
