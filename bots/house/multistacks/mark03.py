# This bot is a mark on the rating scale, so its play must never change.
from ._one_turn import OneTurnBot


class Mark03(OneTurnBot):
    """Searches its own turn well and solves most endings, but never looks at its partners' replies."""

    positions = 30
    with_gifts = 3
    solver_nodes = 3_000
