from ._hasty import HastyChampion


class Mark08(HastyChampion):
    """The champion's search with 120 nodes an action."""

    nodes = 120
