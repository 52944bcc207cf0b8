"""Anchors are house bots and co-op tables whose ratings were measured once, and are the same everywhere."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import median
from typing import TYPE_CHECKING, Any, Self, TypeVar

from bots.house import house_folder
from engines.protocol import GameInfo, Table
from engines.registry import find_game
from tournaments import ratings
from tournaments.modes import BY_LINEUP, mode_of
from tournaments.play.fixtures import Dealer, Fixture, table_id
from tournaments.play.results import Lineup, Result
from tournaments.ratings import CENTRE

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

# `greedy@1` names an earlier version of a house bot. Its rating is the same, since its play never changes.
EARLIER = "@"
_FEWEST_TABLES = 3
_HIGHEST_RATING = 10_000

T = TypeVar("T")


def _rating(value: float) -> float:
    if not abs(value) < _HIGHEST_RATING:
        raise ValueError(f"{value} is not a rating.")
    return float(value)


@dataclass(frozen=True, slots=True)
class RatingPool:
    """One kind of match with a rating of its own: duels, free-for-alls, self-play, or play with strangers."""

    lineup: Lineup
    # These are the house bots' fixed ratings, by name.
    bots: Mapping[str, float]
    # The ladder plays these tables. A table that was never measured has None, and is fitted as a bot is.
    tables: Mapping[Table, float | None] = field(default_factory=dict)

    @classmethod
    def from_json(cls, lineup: str, anchored: Mapping[str, Any]) -> Self:
        tables = {
            Table(int(players), str(variant)): None if rating is None else _rating(rating)
            for players, variant, rating in anchored.get("tables", ())
        }
        return cls(
            Lineup(lineup), {name: _rating(rating) for name, rating in anchored["bots"].items()}, tables
        )

    def as_json(self) -> dict[str, object]:
        return {
            "bots": dict(self.bots),
            "tables": [[*table, rating] for table, rating in self.tables.items()],
        }

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(self, bots=self._anchored_among(names))

    def _anchored_among(self, house: Mapping[str, T]) -> dict[T, float]:
        bots = ((name.partition(EARLIER)[0], player) for name, player in house.items())
        return {player: self.bots[name] for name, player in bots if name in self.bots}

    @property
    def anchored_tables(self) -> dict[Table, float]:
        return {table: rating for table, rating in self.tables.items() if rating is not None}

    def tables_for(self, field: Collection[float]) -> list[Table]:
        """Returns the tables that tell bots of these ratings (or of any) apart, the easiest first."""
        anchored = self.anchored_tables
        if not anchored:
            return [table for table in self.tables if not table.variant]
        known = sorted(field or [CENTRE, max(self.bots.values())])
        # The middle of the ratings' range counts too, so that no one falls between two tables.
        wanted = [known[0], median(known), known[-1], (known[0] + known[-1]) / 2]
        chosen = {min(anchored, key=lambda table: abs(anchored[table] - rating)) for rating in wanted}
        # One table alone would reward a bot that is made for it.
        others = sorted(
            anchored.keys() - chosen, key=lambda table: (abs(anchored[table] - wanted[-1]), table)
        )
        return sorted([*chosen, *others[: max(0, _FEWEST_TABLES - len(chosen))]], key=anchored.__getitem__)

    def anchors(self, players: Mapping[str, int]) -> dict[int, float]:
        """Returns the fixed ratings by player, given the house bots' numbers as players."""
        tables = {table_id(table): rating for table, rating in self.anchored_tables.items()}
        return self._anchored_among(players) | tables

    def fixtures(
        self, game: GameInfo, one: int, other: int, house: Mapping[str, int], secret: str
    ) -> list[Fixture]:
        """Returns the matches of a pairing. In co-op, `other` is a table."""
        dealer = Dealer(secret, list(self.tables)) if self.tables else Dealer(secret)
        present = {name: player for name, player in house.items() if EARLIER not in name}
        return mode_of(game).rated_pairing(dealer, self.lineup, one, other, present)

    def as_fitted(self, results: Iterable[Result]) -> Iterable[Result]:
        """Picks this pool's matches, and restates them for the fit."""
        return BY_LINEUP[self.lineup].as_fitted(one for one in results if one.lineup == self.lineup)

    def fit(self, results: Iterable[Result], players: Iterable[int], house: Mapping[str, int]) -> "Ratings":
        """Rates `players`, the pool's tables, and everyone in the pool's matches among `results`."""
        listed = [*players, *map(table_id, self.tables)]
        return ratings.fit(self.as_fitted(results), listed, anchors=self.anchors(house))


def pools_of(game: GameInfo) -> list[RatingPool]:
    """The pool that ranks bots comes first. A game that was never measured fixes only its anchor bot."""
    if game.is_installed and (measured := _measured(game.name)):
        return measured
    mode = mode_of(game)
    return [RatingPool(mode.lineups[0], {game.anchor: CENTRE}, dict.fromkeys(mode.difficulties(game.tables)))]


@cache
def _measured(game: str) -> list[RatingPool]:
    path = house_folder(game) / find_game(game).ratings_file
    pools = json.loads(path.read_bytes())["tracks"] if path.is_file() else {}
    return [RatingPool.from_json(lineup, anchored) for lineup, anchored in pools.items()]
