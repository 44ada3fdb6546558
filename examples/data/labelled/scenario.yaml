# Made-up support tickets, each with the team that should have had it. The baseline is today's rule.
episodes: 5000
environment:
  kind: labelled
  file: tickets.csv
  columns: { label: team }
  ignore: [ticket]
baseline: { kind: column, column: routed_to }
constraint: { alpha: 0.05 }
agents:
  - { name: lin-ucb, learner: lin-ucb }
  - { name: ramp, learner: lin-ucb, wrappers: [ramp] }
monitors: [cumulative]
