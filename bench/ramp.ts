/**
 * What a decision under ramp costs beside an unguarded one, as the run and the delay grow.
 * Usage: deno run -A bench/ramp.ts. Each time is the best of three fresh processes.
 */
import { bandit, deterministic, ramp, run, thompson } from "../mod.ts";
import { quickestOfEach } from "./fresh.ts";

const SIZES = [[200_000, 0], [1_000_000, 0], [1_000_000, 1000], [1_000_000, 100_000]];

if (Deno.args.length > 0) {
  const [episodes, delay, guarded] = Deno.args.map(Number);
  const start = performance.now();
  await run({
    environment: bandit({ means: [0.05, 0.06, 0.04, 0.03, 0.045] }),
    baseline: deterministic([[0]]),
    constraint: { alpha: 0.1 },
    feedback: { delay },
    learner: thompson(),
    wrappers: guarded ? [ramp({ baselineAtMost: 0.1 })] : [],
    monitors: [],
    episodes,
  });
  console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000 }));
} else {
  console.table(SIZES.map(([episodes, delay]) => {
    const sides = [0, 1].map((guarded) => [episodes, delay, guarded].map(String));
    const [bare, guarded] = quickestOfEach(import.meta.url, sides, 3)
      .map(({ seconds }) => Number((1e6 * seconds / episodes).toFixed(2)));
    const ratio = Number((guarded / bare).toFixed(2));
    return { episodes, delay, "unguarded µs": bare, "ramp µs": guarded, ratio };
  }));
}
