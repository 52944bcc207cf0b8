"""Searches for a win with the order of the pile in sight. It skips no action, so it also proves losses.

Positions wait in one queue for each number of unplayed cards. A sweep takes the most promising of every
queue in turn, down to the last card, so that no early mistake can use up the whole search.
"""

from heapq import heappop, heappush
from itertools import permutations
from typing import Any

from bots.analysts.multistacks import ring
from engines.multistacks.actions import Action
from engines.multistacks.cards import FOLLOWERS, ROLES
from engines.multistacks.solver import Solution
from engines.multistacks.state import MultiStacks

MOST_REMEMBERED = 400_000  # Lost positions, at about 120 bytes each.

# Costs order the queues. They change the speed of the search, never its answer.
UNEVENNESS = 1
UNOPENED_STACK = -200
SAME_RANKS_AGAIN = 30
PILE_LEFT_OVER = 300
DRAW_PASSED_UP = 50
FITTING_GIFT = 20
NEAR_GIFT = 60
FAR_GIFT = 200
NEAR = 3  # Ranks from the top of a stack.

_SPADES = int("1" * ring.RANKS, 16)
_ONE = 1  # Compiled, a literal would have only 32 bits to be shifted in.
# A queue holds ints: the cost, and below it the node's number, counted down so that the newest wins a tie.
_NUMBER_BITS = 24
_LAST_NUMBER = (1 << _NUMBER_BITS) - 1
_PHASES = {phase: number for number, phase in enumerate(("start", "draw", "play", "give", "over"))}
_ORDERS = {roles: number for number, roles in enumerate([*permutations(ROLES[:2]), *permutations(ROLES)])}


class _Node:
    """An action to try. Most never are, so the position after it is made when it is needed."""

    __slots__ = ("action", "left_over", "parent", "state")
    parent: "_Node | None"
    action: Action | None
    state: MultiStacks | None
    left_over: int  # No win from here leaves fewer cards in the pile.


def _node(parent: _Node | None, action: Action | None, state: MultiStacks | None, left_over: int) -> _Node:
    node = _Node()
    node.parent, node.action, node.state, node.left_over = parent, action, state, left_over
    return node


class Search:
    """For positions that can follow from `first`. What it proves lost speeds up its later searches."""

    def __init__(self, first: MultiStacks) -> None:
        self.lost: set[int] = set()
        # By their number, the rank counts of the last cards of the pile.
        self.last_cards = [0]
        for number in reversed(first._order):
            self.last_cards.append(self.last_cards[-1] + _rank_counts(_ONE << number))

    def solve(self, state: MultiStacks, nodes: int) -> Solution:
        """Answers None if about this many nodes do not settle it."""
        if state.is_over:
            return Solution(state.won, (), 0)
        sweep = _Sweep(self, nodes)
        win = sweep.run(state)
        if win is not None:
            return Solution(True, _line(win), sweep.work())
        if any(sweep.queues):
            return Solution(None, (), sweep.work())
        if len(self.lost) > MOST_REMEMBERED:
            self.lost.clear()
        self.lost |= sweep.seen
        return Solution(False, (), sweep.work())


class _Sweep:
    def __init__(self, search: Search, limit: int) -> None:
        self.search, self.limit = search, limit
        self.ring = ring.Ring()
        self.nodes: list[_Node] = []
        self.queues: list[list[int]] = []
        self.seen: set[int] = set()
        # By the ranks that are unplayed and on top: `left_over`, and the cost of the next such position.
        self.surveys: dict[tuple[int, int, int], list[int]] = {}
        self.win: _Node | None = None
        self.steps = 0

    def work(self) -> int:
        return self.steps + self.ring.work

    def run(self, state: MultiStacks) -> _Node | None:
        most = state.cards_left + state.pile_size
        self.queues = [[] for _ in range(most + 1)]
        self._survey(_node(None, None, state, 0), state, most, 0)
        while any(self.queues):
            for unplayed in range(most, 0, -1):
                queue, played = self.queues[unplayed], False
                while queue and not played:
                    if self.work() >= self.limit:
                        return None
                    entry = heappop(queue)
                    node = self.nodes[_LAST_NUMBER - (entry & _LAST_NUMBER)]
                    played = self._expand(node, unplayed, entry >> _NUMBER_BITS)
                if self.win is not None:
                    return self.win
        return None

    def _expand(self, node: _Node, unplayed: int, cost: int) -> bool:
        """Queues the actions that follow, and says whether a card can be played with any hope."""
        state = node.state
        if state is None:
            assert node.parent is not None and node.parent.state is not None and node.action is not None
            node.state = state = node.parent.state.apply(node.action)
            if not self._is_new(state):
                node.state = None
                return False
        # Any, because the kind settles which attributes are None, and checks would cost time.
        actions: list[Any] = state.legal_actions()
        can_draw = len(actions) > 0 and actions[-1].kind == "draw"
        # The order of a turn's gifts does not matter, so they are tried only by rising seat.
        last_taker = node.action.seat if node.action is not None and node.action.kind == "give" else -1
        played = False
        for action in actions:
            kind = action.kind
            if kind == "give":
                if action.seat > last_taker:
                    child = _node(node, action, None, node.left_over)
                    self._queue(child, unplayed, cost + _gift_cost(state, action))
            elif kind == "play" or kind == "open":
                after = state.apply(action)
                child = _node(node, action, after, node.left_over)
                if after.won:
                    self.win = child
                    return True
                played |= self._survey(child, after, unplayed - 1, DRAW_PASSED_UP * can_draw)
            elif kind != "draw" or len(state._order) > node.left_over:
                self._queue(_node(node, action, None, node.left_over), unplayed, cost)
        return played

    def _survey(self, node: _Node, state: MultiStacks, unplayed: int, cost: int) -> bool:
        """Queues a position whose ranks have changed, unless they show that it is lost."""
        if not self._is_new(state):
            return False
        cards, tops, in_pile = _unplayed(state), _on_top(state), len(state._order)
        key = (cards, tops, in_pile)
        survey = self.surveys.get(key)
        if survey is None:
            unopened = state._limit - len(state._tops)
            survey = self.surveys[key] = self._first_survey(cards, tops, unopened, node.left_over, in_pile)
        node.left_over = survey[0]
        if node.left_over > in_pile:
            return False
        survey[1] += SAME_RANKS_AGAIN
        self._queue(node, unplayed, cost + survey[1])
        return True

    def _first_survey(self, cards: int, tops: int, unopened: int, least: int, in_pile: int) -> list[int]:
        # A win need not empty the pile, so each number of cards that it could leave there gets a test.
        for left_over in range(least, in_pile + 1):
            needed = cards - self.search.last_cards[left_over]
            if self.ring.can_clear(needed, tops, unopened):
                cost = UNEVENNESS * ring.unevenness(needed, tops) + UNOPENED_STACK * unopened
                return [left_over, cost + PILE_LEFT_OVER * (left_over > 0)]
        return [in_pile + 1, 0]

    def _queue(self, node: _Node, unplayed: int, cost: int) -> None:
        heappush(self.queues[unplayed], cost << _NUMBER_BITS | _LAST_NUMBER - len(self.nodes))
        self.nodes.append(node)
        self.steps += 1

    def _is_new(self, state: MultiStacks) -> bool:
        self.steps += 1
        key = _essence(state)
        if key in self.seen or key in self.search.lost:
            return False
        self.seen.add(key)
        return True


def can_play_out(state: MultiStacks) -> bool:
    """Whether the ranks allow every card to be played, those of the pile too."""
    return ring.Ring().can_clear(_unplayed(state), _on_top(state), state._limit - len(state._tops))


def _unplayed(state: MultiStacks) -> int:
    cards = state._pile
    for hand in state._hands:
        cards |= hand
    return _rank_counts(cards)


def _on_top(state: MultiStacks) -> int:
    counts = 0
    for top in state._tops:
        counts += _rank_counts(_ONE << top)
    return counts


def _rank_counts(cards: int) -> int:
    return (cards & _SPADES) + (cards >> 1 & _SPADES) + (cards >> 2 & _SPADES) + (cards >> 3 & _SPADES)


def _colour_counts(cards: int) -> int:
    """Two bits for each rank and colour."""
    return (cards & _SPADES) + (cards >> 3 & _SPADES) + 4 * ((cards >> 1 & _SPADES) + (cards >> 2 & _SPADES))


def _essence(state: MultiStacks) -> int:
    """The same for positions of a deal that differ only in the order of stacks, or in suits of one colour."""
    turn = _ORDERS[state._roles] * 8 + _PHASES[state._phase]
    turn = (((turn * 4 + state._player) * 16 + state._given) * 8 + state._stuck) * 64 + len(state._order)
    tops = 0
    for top in state._tops:
        tops |= _ONE << top
    key = turn  # Now a Python int, which has room for all.
    key = key << 52 | _colour_counts(tops)
    for hand in state._hands:
        key = key << 52 | _colour_counts(hand)
    return key


def _gift_cost(state: MultiStacks, gift: Any) -> int:
    rank, bit, followers, cost = gift.card.rank, gift.card.bit, FOLLOWERS[state._roles[gift.seat]], FAR_GIFT
    for top in state._tops:
        if bit & followers[top]:
            return FITTING_GIFT
        if (rank - top // 4 + NEAR) % ring.RANKS <= 2 * NEAR:
            cost = NEAR_GIFT
    return cost


def _line(node: _Node) -> tuple[Action, ...]:
    actions = []
    while node.parent is not None and node.action is not None:
        actions.append(node.action)
        node = node.parent
    return tuple(reversed(actions))
