import math
from bots.api import Bot


class MinimaxPlayer(Bot):
    game = "run"

    def choose(self, state):
        best_move = None
        best_value = -math.inf
        for move in state.legal_actions():
            value = self.minimax(state.apply(move), 1, -math.inf, math.inf)
            if value > best_value:
                best_value = value
                best_move = move
        return best_move

    def minimax(self, state, depth, alpha, beta):
        if depth == 0 or state.is_over:
            return self.evaluate(state)
        if state.player == self.seat:
            value = -math.inf
            for move in state.legal_actions():
                value = max(value, self.minimax(state.apply(move), depth - 1, alpha, beta))
                alpha = max(alpha, value)
                if alpha >= beta:
                    break
            return value
        else:
            value = math.inf
            for move in state.legal_actions():
                value = min(value, self.minimax(state.apply(move), depth - 1, alpha, beta))
                beta = min(beta, value)
                if alpha >= beta:
                    break
            return value

    def evaluate(self, state):
        me = self.seat
        other = 1 - me
        score = 100 * (state.scores[me] - state.scores[other])
        score += 20 * (len(state.cowboys(me)) - len(state.cowboys(other)))
        for cell in state.cows(me):
            score += cell.row if me == 0 else 8 - cell.row
        return score
