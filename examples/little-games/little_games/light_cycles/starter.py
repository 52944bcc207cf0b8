from little_games.light_cycles.engine import STEPS, Grid, step

from bots.api import Bot
from engines.simultaneous import Turn


class MyBot(Bot):
    """Rides to the cell with the most free neighbours. Can you see further, or guess the others' moves?"""

    game = "light_cycles"

    def choose(self, state: Turn[Grid]) -> str:
        grid = state.position
        head = grid.riders[self.seat].head

        def exits(move: str) -> int:
            cell = step(head, move)
            return sum(step(cell, onward) in grid.free for onward in STEPS)

        return max(state.legal_actions(), key=exits)
