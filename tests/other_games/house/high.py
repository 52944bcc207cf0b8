from bots.api import Bot


class HighBot(Bot):
    """Picks the highest number."""

    game = "GAME"

    def choose(self, state):
        return "pick 3"
