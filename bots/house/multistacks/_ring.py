"""Where the stacks could come to rest if every card were played, going by ranks alone.

A stack walks round the ring of ranks, entering and leaving each card once, but never leaving its last.
The ring is odd, so naming the last ranks fixes how often each border between two ranks is crossed.
Crossings are packed into an int, a byte for each border, so that all 13 are tested at once.
"""

from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from engines.multistacks import MultiStacks

from ._judge import ONE_OF_EACH_RANK, RANKS, count_ranks, digits

MOST_STACKS = 2  # With more there are too many endings to count, and nearly always enough.
FAIR_NUMBER = {1: 2, 2: 8}  # By stacks, the number of endings that rates one half.
PLENTY = 0.9

# Border n lies between ranks n and n + 1. Its byte holds 128 plus twice its crossings.
SIGNS = sum(128 << 8 * border for border in range(RANKS))
ONCE = sum(2 << 8 * border for border in range(RANKS))
# What one step onto or off a rank adds: half a crossing beside it, then less and more by turns.
STEP = [
    sum((-1 if away % 2 else 1) << 8 * ((rank + away) % RANKS) for away in range(RANKS))
    for rank in range(RANKS)
]
ENDINGS = {
    stacks: [sum(last) for last in combinations_with_replacement(STEP, stacks)] for stacks in FAIR_NUMBER
}


class Ring(NamedTuple):
    endings: float  # Rises with their number, towards 1. At 0 the cards cannot all be played.
    round_trips: float  # The same for the endings that still cross every border.
    unevenness: float  # How much the crossings differ between borders.
    exhausted: int  # Ranks with no card left.


def ring_of(state: MultiStacks) -> Ring:
    return survey(count_ranks(sum(state.hand_bits) + state.pile_bits), top_ranks(state), state.max_stacks)


def top_ranks(state: MultiStacks) -> int:
    return sum([1 << 4 * top.rank for top in state.tops])


@lru_cache(maxsize=1 << 16)
def survey(unplayed: int, tops: int, max_stacks: int) -> Ring:
    """`unplayed` and `tops` are rank counts."""
    left, on_top = digits(unplayed), digits(tops)
    walk = SIGNS
    for cards, stacks, step in zip(left, on_top, STEP, strict=True):
        walk += (2 * cards + stacks) * step
    borders = walk.to_bytes(RANKS, "little")
    unevenness = (sum([border * border for border in borders]) * RANKS - sum(borders) ** 2) / (4 * RANKS)
    if max_stacks > MOST_STACKS or sum(on_top) < max_stacks:
        return Ring(PLENTY, PLENTY, unevenness, left.count(0))

    needed = (unplayed | unplayed >> 1 | unplayed >> 2) & ONE_OF_EACH_RANK
    endings = round_trips = 0
    for ending in ENDINGS[max_stacks]:
        crossings = walk - ending
        if crossings & SIGNS == SIGNS:  # None is negative.
            crossed = (crossings - ONCE) & SIGNS
            round_trips += crossed == SIGNS
            endings += not needed & ~within_reach(crossed, tops)
    fair = FAIR_NUMBER[max_stacks]
    return Ring(endings / (endings + fair), round_trips / (round_trips + fair), unevenness, left.count(0))


@lru_cache(maxsize=1 << 15)
def within_reach(crossed: int, tops: int) -> int:
    """The ranks that the stacks can walk to over the crossed borders, as a hexadecimal digit each."""
    ranks = 0
    for top, stacks in enumerate(digits(tops)):
        for step in (1, -1) if stacks else ():
            for rank in range(top, top + step * RANKS, step):
                border = min(rank, rank + step) % RANKS
                if not crossed >> 8 * border & 128:
                    break
                ranks |= 1 << 4 * border | 1 << 4 * ((border + 1) % RANKS)
    return ranks
