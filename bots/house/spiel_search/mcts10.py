from bots.api import Bot
from engines.spiel import Position

from ._search import search


class MonteCarloBot(Bot):
    """A Monte Carlo tree search of 10 simulations for each action, or fewer in a slow game."""

    game = "GAME"

    def choose(self, state: Position) -> str:
        return search(state, 10, self.rng)
