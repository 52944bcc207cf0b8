from little_games.light_cycles.engine import Grid, step

from bots.api import Bot
from engines.simultaneous import Turn

from ._space import territory


class Roomy(Bot):
    """Rides to where it has the most room, as if it were alone."""

    game = "light_cycles"

    def choose(self, state: Turn[Grid]) -> str:
        grid = state.position
        head = grid.riders[self.seat].head
        return max(
            state.legal_actions(),
            key=lambda move: territory(step(head, move), set(), grid.free) + self.rng.random(),
        )
