from ._slips import Slips
from .greedy import Greedy


class Mark02(Slips, Greedy):
    """The greedy bot, acting at random 65% of the time."""

    slip_chance = 0.65
