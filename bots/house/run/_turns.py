"""Finds the promising turns of a position without trying every one.

A turn pairs a cow action with a cowboy action, so there are often hundreds. But the two seldom depend on
each other. So hold one action and try every partner for it, then hold the best partner, and so on. Each
such pass is a sweep, and two or three of them usually find the best pair.
"""

from collections import defaultdict
from operator import attrgetter
from random import Random
from typing import NamedTuple

from engines.run import Action, Run

from ._judge import SCORED, judge

WIN = 100_000
INFINITY = 10 * WIN


class Turn(NamedTuple):
    value: int  # For the side that takes it, without looking further.
    first: Action | None  # None if the turn has only one action.
    last: Action
    after: Run


BY_VALUE = attrgetter("value")


class TurnFinder:
    def __init__(self, rng: Random) -> None:
        self.nodes = 0
        self.praises = 0
        # By seat, when each action was last part of a good turn. The others come in a random order.
        self.praised: list[dict[Action, int]] = [defaultdict(lambda: -rng.randrange(1000)) for _ in range(2)]

    def praise(self, seat: int, turn: Turn) -> None:
        """Try this turn's actions first from now on: what works in one position often works in the next."""
        self.praises += 1
        self.praised[seat][turn.last] = self.praises
        if turn.first:
            self.praised[seat][turn.first] = self.praises

    def find(self, state: Run, sweeps: int, enough: int = INFINITY) -> list[Turn]:
        """The turns met in that many sweeps, best first. It stops as soon as one is worth `enough`."""
        untried = sorted(state.legal_actions(), key=self.praised[state.player].__getitem__, reverse=True)
        cow_actions = [action for action in untried if action.piece == "cow"]
        if state.phase != "new" or len(cow_actions) in (0, len(untried)):
            return sorted(self.sweep(state, None, [], enough), key=BY_VALUE, reverse=True)

        turns: list[Turn] = []
        held = cow_actions[0]
        while True:
            untried.remove(held)
            turns += self.sweep(state, held, turns, enough)
            turns.sort(key=BY_VALUE, reverse=True)
            sweeps -= 1
            if not sweeps or not untried or turns[0].value >= enough:
                return turns
            partners = (turn.last for turn in turns if turn.last.piece != held.piece and turn.last in untried)
            held = next(partners, untried[0])

    def sweep(self, state: Run, held: Action | None, known: list[Turn], enough: int) -> list[Turn]:
        """The turns that begin with `held`, except those known with their actions the other way round."""
        seat = state.player
        middle = state.apply(held) if held else state
        if held and middle.is_over:
            return [Turn(result(middle, seat), None, held, middle)]
        repeats = [turn.first for turn in known if turn.last is held]
        turns = []
        for last in sorted(middle.legal_actions(), key=self.praised[seat].__getitem__, reverse=True):
            if last in repeats:
                continue
            after = middle.apply(last)
            if after.is_over:
                value = result(after, seat)
            else:
                value = judge(after) if after.player == seat else -judge(after)
            turns.append(Turn(value, held, last, after))
            if value >= enough:
                break
        self.nodes += len(turns)
        return turns


def result(state: Run, seat: int) -> int:
    lead = state.scores[seat] - state.scores[1 - seat]
    return SCORED * lead + WIN * ((lead > 0) - (lead < 0))
