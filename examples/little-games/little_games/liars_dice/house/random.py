from little_games.liars_dice.engine import LiarsDice

from bots.api import Bot


class RandomBot(Bot):
    """Says anything that is legal."""

    game = "liars_dice"

    def choose(self, state: LiarsDice) -> str:
        return self.rng.choice(state.legal_actions())
