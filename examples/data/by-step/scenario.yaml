description: Dynamics and a baseline that change by step, as a season ends. The data are made up.
episodes: 3000
environment: { kind: table, transitions: transitions.csv, start: unsold }
baseline: { kind: table, file: policy.csv }
constraint: { alpha: 0.1 }
agents:
  - { name: ucbvi, learner: ucbvi }
  - { name: lcbce, learner: ucbvi, wrappers: [lcbce] }
