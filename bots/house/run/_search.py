"""Alpha-beta search with iterative deepening and a transposition table, for any way of judging a position."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from engines.run import Action, Run

WIN = 10_000
DEEPEST = 30


class OutOfNodes(Exception):
    pass


class Entry(NamedTuple):
    depth: int
    at_least: float
    at_most: float
    best: Action


class Search:
    """Depth counts actions, not turns. Every value is from the side of the player to act."""

    def __init__(self, judge: Callable[[Run], float]) -> None:
        self.judge = judge
        self.table: dict[Run, Entry] = {}
        self.cutoffs: dict[Action, int] = {}
        self.nodes_left = 0

    def best_action(self, state: Run, actions: list[Action], nodes: int) -> Action:
        """Search ever deeper until the nodes run out. Of equal actions, the earliest is chosen."""
        self.nodes_left = nodes
        ranked = list(actions)
        try:
            for depth in range(DEEPEST if len(ranked) > 1 else 0):
                best = -inf
                for action in list(ranked):
                    value = self.value_after(state, action, depth, best, inf)
                    # The best so far is searched first, so even an unfinished depth can be trusted.
                    if value > best:
                        best = value
                        ranked.remove(action)
                        ranked.insert(0, action)
        except OutOfNodes:
            pass
        return ranked[0]

    def value_after(self, state: Run, action: Action, depth: int, alpha: float, beta: float) -> float:
        after = state.apply(action)
        # One side acts twice in a row, so the sign flips only when the player does.
        if after.player == state.player:
            return self.value(after, depth, alpha, beta)
        return -self.value(after, depth, -beta, -alpha)

    def value(self, state: Run, depth: int, alpha: float, beta: float) -> float:
        self.nodes_left -= 1
        if self.nodes_left < 0:
            raise OutOfNodes
        if state.is_over:
            lead = state.scores[state.player] - state.scores[1 - state.player]
            return lead + WIN * ((lead > 0) - (lead < 0))
        if depth == 0:
            return self.judge(state)
        known = self.table.get(state)
        if known and known.depth >= depth:
            if known.at_least >= beta or known.at_least == known.at_most:
                return known.at_least
            if known.at_most <= alpha:
                return known.at_most

        actions = self.likeliest_first(state, known)
        best, best_action = -inf, actions[0]
        for action in actions:
            value = self.value_after(state, action, depth - 1, max(alpha, best), beta)
            if value > best:
                best, best_action = value, action
                if best >= beta:
                    self.cutoffs[action] = self.cutoffs.get(action, 0) + depth * depth
                    break
        at_least, at_most = best if best > alpha else -inf, best if best < beta else inf
        self.table[state] = Entry(depth, at_least, at_most, best_action)
        return best

    def likeliest_first(self, state: Run, known: Entry | None) -> list[Action]:
        """The best action of an earlier visit, then captures, then what has been good elsewhere."""
        enemies = sum(state.bitboards(1 - state.player))
        earlier = known.best if known else None

        def promise(action: Action) -> float:
            if action is earlier:
                return inf
            if action.target and action.target.bit & enemies:
                return 1e9
            return self.cutoffs.get(action, 0)

        return sorted(state.legal_actions(), key=promise, reverse=True)
