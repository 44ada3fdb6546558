description: Six made-up weeks, played in order. The banner wins until the sale is over.
episodes: 60000
environment:
  kind: arms
  file: weeks.csv
  columns: { arm: variant, trials: visitors, successes: signups, period: week }
baseline: { kind: arm, arm: control }
constraint: { alpha: 0.1 }
agents:
  - { name: ab-test, learner: { kind: ab-test, episodes: 15000 } }
  - { name: thompson, learner: { kind: thompson, halfLife: 5000 } }
  - name: ramp
    learner: { kind: thompson, halfLife: 5000 }
    wrappers: [{ kind: ramp, baselineAtMost: 0.2 }]
monitors: [cumulative]
