from little_games.light_cycles.engine import Grid, step

from bots.api import Bot
from engines.simultaneous import Turn

from ._space import neighbours, territory


class Landlord(Bot):
    """Claims the cells that it can reach first, keeps clear of crashes, and hugs walls to save room."""

    game = "light_cycles"

    def choose(self, state: Turn[Grid]) -> str:
        grid = state.position
        rivals = neighbours((grid.riders[seat].head for seat in grid.riding if seat != self.seat), grid.free)

        def worth(move: str) -> float:
            cell = step(grid.riders[self.seat].head, move)
            room = territory(cell, rivals, grid.free)
            risk = 0.6 * (cell in rivals)
            return room * (1 - risk) - 0.9 * len(neighbours([cell], grid.free)) + self.rng.random() / 10

        return max(state.legal_actions(), key=worth)
