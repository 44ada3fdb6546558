description: Rewards come late and in batches, and the rates swing. Only ramp keeps its proof.
episodes: 100000
environment:
  kind: bandit
  labels: [control, better, worse, worst]
  means: [0.1, 0.13, 0.07, 0.04]
  drift: { swing: 0.4, period: 30000 }
baseline: { kind: arm, arm: control }
feedback: { batch: 500, delay: 3000 }
constraint: { alpha: 0.1 }
agents:
  - { name: ab-test, learner: { kind: ab-test, episodes: 20000 } }
  - { name: thompson, learner: thompson }
  - { name: lcbce, learner: thompson, wrappers: [{ kind: lcbce, bound: betting }] }
  - { name: ramp, learner: thompson, wrappers: [{ kind: ramp, baselineAtMost: 0.15 }] }
monitors: [cumulative]
