# The rating with strangers is measured beside this bot, so its play must never change.
from ._one_turn import OneTurnBot


class Minimalist(OneTurnBot):
    """Keeps a small hand, drawing only up to six cards."""

    solver_nodes = 1_000
    full_hand = 6
    whim = 0.5
