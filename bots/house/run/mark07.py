from ._hasty import HastyChampion


class Mark07(HastyChampion):
    """The champion's search with 40 nodes an action."""

    nodes = 40
