"""Every action of Multi-Stacks, made once. The tables go by `card.number`."""

from typing import Literal

from engines._tokens import Token
from engines.multistacks.cards import CARDS, Card

MOST_SEATS = 4
MOST_STACKS = 5


class Action(Token):
    """An action is a string, such as "play 7H 0", with the attributes `kind`, `card`, `stack` and `seat`.

    The actions are "start SEAT", "draw", "play CARD STACK", "open CARD", "give CARD SEAT", "end" and
    "stuck". An attribute that is not in the action's text is None.
    """

    __slots__ = ("card", "kind", "seat", "stack")
    kind: Literal["start", "draw", "play", "open", "give", "end", "stuck"]
    """The action's first word: start, draw, play, open, give, end or stuck."""
    card: Card | None
    """The card that is played, opens a stack or is given. Otherwise None."""
    stack: int | None
    """The stack that the card is played on, counted from 0. Otherwise None."""
    seat: int | None
    """The player who starts or who receives the card, counted from 0. Otherwise None."""


def _action(kind: str, card: Card | None = None, stack: int | None = None, seat: int | None = None) -> Action:
    text = " ".join(str(word) for word in (kind, card, stack, seat) if word is not None)
    return Action._make(text, kind=kind, card=card, stack=stack, seat=seat)


DRAW = _action("draw")
END = _action("end")
STUCK = _action("stuck")
STARTS = [_action("start", seat=seat) for seat in range(MOST_SEATS)]
OPENS = [_action("open", card) for card in CARDS]
PLAYS = [[_action("play", card, stack=stack) for card in CARDS] for stack in range(MOST_STACKS)]
GIFTS = [[_action("give", card, seat=seat) for card in CARDS] for seat in range(MOST_SEATS)]

# By a set of seats, with bit n for seat n, and then by card: the gifts of that card to those seats.
GIFTS_TO = [
    [tuple(GIFTS[seat][card.number] for seat in range(MOST_SEATS) if seats >> seat & 1) for card in CARDS]
    for seats in range(1 << MOST_SEATS)
]
