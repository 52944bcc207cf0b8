"""Multi-Stacks is a co-operative card game for two to four players. A position is a `MultiStacks`.

`CARDS` has all 52 cards. `ROLES` has same, alternate, up and down. `HAND_LIMIT` is 8 cards.
`engines.multistacks.encoding` turns a position into arrays.
"""

from engines.multistacks.actions import Action
from engines.multistacks.cards import CARDS, HAND_LIMIT, ROLES, Card, cards_of, fits
from engines.multistacks.game import MultiStacksGame as _MultiStacksGame
from engines.multistacks.solver import Solution, solve
from engines.multistacks.state import MultiStacks

GAME = _MultiStacksGame()

__all__ = [
    "CARDS",
    "GAME",
    "HAND_LIMIT",
    "ROLES",
    "Action",
    "Card",
    "MultiStacks",
    "Solution",
    "cards_of",
    "fits",
    "solve",
]
