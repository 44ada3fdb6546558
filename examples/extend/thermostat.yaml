description: A simulator of your own, over states that cannot be listed.
episodes: 300
environment: thermostat.ts
constraint: { alpha: 0.3 }
agents:
  - { name: lsvi-ucb, learner: lsvi-ucb }
  - { name: lcbce, learner: lsvi-ucb, wrappers: [{ kind: lcbce, bound: betting }] }
  - { name: ratchet, learner: lsvi-ucb, wrappers: [ratchet] }
