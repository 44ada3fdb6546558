import { deterministic, type Learner, onTrajectory } from "@belay/belay";

/** `q[step][state][action]`, and how often each has been tried. */
interface Tables {
  readonly q: number[][][];
  readonly tries: number[][][];
}

/**
 * A learner: optimistic Q-learning, after Jin et al. 2018. It keeps no model, and knows nothing of
 * floors, baselines or wrappers.
 */
export default function qLearning({ bonus = 0.1 }: { bonus?: number } = {}): Learner<Tables> {
  return {
    name: "q-learning",
    create({ problem: { horizon, actions, open, rewardRange: [least, most] } }) {
      const table = (fill: (step: number) => number): number[][][] =>
        Array.from({ length: horizon }, (_, h) => open.map(() => Array(actions).fill(fill(h))));
      const greedy = (row: number[], state: number): number =>
        open[state].reduce((best, a) => row[a] > row[best] ? a : best, open[state][0] ?? 0);
      return {
        initial: () => ({ q: table((step) => (horizon - step) * most), tries: table(() => 0) }),
        evolve: onTrajectory(({ q, tries }, { states, actions, rewards }) => {
          let later = 0;
          for (let step = actions.length - 1; step >= 0; step--) {
            const [state, action] = [states[step], actions[step]];
            const row = q[step][state];
            const n = ++tries[step][state][action];
            const target = rewards[step] + later + bonus * (most - least) / Math.sqrt(n);
            row[action] += (horizon + 1) / (horizon + n) * (target - row[action]);
            later = row[greedy(row, state)];
          }
        }),
        decide: ({ q }) => ({ policy: deterministic(q.map((rows) => rows.map(greedy))) }),
      };
    },
  };
}
