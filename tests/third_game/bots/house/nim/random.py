from bots.api import Bot


class Random(Bot):
    """Takes any number."""

    game = "nim"

    def choose(self, state):
        return self.rng.choice(state.legal_actions())
