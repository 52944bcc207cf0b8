# This bot is a mark on the rating scale, so its play must never change.
from ._one_turn import OneTurnBot


class Mark02(OneTurnBot):
    """Takes a short look at its own turn, and solves the easier endings."""

    positions = 10
    with_gifts = 1
    solver_nodes = 600
