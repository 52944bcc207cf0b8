"""What is worth keeping of a whole class's pairs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from bots.similarity.given import Given, HouseShare
from bots.similarity.pairs import Index, Pair
from bots.similarity.passages import Passage, passages_of
from bots.similarity.prints import Print

_CLOSEST = 100


@dataclass(frozen=True, slots=True)
class Evidence:
    # The most alike first.
    closest: list[tuple[Pair, list[Passage]]]
    # By entry.
    house_shares: list[HouseShare]
    compared: int
    flagged: int


def examine(
    entries: Sequence[Print],
    given: Given,
    authors: Sequence[Hashable],
    between_steps: Callable[[], None] = lambda: None,
) -> Evidence:
    """Each flagged entry's closest pair is kept too, so that one large ring cannot crowd out the rest."""
    index = Index(entries, given)
    between_steps()
    pairs = index.ranked_pairs(authors)
    closest, shares = [], []
    seen: set[int] = set()
    for rank, pair in enumerate(pairs):
        is_news = pair.is_flagged and not seen >= {pair.first, pair.second}
        if pair.similarity and (rank < _CLOSEST or is_news):
            between_steps()
            seen |= {pair.first, pair.second}
            closest.append((pair, passages_of(index, pair)))
    for entry in entries:
        between_steps()
        shares.append(given.house_share(entry))
    return Evidence(closest, shares, len(pairs), sum(pair.is_flagged for pair in pairs))
