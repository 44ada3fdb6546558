experiments:
  cartpole:
    # A policy's name is its weights. These push the cart the way that the pole leans.
    baseline: "0,0,1,0"
    reward: { range: [0, 500], window: 1m }
    # The baseline keeps the pole up for about 41 steps, which the guard measures for itself.
    constraint: { floor: 30 }
    learner: caller
    wrappers: [{ kind: ratchet, baselineValue: unknown }]
