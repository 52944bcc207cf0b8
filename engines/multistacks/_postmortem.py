"""Finds where a finished game stopped being winnable."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from engines.multistacks.solver import solve
from engines.multistacks.state import MultiStacks

NODES_A_GAME = 75_000
# Most positions are easy, so all get a short search before any gets a long one.
_NODES_A_POSITION = (1_000, 6_000, 25_000)


class _Postmortem:
    """A game is winnable up to some action and lost from there on, so one verdict settles many positions."""

    def __init__(self, endgame: Sequence[MultiStacks], nodes: int) -> None:
        self.endgame = endgame
        self.nodes_left = nodes
        self.won_before = 0
        self.lost_from = len(endgame)
        self.tried: dict[int, int] = {}

    def verdict(self, number: int) -> bool | None:
        return True if number < self.won_before else False if number >= self.lost_from else None

    def examine(self, number: int, nodes: int) -> bool | None:
        nodes = min(nodes, self.nodes_left)
        if self.verdict(number) is None and self.tried.get(number, -1) < nodes:
            self.tried[number] = nodes
            solution = solve(self.endgame[number], nodes)
            self.nodes_left -= solution.nodes
            if solution.winnable:
                self.won_before = number + 1
            elif solution.winnable is False:
                self.lost_from = number
        return self.verdict(number)

    def narrow(self, nodes: int) -> None:
        """Bisect twice, since unknown positions may lie between the last won and the first lost."""
        examine = partial(self.examine, nodes=nodes)
        numbers = range(len(self.endgame))
        bisect_left(numbers, True, self.won_before, self.lost_from, key=lambda at: examine(at) is False)
        bisect_left(numbers, True, self.won_before, self.lost_from, key=lambda at: examine(at) is not True)


def winnable(states: Sequence[MultiStacks], nodes: int = NODES_A_GAME) -> list[bool | None]:
    """None where the pile still has cards, and where the nodes did not suffice."""
    endgame = [state for state in states if state.is_over or not state.pile_size]
    postmortem = _Postmortem(endgame, nodes)
    if endgame:
        postmortem.examine(len(endgame) - 1, _NODES_A_POSITION[0])
    for nodes_a_position in _NODES_A_POSITION:
        postmortem.narrow(nodes_a_position)
    return [None] * (len(states) - len(endgame)) + [postmortem.verdict(at) for at in range(len(endgame))]
