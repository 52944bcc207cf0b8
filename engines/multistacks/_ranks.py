"""An easier game that bounds the real one: only ranks count, and any card may be played at any time.

What cannot be won there cannot be won at the table, which spares the solver most of its search.
"""

from engines.multistacks.cards import RANKS

_RING = len(RANKS)
_ONE_OF_EACH = int("1" * _RING, 16)
_SIDES = [((rank - 1) % _RING, (rank + 1) % _RING) for rank in range(_RING)]
# Ranks two apart compete for the same cards to lie on. The ring is odd, so this visits every rank.
_RIVALS = [(2 * step % _RING, (2 * step - 1) % _RING) for step in range(_RING)]


def rank_counts(cards: int) -> int:
    """One hexadecimal digit for each rank, the aces lowest: how many of the set have it."""
    return sum(cards >> suit & _ONE_OF_EACH for suit in range(4))


class RankGame:
    """Remembers its answers. Their number, `len`, measures the work done."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int, int], bool] = {}

    def __len__(self) -> int:
        return len(self._known)

    def can_clear(self, cards: int, tops: int, unopened: int, work_limit: int) -> bool:
        """Whether these rank counts can all be played. Past `work_limit` the answer is a harmless yes."""
        if not cards:
            return True
        key = (cards, tops, unopened)
        if key not in self._known:
            if len(self._known) >= work_limit:
                return True
            self._known[key] = self._search(cards, tops, unopened, work_limit)
        return self._known[key]

    def _search(self, cards: int, tops: int, unopened: int, work_limit: int) -> bool:
        held, on_top = _digits(cards), _digits(tops)
        if _unreachable_runs(held, on_top) > unopened or _shortfall(held, on_top) > unopened:
            return False
        plays = [
            (held[rank], 1 << 4 * rank, 1 << 4 * top)
            for top in range(_RING)
            if on_top[top]
            for rank in _SIDES[top]
            if held[rank]
        ]
        # Stacks do not affect each other here, so all of the openings may as well come last.
        for _, card, covered in sorted(plays, reverse=True):
            if self.can_clear(cards - card, tops + card - covered, unopened, work_limit):
                return True
        openings = [1 << 4 * rank for rank in range(_RING) if unopened and held[rank]]
        return any(self.can_clear(cards - card, card, unopened - 1, work_limit) for card in openings)


def _digits(counts: int) -> list[int]:
    return [counts >> shift & 15 for shift in range(0, 4 * _RING, 4)]


def _unreachable_runs(held: list[int], on_top: list[int]) -> int:
    """The runs of neighbouring ranks that no stack can enter. Each needs a new stack."""
    if all(held):
        return 0
    gap = held.index(0)
    unreachable, entered = 0, False
    for rank in range(gap + 1 - _RING, gap + 1):
        if held[rank]:
            entered = entered or bool(on_top[rank - 1] or on_top[(rank + 1) % _RING])
        elif held[rank - 1]:
            unreachable += not entered
            entered = False
    return unreachable


def _shortfall(held: list[int], on_top: list[int]) -> int:
    """How many cards must go without a card of their own to lie on, at least. Each needs a new stack.

    This is Hall's condition: the most by which a set of ranks outnumbers the cards beside them.
    """
    worst = 0
    never = -100
    # The set is built round the ring, once without the last rank and once with it.
    for last_is_in in (False, True):
        without, within = (never, 0) if last_is_in else (0, never)
        for rank, below in _RIVALS:
            beside = held[below] + on_top[below]
            within -= beside
            without, within = (
                without if without > within else within,
                held[rank] + (without - beside if without - beside > within else within),
            )
        worst = max(worst, within if last_is_in else without)
    return worst
