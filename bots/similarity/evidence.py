"""This module picks the pairs of a whole class that are worth showing, and finds their passages."""

import json
from collections.abc import Generator, Hashable, Sequence
from dataclasses import asdict, dataclass
from itertools import islice

from bots.similarity.given import Given, HouseShare
from bots.similarity.pairs import Index, Pair
from bots.similarity.passages import passages_of
from bots.similarity.shelf import Prints

_CLOSEST = 100


@dataclass(frozen=True, slots=True)
class Evidence:
    # The most similar pair comes first. Its passages are JSON, which takes far less memory.
    closest: list[tuple[Pair, str]]
    # The shares are in the order of the entries.
    house_shares: list[HouseShare]
    compared: int
    flagged: int


def examine_in_steps(
    entries: Prints, given: Given, authors: Sequence[Hashable]
) -> Generator[None, None, Evidence]:
    """Each flagged entry's closest pair is kept too, so that one large ring cannot crowd out the rest."""
    index = Index(entries, given)
    ranking = yield from index.rank_in_steps(authors)
    pairs = {pair for pair in islice(ranking, _CLOSEST) if pair.similarity}
    pairs.update(pair for pair in map(ranking.closest_to, range(len(entries))) if pair.is_flagged)
    closest, shares = [], []
    for pair in sorted(pairs, key=lambda pair: (-pair.similarity, pair)):
        closest.append((pair, json.dumps([asdict(passage) for passage in passages_of(index, pair)])))
        yield
    for entry in entries:
        shares.append(given.house_share(entry))
        yield
    return Evidence(closest, shares, ranking.compared, ranking.flagged)
