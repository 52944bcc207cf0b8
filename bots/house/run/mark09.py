from ._hasty import HastyChampion


class Mark09(HastyChampion):
    """The champion's search with 350 nodes an action."""

    nodes = 350
