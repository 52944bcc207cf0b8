from little_games.liars_dice.engine import LIAR, Bid, LiarsDice

from bots.api import Bot


class Honest(Bot):
    """Bids only what it expects to be true, and calls when it has no such bid."""

    game = "liars_dice"

    def choose(self, state: LiarsDice) -> str:
        hand, unseen = state.hands[self.seat], len(state.hands[1 - self.seat])

        def spare(bid: Bid) -> float:
            # A die that it cannot see shows the face or a one in two rolls of six.
            return bid.matches(hand) + unseen / 3 - bid.dice

        best = max(state.higher_bids(), key=spare, default=None)
        return str(best) if best and (spare(best) >= 0 or not state.bids) else LIAR
