description: A learner in NumPy on the cliff, alone and under lcbce.
episodes: 2000
seeds: 3
environment: cliff
constraint: { alpha: 0.2 }
agents:
  - name: numpy
    learner: &numpy { command: [python3, agent.py], imports: [belay_learner.py] }
  - { name: lcbce, learner: *numpy, wrappers: [lcbce] }
