from .master import Master


class Mark14(Master):
    """The master's search with 2,000 nodes a turn."""

    nodes = 2000
