from .master import Master


class Mark10(Master):
    """The master, looking no further than its own turn."""

    nodes = 0
