from little_games.liars_dice.engine import LIAR, LiarsDice

from bots.api import Bot


class Guesser(Bot):
    """Never looks at its dice. It tosses a coin, and then calls or raises the bid a little."""

    game = "liars_dice"

    def choose(self, state: LiarsDice) -> str:
        bids = state.higher_bids()[:15]
        if not bids or (state.bids and self.rng.random() < 0.5):
            return LIAR
        return str(self.rng.choice(bids))
