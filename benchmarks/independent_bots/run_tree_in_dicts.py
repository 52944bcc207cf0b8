from collections import defaultdict
from math import log, sqrt

from bots.api import Bot


class Bandits(Bot):
    game = "run"

    def __init__(self):
        self.n = defaultdict(int)
        self.q = defaultdict(float)

    def choose(self, state):
        for i in range(80):
            self.simulate(state)
        return max(state.legal_actions(), key=lambda a: self.n[state, a])

    def ucb(self, state, a):
        if self.n[state, a] == 0:
            return 99 + self.rng.random()
        return self.q[state, a] + sqrt(2 * log(self.n[state]) / self.n[state, a])

    def simulate(self, state):
        if state.is_over or self.n[state] == 0:
            self.n[state] += 1
            return self.playout(state)
        a = max(state.legal_actions(), key=lambda a: self.ucb(state, a))
        white = self.simulate(state.apply(a))
        reward = white if state.player == 0 else 1 - white
        self.n[state] += 1
        self.n[state, a] += 1
        self.q[state, a] += (reward - self.q[state, a]) / self.n[state, a]
        return white

    def playout(self, state):
        for i in range(10):
            if state.is_over:
                break
            state = state.apply(self.rng.choice(state.legal_actions()))
        lead = state.scores[0] - state.scores[1] + len(state.cowboys(0)) - len(state.cowboys(1))
        return 0.5 + max(-0.5, min(0.5, lead / 8))
