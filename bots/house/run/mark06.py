from ._hasty import HastyChampion
from ._slips import Slips


class Mark06(Slips, HastyChampion):
    """The champion's search with 30 nodes an action, acting at random 7% of the time."""

    nodes = 30
    slip_chance = 0.07
