import { cliff, lcbce, returnsBound, run, ucbvi } from "@belay/belay";

const summary = await run({
  environment: cliff(),
  constraint: { alpha: 0.2 },
  learner: ucbvi(),
  wrappers: [lcbce({ bound: returnsBound() })],
  episodes: 2000,
});
console.log(summary.guarantee, summary.guards, summary.violations);
