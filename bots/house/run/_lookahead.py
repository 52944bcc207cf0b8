"""The master's search: principal variation search over whole turns, deepest along the likeliest ones."""

from contextlib import suppress
from random import Random

from engines.run import Run

from ._turns import BY_VALUE, INFINITY, Turn, TurnFinder

DEEPEST = 20

ROOT_SWEEPS = 10
INNER_SWEEPS = 4
LEAF_SWEEPS = 2

# How many turns less deep each candidate is searched, from the likeliest on. Any others are dropped.
REDUCTIONS = [0] * 4 + [1] * 6 + [2] * 6
ROOT_REDUCTIONS = [0] * 6 + [1] * 12 + [2] * 12

# How much of a lead a side is expected to lose, at most, with each turn that is still to be searched.
MARGIN = 120


class OutOfNodes(Exception):
    pass


class Lookahead:
    """Depth counts turns, not actions. Every value is from the side of the player to act."""

    def __init__(self, rng: Random) -> None:
        self.finder = TurnFinder(rng)
        self.candidates: dict[Run, list[Turn]] = {}  # The best at the last visit comes first.
        self.last_node = 0

    def best_turn(self, state: Run, nodes: int) -> Turn:
        """Search ever deeper until the nodes run out. The first turn is looked at whatever it costs."""
        self.last_node = self.finder.nodes + nodes
        turns = self.finder.find(state, ROOT_SWEEPS)
        self.candidates = {}
        if len(turns) > 1:
            # A turn moves to the front only when it has proved better, so an unfinished depth can be trusted.
            with suppress(OutOfNodes):
                for depth in range(2, DEEPEST):
                    self.best_of(state.player, turns, ROOT_REDUCTIONS, depth, -INFINITY, INFINITY)
        return turns[0]

    def best_of(
        self, seat: int, turns: list[Turn], reductions: list[int], depth: int, alpha: int, beta: int
    ) -> int:
        """The value of the best of the turns, which is moved to the front."""
        best = -INFINITY
        for rank, (turn, reduction) in enumerate(zip(turns, reductions, strict=False)):
            if rank == 0:
                value = self.value_after(seat, turn, depth - 1, alpha, beta)
            else:
                # Most turns are worse than the first, and showing only that is cheap.
                value = self.value_after(seat, turn, depth - 1 - reduction, alpha, alpha + 1)
                if value > alpha and (reduction or value < beta):
                    value = self.value_after(seat, turn, depth - 1, alpha, beta)
            best = max(best, value)
            if value > alpha:
                alpha = value
                turns.insert(0, turns.pop(rank))
                self.finder.praise(seat, turn)
                if value >= beta:
                    break
        return best

    def value_after(self, seat: int, turn: Turn, depth: int, alpha: int, beta: int) -> int:
        if depth <= 0 or turn.after.is_over:
            return turn.value
        # A player with no pieces is skipped, so the sign flips only when the player does.
        if turn.after.player == seat:
            return self.value(turn.after, turn.value, depth, alpha, beta)
        return -self.value(turn.after, -turn.value, depth, -beta, -alpha)

    def value(self, state: Run, estimate: int, depth: int, alpha: int, beta: int) -> int:
        self.finder.nodes += 1
        if self.finder.nodes > self.last_node:
            raise OutOfNodes
        if estimate - MARGIN * depth >= beta:
            return estimate
        turns = self.candidates.get(state)
        if depth == 1:
            best = max(turns, key=BY_VALUE) if turns else self.finder.find(state, LEAF_SWEEPS, beta)[0]
            self.finder.praise(state.player, best)
            return best.value
        if not turns:
            turns = self.candidates[state] = self.finder.find(state, INNER_SWEEPS)
        return self.best_of(state.player, turns, REDUCTIONS, depth, alpha, beta)
