description: A log of episodes as PEVI's offline data and as history. The data are made up.
episodes: 3000
environment:
  kind: table
  transitions: ../machine/transitions.csv
  initial: ../machine/initial.csv
  horizon: 6
baseline:
  kind: pevi
  behaviour: { kind: table, file: ../machine/policy.csv }
  data: { kind: trajectories, file: ../trajectories/episodes.csv }
history: { kind: trajectories, file: ../trajectories/episodes.csv }
constraint: { alpha: 0.1 }
agents:
  - { name: ucbvi, learner: ucbvi }
  - { name: lcbce, learner: ucbvi, wrappers: [lcbce] }
