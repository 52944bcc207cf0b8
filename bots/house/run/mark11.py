from .master import Master


class Mark11(Master):
    """The master's search with 170 nodes a turn."""

    nodes = 170
