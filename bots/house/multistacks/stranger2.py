# The rating with strangers is measured beside this bot, so its play must never change.
from ._one_turn import OneTurnBot, count
from ._turns import Turn

CARD_PLAYED = 1.5


class Shedder(OneTurnBot):
    """Plays long runs, to be rid of all the cards that it can."""

    solver_nodes = 1_000
    whim = 0.5

    def taste(self, turn: Turn) -> float:
        return CARD_PLAYED * count(turn, "play")
