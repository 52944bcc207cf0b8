from little_games.liars_dice.engine import LIAR, LiarsDice

from bots.api import Bot


class Hunch(Bot):
    """Counts its own dice, and makes a wild guess at what the other hand adds."""

    game = "liars_dice"

    def choose(self, state: LiarsDice) -> str:
        hand, guess = state.hands[self.seat], self.rng.randint(0, len(state.hands[1 - self.seat]))
        likely = [bid for bid in state.higher_bids() if bid.matches(hand) + guess >= bid.dice]
        if likely:
            return str(self.rng.choice(likely))
        return LIAR if state.bids else "bid 1 2"
