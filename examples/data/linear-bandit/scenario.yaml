description: Arms whose mean rewards are exactly linear in their features. The data are made up.
episodes: 3000
environment:
  kind: arms
  file: arms.csv
  features: { file: features.csv, use: [constant, image, length] }
baseline: { kind: arm, arm: plain }
constraint: { alpha: 0.1 }
agents:
  - { name: lin-ucb, learner: lin-ucb }
  - { name: clucb, learner: lin-ucb, wrappers: [clucb] }
