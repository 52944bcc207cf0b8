from bots.api import Bot
from engines.spiel import Position

from ._search import search


class MonteCarloBot(Bot):
    """A Monte Carlo tree search of 1000 simulations for each action, or fewer in a slow game."""

    game = "GAME"

    def choose(self, state: Position) -> str:
        return search(state, 1000, self.rng)
