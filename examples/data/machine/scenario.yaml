description: A table of transitions, and a table for the baseline. The data are made up.
episodes: 3000
environment: { kind: table, transitions: transitions.csv, initial: initial.csv, horizon: 6 }
baseline: { kind: table, file: policy.csv }
constraint: { alpha: 0.1 }
agents:
  - { name: ucbvi, learner: ucbvi }
  - { name: lcbce, learner: ucbvi, wrappers: [lcbce] }
