from collections import Counter
from itertools import combinations_with_replacement
from math import factorial, prod

from little_games.liars_dice.engine import LIAR, Bid, LiarsDice

from bots.api import Bot

# Each die that fits one of the other's bids makes a hand this many times as likely.
TRUST = 2.2
# It takes a bid to be a little better than its odds, since the other may not call it.
NERVE = 0.1


class Reader(Bot):
    """Weighs every hand that the other may hold, by its odds and by the other's bids."""

    game = "liars_dice"

    def choose(self, state: LiarsDice) -> str:
        claims = {bid.face: bid for bid in state.bids[::-2]}.values()
        weights = {
            hand: ways_to_roll(hand) * TRUST ** sum(bid.matches(hand) for bid in claims)
            for hand in combinations_with_replacement(range(1, 7), len(state.hands[1 - self.seat]))
        }
        total = sum(weights.values())

        def chance(bid: Bid) -> float:
            needed = bid.dice - bid.matches(state.hands[self.seat])
            return sum(weight for hand, weight in weights.items() if bid.matches(hand) >= needed) / total

        # A pinch of chance keeps its bids from giving its own hand away.
        worth = {str(bid): chance(bid) + NERVE * 2 * self.rng.random() for bid in state.higher_bids()[:10]}
        if state.bids:
            worth[LIAR] = 1 - chance(state.bids[-1])
        return max(worth, key=worth.__getitem__)


def ways_to_roll(hand: tuple[int, ...]) -> float:
    return factorial(len(hand)) / prod(map(factorial, Counter(hand).values()))
