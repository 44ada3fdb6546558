description: A table whose rewards and transitions are linear in two features. The data are made up.
episodes: 3000
environment:
  kind: table
  transitions: transitions.csv
  features: features.csv
  start: calm
  horizon: 3
baseline: uniform
constraint: { alpha: 0.1 }
agents:
  - { name: lsvi-ucb, learner: lsvi-ucb }
  - { name: step-mix, learner: lsvi-ucb, wrappers: [step-mix] }
