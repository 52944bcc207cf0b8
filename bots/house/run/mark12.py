from .master import Master


class Mark12(Master):
    """The master's search with 400 nodes a turn."""

    nodes = 400
