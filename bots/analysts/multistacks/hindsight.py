"""Finds the last position of a match from which the deal could be won, with the pile in sight."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from bots.analysts.multistacks.search import Search
from engines.multistacks import Action, MultiStacks

NODES_A_GAME = 2_200_000
# Most positions are easy, so all get a short search before any gets a long one. The last bounds the memory.
NODES_A_POSITION = (3_000, 30_000, 200_000, 900_000)


class Hindsight:
    """A deal can be won up to some action and no longer after it, so one proof settles many positions."""

    def __init__(self, states: Sequence[MultiStacks], nodes: int = NODES_A_GAME) -> None:
        self.states = states
        self.search = Search(states[0])
        self.nodes_left = nodes
        self.won_before = 0
        self.lost_from = len(states)
        # The win from the last position that is known to have one.
        self.line: tuple[Action, ...] = ()
        self._tried: dict[int, int] = {}
        self._examine(len(states) - 1, NODES_A_POSITION[0])
        for nodes_a_position in NODES_A_POSITION:
            self._narrow(nodes_a_position)

    def winnable(self, index: int) -> bool | None:
        return True if index < self.won_before else False if index >= self.lost_from else None

    def _narrow(self, nodes: int) -> None:
        """Bisects twice, since unknown positions may lie between the last won and the first lost."""
        examine = partial(self._examine, nodes=nodes)
        indices = range(len(self.states))
        bisect_left(indices, True, self.won_before, self.lost_from, key=lambda at: examine(at) is not True)
        bisect_left(indices, True, self.won_before, self.lost_from, key=lambda at: examine(at) is False)

    def _examine(self, index: int, nodes: int) -> bool | None:
        nodes = min(nodes, max(0, self.nodes_left))
        if self.winnable(index) is None and self._tried.get(index, -1) < nodes:
            self._tried[index] = nodes
            solution = self.search.solve(self.states[index], nodes)
            self.nodes_left -= solution.nodes
            if solution.winnable:
                self._follow(index, solution.line)
            elif solution.winnable is False:
                self.lost_from = index
        return self.winnable(index)

    def _follow(self, index: int, line: tuple[Action, ...]) -> None:
        """The win holds for as long as the team kept to it."""
        while index + 1 < len(self.states) and self.states[index].apply(line[0]) == self.states[index + 1]:
            index, line = index + 1, line[1:]
        self.won_before, self.line = index + 1, line
