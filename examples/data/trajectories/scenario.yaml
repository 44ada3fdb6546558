description: An environment and a baseline estimated from a log of episodes. The data are made up.
episodes: 3000
environment: { kind: trajectories, file: episodes.csv }
baseline: logged
constraint: { alpha: 0.1 }
agents:
  - { name: ucbvi, learner: ucbvi }
  - { name: lcbce, learner: ucbvi, wrappers: [lcbce] }
