# yaml-language-server: $schema=../../scenario.schema.json
description: A learner, a wrapper, a bound, a monitor and an environment, each from its own module.
episodes: 2000
environment: ./machine.ts
constraint: { alpha: 0.1 }
agents:
  - learner: ./q_learning.ts
  - learner: ./q_learning.ts
    wrappers: [{ kind: lcbce, bound: ./azuma_bound.ts }]
  - learner: ./q_learning.ts
    wrappers: [./fixed_share.ts]
monitors: [per-episode, cumulative, { module: ./streak.ts, options: { longest: 5 } }]
