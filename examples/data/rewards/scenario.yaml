# Made-up scores, net of cost, of two models on the same requests. Today the large one gets them all.
episodes: 5000
environment:
  kind: labelled
  file: answers.csv
  columns:
    rewards: { small: score_small, large: score_large }
    segment: task
  rewardRange: [0, 1]
baseline: { kind: arm, arm: large }
constraint: { alpha: 0.05 }
agents:
  - { name: lin-thompson, learner: lin-thompson }
  - { name: ramp, learner: lin-thompson, wrappers: [{ kind: ramp, bySegment: true }] }
monitors: [cumulative, { kind: cumulative, bySegment: true }]
