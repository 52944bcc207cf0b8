from bots.api import Bot


class RandomBot(Bot):
    """Picks any number."""

    game = "GAME"

    def choose(self, state):
        return self.rng.choice(state.legal_actions())
