# This bot is a mark on the rating scale, so its play must never change.
from ._one_turn import OneTurnBot


class Mark01(OneTurnBot):
    """Takes a short look at its own turn, and solves only the simplest endings."""

    positions = 10
    with_gifts = 1
    solver_nodes = 100
