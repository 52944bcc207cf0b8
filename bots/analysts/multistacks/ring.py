"""Whether cards could all be threaded onto the stacks if only their ranks counted, whoever held them.

A stack walks round the ring of ranks. So every card needs a card of its own to lie on, one rank away, and
every rank must be reached from a stack. By Euler's theorem those two are also enough.

Counts of ranks are packed into an int, one hexadecimal digit for each rank, the aces lowest.
"""

RANKS = 13


class Ring:
    """Scratch space for the tests. `work` counts them."""

    def __init__(self) -> None:
        self.work = 0
        # By rank: the cards that have nothing to lie on yet, and those that nothing lies on yet.
        self.loose = bytearray(RANKS)
        self.bare = bytearray(RANKS)

    def can_clear(self, cards: int, tops: int, unopened: int) -> bool:
        self.tops, first_top = tops, 0
        for rank in range(RANKS):
            held, on_top = cards >> 4 * rank & 15, tops >> 4 * rank & 15
            self.loose[rank], self.bare[rank] = held, held + on_top
            if on_top:
                first_top = rank
        return self._left_loose() <= unopened and self._enter(first_top, RANKS, unopened, False)

    def _enter(self, rank: int, ranks_left: int, unopened: int, leads_down: bool) -> bool:
        """Tries each way for the stacks to come to these ranks for the first time.

        `leads_down` says that the rank below is entered from this one, and so cannot lead to it.
        """
        if not ranks_left:
            return self._left_loose() <= unopened
        above = (rank + 1) % RANKS
        if not self.loose[rank] or self.tops >> 4 * rank & 15:
            return self._enter(above, ranks_left - 1, unopened, False)
        self.loose[rank] -= 1
        for from_above in range(leads_down, 2):
            source = above if from_above else (rank + RANKS - 1) % RANKS
            if self.bare[source]:
                self.bare[source] -= 1
                if self._enter(above, ranks_left - 1, unopened, from_above == 1):
                    return True
                self.bare[source] += 1
        if unopened and self._enter(above, ranks_left - 1, unopened - 1, False):
            return True
        self.loose[rank] += 1
        return False

    def _left_loose(self) -> int:
        """The fewest cards that must go without a card to lie on. Each of them needs a new stack.

        Each rank takes what is left below it, and then what it needs from above. Steps of two visit the
        whole ring, since it is odd. A first lap finds what is left for the rank that begins.
        """
        self.work += 1
        rank, unmatched, below = 0, 0, self.bare[RANKS - 1]
        for step in range(2 * RANKS):
            wanting = self.loose[rank] - below
            below = self.bare[(rank + 1) % RANKS]
            if wanting > below:
                if step >= RANKS:
                    unmatched += wanting - below
                below = 0
            elif wanting > 0:
                below -= wanting
            rank = (rank + 2) % RANKS
        return unmatched


def unevenness(cards: int, tops: int) -> int:
    """How much the borders between ranks differ in how often the stacks must still cross them.

    A border that runs out before the others cuts the ring, which leaves few ways to finish.
    """
    twice_crossed = 0
    for rank in range(RANKS):
        twice_crossed = 2 * (cards >> 4 * rank & 15) + (tops >> 4 * rank & 15) - twice_crossed
    total = squares = 0
    for rank in range(RANKS):
        twice_crossed = 4 * (cards >> 4 * rank & 15) + 2 * (tops >> 4 * rank & 15) - twice_crossed
        total += twice_crossed
        squares += twice_crossed * twice_crossed
    return squares - total * total // RANKS
