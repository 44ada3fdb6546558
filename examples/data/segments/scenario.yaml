# Made-up totals in which one-tap wins overall and loses on desktops. An agent that pools the
# devices keeps the floor overall and harms desktops; a floor for each segment does not let it.
episodes: 50000
environment:
  kind: arms
  file: totals.csv
  columns: { arm: page, trials: visitors, successes: orders, context: device }
baseline: { kind: arm, arm: control }
constraint: { alpha: 0.1 }
agents:
  - name: pooled
    learner: { kind: thompson, bySegment: false }
    wrappers: [{ kind: ramp, baselineAtMost: 0.25 }]
  - name: by-segment
    learner: thompson
    wrappers: [{ kind: ramp, baselineAtMost: 0.25, bySegment: true }]
monitors: [cumulative, { kind: cumulative, bySegment: true }]
