from ._slips import Slips
from .greedy import Greedy


class Mark01(Slips, Greedy):
    """The greedy bot, acting at random 85% of the time."""

    slip_chance = 0.85
