from little_games.light_cycles.engine import Grid

from bots.api import Bot
from engines.simultaneous import Turn


class RandomBot(Bot):
    """Rides into any free cell."""

    game = "light_cycles"

    def choose(self, state: Turn[Grid]) -> str:
        return self.rng.choice(state.legal_actions())
