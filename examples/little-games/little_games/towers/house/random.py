from little_games.towers.engine import Towers

from bots.api import Bot


class RandomBot(Bot):
    """Builds on any tower that takes the block."""

    game = "towers"

    def choose(self, state: Towers) -> str:
        return self.rng.choice(state.legal_actions())
