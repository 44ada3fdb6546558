description: Should A/B tests give way to a guarded bandit? Eight made-up past tests.
episodes: 20000
environment:
  kind: arms
  file: tests.csv
  columns: { arm: variant, trials: visitors, successes: signups }
  groupBy: test
baseline: { kind: arm, pick: first }
feedback: { batch: 200 }
constraint: { alpha: 0.1 }
agents:
  - { name: ab-test, learner: { kind: ab-test, episodes: 8000 } }
  - { name: thompson, learner: thompson }
  - { name: ramp, learner: thompson, wrappers: [{ kind: ramp, baselineAtMost: 0.1 }] }
monitors: [cumulative]
expect:
  - { agent: ramp, guarantee: certified, brokenAtMost: 0.05, gainAtLeast: 0 }
