from little_games.liars_dice.engine import LIAR, LiarsDice

from bots.api import Bot


class MyBot(Bot):
    """Bids only what its own dice prove. What might the other hand add?"""

    game = "liars_dice"

    def choose(self, state: LiarsDice) -> str:
        hand = state.hands[self.seat]  # The other hand has a 0 for each die.
        for bid in state.higher_bids():
            if bid.matches(hand) >= bid.dice:
                return str(bid)
        return LIAR if state.bids else "bid 1 2"
