from little_games.towers.engine import Towers

from bots.api import Bot


class Snug(Bot):
    """Builds on the narrowest tower that takes the block."""

    game = "towers"

    def choose(self, state: Towers) -> str:
        return min(state.legal_actions(), key=lambda action: action != "drop" and state.tops[int(action[-1])])
