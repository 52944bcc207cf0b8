"""The rows of a tournament's standings, as far as all modes share them. Field names are public JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

# Each player has a merit. The highest merit comes first, and equal merits share a rank.
Merits = Mapping[int, tuple[float, ...]]


@dataclass(frozen=True, kw_only=True)
class Row:
    """Each mode adds its own figures to this row."""

    player: int
    rank: int
    games: int
    faults: int
    rating: float
    low: float
    high: float
    # This is the chance that the bot is stronger than the next. The last row and release 0.1's have none.
    better_than_next: float | None = None


class Ranking(NamedTuple):
    """The order of the entrants, for a format in which points do not decide it."""

    merits: Merits
    ratings: "Ratings | None" = None


def in_rank_order(merits: Merits, ratings: "Ratings", faults: Mapping[int | None, int]) -> Iterator[Row]:
    """Players with equal merits share a rank, as in 1, 2, 2, 4, and keep their order."""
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
