"""Posterior sampling in NumPy: draw a model that fits the episodes so far, and plan for it."""

import numpy as np

import belay_learner


class PosteriorSampling:
    def __init__(self, setting):
        self.problem = problem = setting.problem
        pairs = (problem.states, problem.actions)
        # The last successor stands for the end of the episode.
        self.successors = np.zeros((*pairs, problem.states + 1))
        self.rewards = np.zeros(pairs)
        self.prior = setting.options.get("prior", 1) / (problem.states + 1)
        self.closed = np.full(pairs, -np.inf)
        for state, actions in enumerate(problem.open):
            self.closed[state, actions or [0]] = 0

    def observe(self, episode):
        ends = episode.states[1:-1] + [-1 if episode.done else episode.states[-1]]
        for state, action, reward, end in zip(episode.states, episode.actions, episode.rewards, ends):
            self.successors[state, action, end] += 1
            self.rewards[state, action] += reward

    def propose(self, request):
        rng = np.random.default_rng(request.seed)
        low, high = self.problem.reward_range
        visits = self.successors.sum(axis=2) + 1
        spread = np.hypot((high - low) / 2, self.problem.noise) / np.sqrt(visits)
        rewards = rng.normal((self.rewards + (low + high) / 2) / visits, spread) + self.closed
        weights = rng.gamma(self.successors + self.prior) + np.finfo(float).tiny
        transitions = (weights / weights.sum(axis=2, keepdims=True))[:, :, :-1]

        policy = np.zeros((self.problem.horizon, self.problem.states), dtype=int)
        values = np.zeros(self.problem.states)
        for step in reversed(range(self.problem.horizon)):
            q = rewards + transitions @ values
            policy[step], values = q.argmax(axis=1), q.max(axis=1)
        return policy


if __name__ == "__main__":
    belay_learner.run(PosteriorSampling)
