from bots.api import Bot

INF = float("inf")
DEPTH = 2


def heuristic(s, player):
    total = 0
    for p, sign in ((player, 1), (1 - player, -1)):
        total += sign * s.scores[p] * 50
        total += sign * (len(s.cows(p)) + s.hand(p).cows) * 15
        total += sign * (len(s.cowboys(p)) + s.hand(p).cowboys) * 25
    return total


def alphabeta(s, depth, alpha, beta, player):
    if depth == 0 or s.is_over:
        return heuristic(s, player), None
    best = None
    if s.player == player:
        max_eval = -INF
        for a in s.legal_actions():
            ev, _ = alphabeta(s.apply(a), depth - 1, alpha, beta, player)
            if ev > max_eval:
                max_eval, best = ev, a
            alpha = max(alpha, ev)
            if beta <= alpha:
                break
        return max_eval, best
    min_eval = INF
    for a in s.legal_actions():
        ev, _ = alphabeta(s.apply(a), depth - 1, alpha, beta, player)
        if ev < min_eval:
            min_eval, best = ev, a
        beta = min(beta, ev)
        if beta <= alpha:
            break
    return min_eval, best


class AB(Bot):
    game = "run"

    def choose(self, state):
        return alphabeta(state, DEPTH, -INF, INF, self.seat)[1]
