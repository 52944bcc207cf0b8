"""Finds wins that lie too deep for the solver. It skips unlikely actions, so a failure proves nothing.

Positions wait in one queue for each number of unplayed cards. A sweep takes the best of every queue in
turn, down to the last card, so no early mistake can use up the whole search.
"""

from collections import Counter
from heapq import heappop, heappush
from typing import NamedTuple

from engines.multistacks import Action, MultiStacks

from ._judge import RANKS, count_ranks, fitting
from ._ring import ring_of, top_ranks

# Costs: the cheapest position in a queue is tried first.
ENDINGS = -3.0
SAME_RANKS_AGAIN = 0.3
FITTING_GIFT = 0.2
OTHER_GIFT = 1.0
GIFT_RANGE = 3  # A card more ranks than this from every top is never given.


class Node(NamedTuple):
    cost: float
    age: int  # Settles ties, for the newest.
    state: MultiStacks
    parent: "Node | None"
    action: Action | None

    def line(self) -> tuple[Action, ...]:
        return (*self.parent.line(), self.action) if self.parent and self.action else ()


class Sweep:
    """A search from a position with an empty pile, or with one whose order it knows."""

    def __init__(self, state: MultiStacks) -> None:
        self.queues: list[list[Node]] = [[] for _ in range(state.cards_left + state.pile_size)]
        self.queues.append([Node(0, 0, state, None, None)])
        self.seen = {state}
        self.visits: Counter[tuple[int, int]] = Counter()
        self.win: Node | None = None

    def run(self, positions: int) -> tuple[Action, ...]:
        """Every seat's actions up to a win, or none if about this many positions do not show one."""
        while len(self.seen) < positions and any(self.queues):
            for unplayed in range(len(self.queues) - 1, 0, -1):
                queue, played = self.queues[unplayed], False
                while queue and not played and len(self.seen) < positions:
                    played = self.expand(heappop(queue), unplayed)
                if self.win:
                    return self.win.line()
        return ()

    def expand(self, node: Node, unplayed: int) -> bool:
        """Queue the positions that follow, and say whether a card was played to reach one of them."""
        state, played = node.state, False
        for action in likely_actions(state):
            after = state.apply(action)
            if after in self.seen:
                continue
            self.seen.add(after)
            age = -len(self.seen)
            if action.kind not in ("play", "open"):
                cost = node.cost + gift_cost(state, action)
                heappush(self.queues[unplayed], Node(cost, age, after, node, action))
            elif after.won:
                self.win = Node(0, age, after, node, action)
                return True
            elif endings := ring_of(after).endings:
                ranks = count_ranks(sum(after.hand_bits) + after.pile_bits), top_ranks(after)
                self.visits[ranks] += 1
                cost = ENDINGS * endings + SAME_RANKS_AGAIN * self.visits[ranks]
                heappush(self.queues[unplayed - 1], Node(cost, age, after, node, action))
                played = True
        return played


def likely_actions(state: MultiStacks) -> list[Action]:
    actions = state.legal_actions()
    if "draw" in actions:
        return [state.action("draw")]
    near = {(top.rank + away) % RANKS for top in state.tops for away in range(-GIFT_RANGE, GIFT_RANGE + 1)}
    return [
        action for action in actions if action.kind != "give" or (action.card and action.card.rank in near)
    ]


def gift_cost(state: MultiStacks, action: Action) -> float:
    if action.card is None or action.seat is None:
        return 0
    return FITTING_GIFT if action.card.bit & fitting(state.tops, state.roles[action.seat]) else OTHER_GIFT
