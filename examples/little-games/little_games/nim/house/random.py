from little_games.nim.engine import Nim

from bots.api import Bot


class RandomBot(Bot):
    """Takes any number of stones."""

    game = "nim"

    def choose(self, state: Nim) -> str:
        return self.rng.choice(state.legal_actions())
