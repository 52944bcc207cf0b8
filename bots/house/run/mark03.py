from ._slips import Slips
from .greedy import Greedy


class Mark03(Slips, Greedy):
    """The greedy bot, acting at random 40% of the time."""

    slip_chance = 0.4
