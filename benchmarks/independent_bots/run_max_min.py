from bots.api import Bot


class Agent(Bot):
    game = "run"
    limit = 2

    def choose(self, state):
        scored = [(self.value(state.apply(a), 1, -1e9, 1e9), a) for a in state.legal_actions()]
        top = max(v for v, _ in scored)
        return self.rng.choice([a for v, a in scored if v == top])

    def value(self, state, depth, alpha, beta):
        if state.is_over:
            if state.winner is None:
                return 0
            return 1000 if state.winner == self.seat else -1000
        if depth == self.limit:
            return self.utility(state)
        if state.player == self.seat:
            return self.max_value(state, depth, alpha, beta)
        return self.min_value(state, depth, alpha, beta)

    def max_value(self, state, depth, alpha, beta):
        v = float("-inf")
        for action in state.legal_actions():
            v = max(v, self.value(state.apply(action), depth + 1, alpha, beta))
            if v >= beta:
                return v
            alpha = max(alpha, v)
        return v

    def min_value(self, state, depth, alpha, beta):
        v = float("inf")
        for action in state.legal_actions():
            v = min(v, self.value(state.apply(action), depth + 1, alpha, beta))
            if v <= alpha:
                return v
            beta = min(beta, v)
        return v

    def utility(self, state):
        mine = len(state.cows(self.seat)) + 2 * len(state.cowboys(self.seat))
        theirs = len(state.cows(1 - self.seat)) + 2 * len(state.cowboys(1 - self.seat))
        return mine - theirs + 5 * (state.scores[self.seat] - state.scores[1 - self.seat])
