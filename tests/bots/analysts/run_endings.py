"""A plain search of Run's endings, which shares nothing with the analyst but the rules."""


class OutOfNodes(Exception):
    pass


class PlainSolver:
    """Alpha-beta over win, draw and loss for white, with a table."""

    def __init__(self, nodes):
        self.nodes_left, self.known = nodes, {}

    def value(self, state, alpha=-1, beta=1):
        self.nodes_left -= 1
        if self.nodes_left < 0:
            raise OutOfNodes
        if state.is_over:
            return {0: 1, None: 0, 1: -1}[state.winner]
        low, high = self.known.get(state, (-1, 1))
        if low >= beta or low == high:
            return low
        if high <= alpha:
            return high
        alpha, beta = max(alpha, low), min(beta, high)
        best = 1 if state.player else -1
        for action in state.legal_actions():
            if state.player:
                best = min(best, self.value(state.apply(action), alpha, min(beta, best)))
            else:
                best = max(best, self.value(state.apply(action), max(alpha, best), beta))
            if best <= alpha if state.player else best >= beta:
                break
        self.known[state] = (best if best > alpha else low, best if best < beta else high)
        return best


def plain_value(state, nodes):
    try:
        return PlainSolver(nodes).value(state)
    except OutOfNodes:
        return None
