"""Says whether a position can be won without another draw, and how. With an empty pile that is exact."""

from heapq import heappop, heappush
from itertools import count, groupby
from operator import attrgetter
from typing import NamedTuple

from engines.multistacks._ranks import RankGame, rank_counts
from engines.multistacks.actions import Action
from engines.multistacks.state import MultiStacks

_SPADES = int("1" * 13 * 4, 16)
# The search tries short lines that shed many cards first. These change its speed, never its answer.
_COSTS = {"start": 0, "stuck": 0, "end": 1, "give": 3, "play": -4, "open": 0}
# A position of the rank game takes about this many times as long as one of the real game.
_RANK_NODE_COST = 3


class Solution(NamedTuple):
    """The answer of `solve`, with `winnable`, `line` and `nodes`. It counts as true only for a proven win."""

    winnable: bool | None
    """Whether the team can win. True and False are proved. None means that the search could not tell."""
    line: tuple[Action, ...]
    """All players' actions up to a win, or nothing if no win was found. A shorter win may exist."""
    nodes: int
    """About how many positions were searched."""

    def __bool__(self) -> bool:
        """Only a proven win is true. As a plain tuple, every result would be."""
        return self.winnable is True


_Line = tuple["_Line", Action] | None


def solve(state: MultiStacks, nodes: int = 50_000) -> Solution:
    """Searches for a certain win, through at most about `nodes` positions.

    The answer's `winnable` is True with the winning actions in `line`, False if no win exists, or None if
    the search could not tell. While the pile has cards, the search finds only wins that need no draw, and
    otherwise answers None.
    """
    if state.is_over:
        return Solution(state.won, (), 0)
    ranks = RankGame()
    seen = set()
    order = count(step=-1)
    # Untried actions wait in groups of one kind, and so of one cost, which keeps the heap small.
    frontier: list[tuple[int, int, MultiStacks, _Line, list[Action]]] = []
    position, cost, work = state, 0, 0
    line: _Line = None
    for visited in count(1):
        if position.won:
            return Solution(True, _unwind(line), work)
        key = _essence(position)
        if key not in seen:
            seen.add(key)
            ranks_changed = line is None or line[1].kind in ("play", "open")
            if not ranks_changed or _may_be_won(position, ranks, (nodes - visited) // _RANK_NODE_COST):
                for kind, group in groupby(position.legal_actions(), key=attrgetter("kind")):
                    if kind != "draw":
                        heappush(frontier, (cost + _COSTS[kind], next(order), position, line, list(group)))
        work = visited + _RANK_NODE_COST * len(ranks)
        if not frontier or work >= nodes:
            break
        cost, _, position, line, untried = frontier[0]
        action = untried.pop()
        if not untried:
            heappop(frontier)
        position, line = position.apply(action), (line, action)
    return Solution(None if frontier or state.pile_size else False, (), work)


def _may_be_won(state: MultiStacks, ranks: RankGame, work_limit: int) -> bool:
    tops = sum([1 << 4 * top.rank for top in state.tops])
    unopened = state.max_stacks - len(state.tops)
    return ranks.can_clear(rank_counts(sum(state.hand_bits)), tops, unopened, work_limit)


def _essence(state: MultiStacks) -> tuple[object, ...]:
    """The same for positions that differ only in the order of stacks, or in suits of one colour."""
    hands = 0
    for hand in state._hands:
        hands = hands << 52 | hand
    black = (hands & _SPADES) + (hands >> 3 & _SPADES)
    red = (hands >> 1 & _SPADES) + (hands >> 2 & _SPADES)
    tops = 0
    for top in state._tops:
        tops += _TOP_COUNTERS[top]
    return black, red, tops, state._roles, state._player, state._phase, state._given, state._stuck


# Two bits for each rank and colour.
_TOP_COUNTERS = [1 << (number // 4 * 4 + 2 * (number % 4 in (1, 2))) for number in range(52)]


def _unwind(line: _Line) -> tuple[Action, ...]:
    actions = []
    while line:
        line, action = line
        actions.append(action)
    return tuple(reversed(actions))
