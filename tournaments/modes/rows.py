"""The rows of a tournament's standings, as far as all modes share them. Field names are public JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

# By player. The highest comes first, and equals share a rank.
Merits = Mapping[int, tuple[float, ...]]


@dataclass(frozen=True, kw_only=True)
class Row:
    """Each mode adds its own figures."""

    player: int
    rank: int
    games: int
    faults: int
    rating: float
    low: float
    high: float
    # The chance that this bot is stronger than the one below. The last row has none, nor has release 0.1.
    better_than_next: float | None = None


class Ranking(NamedTuple):
    """A format in which points do not decide gives the order itself."""

    merits: Merits
    ratings: "Ratings | None" = None


def in_rank_order(merits: Merits, ratings: "Ratings", faults: Mapping[int | None, int]) -> Iterator[Row]:
    """Equals share a rank, as in 1, 2, 2, 4, and keep their order."""
    order = sorted(merits, key=merits.__getitem__, reverse=True)
    ranks: dict[tuple[float, ...], int] = {}
    for place, (player, chance) in enumerate(zip(order, ratings.better_than_next(order), strict=True), 1):
        found = ratings[player]
        yield Row(
            player=player,
            rank=ranks.setdefault(merits[player], place),
            games=found.games,
            faults=faults[player],
            rating=found.rating,
            low=found.low,
            high=found.high,
            better_than_next=chance,
        )
