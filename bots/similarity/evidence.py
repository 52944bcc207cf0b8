"""This module picks the pairs of a whole class that are worth showing, and finds their passages."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from typing import cast

from bots.similarity.given import Given, HouseShare
from bots.similarity.pairs import Index, Pair
from bots.similarity.passages import Passage, passages_of
from bots.similarity.prints import Print

_CLOSEST = 100


@dataclass(frozen=True, slots=True)
class Evidence:
    # The most similar pair comes first.
    closest: list[tuple[Pair, list[Passage]]]
    # The shares are in the order of the entries.
    house_shares: list[HouseShare]
    compared: int
    flagged: int


def examine(entries: Sequence[Print], given: Given, authors: Sequence[Hashable]) -> Evidence:
    steps = examine_in_steps(entries, given, authors)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(Evidence, end.value)


def examine_in_steps(
    entries: Sequence[Print], given: Given, authors: Sequence[Hashable]
) -> Generator[None, None, Evidence]:
    """Each flagged entry's closest pair is kept too, so that one large ring cannot crowd out the rest."""
    index = Index(entries, given)
    yield
    pairs = index.ranked_pairs(authors)
    closest, shares = [], []
    seen: set[int] = set()
    for rank, pair in enumerate(pairs):
        is_news = pair.is_flagged and not seen >= {pair.first, pair.second}
        if pair.similarity and (rank < _CLOSEST or is_news):
            yield
            seen |= {pair.first, pair.second}
            closest.append((pair, passages_of(index, pair)))
    for entry in entries:
        yield
        shares.append(given.house_share(entry))
    return Evidence(closest, shares, len(pairs), sum(pair.is_flagged for pair in pairs))
