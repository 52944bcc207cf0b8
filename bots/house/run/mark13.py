from .master import Master


class Mark13(Master):
    """The master's search with 850 nodes a turn."""

    nodes = 850
