description: A rehearsal of guard.yaml, on made-up rates.
episodes: 40000
seeds: 10
environment: { kind: bandit, means: [0.1, 0.16, 0.04] }
baseline: { kind: arm, arm: 0 }
# 1,000 visitors a second, each settled when a window of three seconds closes.
feedback: { batch: 1000, delay: 3000 }
constraint: { alpha: 0.1, delta: 0.05 }
agents:
  - { name: thompson, learner: thompson }
  - { name: guarded, learner: thompson, wrappers: [{ kind: ramp, baselineAtMost: 0.15 }] }
monitors: [cumulative]
