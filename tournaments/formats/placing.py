"""`arena place` has one bot play against the anchors until its rating is known."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from engines.protocol import Table
from tournaments.formats.base import Draw, Format
from tournaments.formats.standings import Standings
from tournaments.play.deals import derive
from tournaments.play.fixtures import Fixture, table_id
from tournaments.play.results import Result
from tournaments.ratings import UNKNOWN, Estimate, matchmaking
from tournaments.ratings.anchors import RatingPool
from tournaments.ratings.matchmaking import Contender
from tournaments.ratings.win_rates import WinRate, win_rate

_FEWEST_PAIRINGS = 5


@dataclass(frozen=True, kw_only=True)
class PlacingStandings(Standings):
    estimate: Estimate = UNKNOWN
    is_below_scale: bool = False
    # In co-op, the entrant has a record at each table that it played. The easiest table comes first.
    records: Mapping[Table, WinRate] = field(default_factory=dict)

    @property
    def is_decided(self) -> bool:
        is_hopeless = self.is_below_scale and self.estimate.games >= matchmaking.BELOW_SCALE_GAMES
        return is_hopeless or self.estimate.reach <= matchmaking.NARROW

    @property
    def remark(self) -> str:
        return f"{self.estimate.rating:.0f} ± {self.estimate.reach:.0f}"


@dataclass(frozen=True, kw_only=True)
class Placing(Format):
    """If the tables were never measured, the game's anchor bot plays every deal too, as a control."""

    kind = "placement"
    title = "Placement"
    plural = "Placements"
    stops_early = True
    standings_type = PlacingStandings

    pool: RatingPool
    # This maps each house bot's name to its number as a player.
    house: Mapping[str, int]
    # The entrant plays at most this many games.
    games: int

    @property
    def matches_per_step(self) -> int:
        return self.mode.games_per_pairing * (1 + self._has_control)

    @property
    def _has_control(self) -> bool:
        return None in self.pool.tables.values()

    def most_matches(self, entrants: int) -> int:
        return self.games * (1 + self._has_control)

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        """Returns one batch of fixtures. Batches grow as the estimate steadies."""
        (entrant,), played = draw.entrants, list(results)
        if len(played) < scheduled:
            return iter(())
        found, opponents = self._rate(entrant, played)
        secret = derive(draw.secret, f"{self.pool.lineup} {scheduled}")
        count = max(_FEWEST_PAIRINGS, found.games // (2 * self.mode.games_per_pairing))
        chosen = matchmaking.placement(Contender(entrant, found), opponents, count, Random(secret))
        players = [entrant, self.house[self.game.anchor]] if self._has_control else [entrant]
        fixtures = (
            fixture
            for turn, other in enumerate(chosen)
            for same_deal in zip(
                *(
                    self.pool.fixtures(self.game, one, other, self.house, derive(secret, str(turn)))
                    for one in players
                ),
                strict=True,
            )
            for fixture in same_deal
        )
        return islice(fixtures, self.most_matches(1) - scheduled)

    def standings(self, draw: Draw, results: Sequence[Result]) -> PlacingStandings:
        found, opponents = self._rate(draw.entrants[0], results)
        is_below = matchmaking.is_below_scale(found, matchmaking.lowest_anchor(opponents))
        records = dict(self._records(draw.entrants[0], results, opponents))
        return PlacingStandings(estimate=found, is_below_scale=is_below, records=records)

    def _records(
        self, entrant: int, results: Sequence[Result], opponents: Sequence[Contender]
    ) -> Iterator[tuple[Table, WinRate]]:
        own = [result for result in results if result.first == entrant]
        ratings = {other.player: other.estimate.rating for other in opponents}
        for table in sorted(self.pool.tables, key=lambda table: ratings[table_id(table)]):
            if wins := [one.points == 1 for one in own if Table(one.players, one.variant) == table]:
                yield table, win_rate(len(wins), sum(wins))

    def _rate(self, entrant: int, results: Sequence[Result]) -> tuple[Estimate, list[Contender]]:
        fitted = self.pool.fit(results, [entrant], self.house)
        opponents = list(map(table_id, self.pool.tables)) or list(self.pool.anchors(self.house))
        is_table = bool(self.pool.tables)
        return fitted[entrant], [Contender(one, fitted[one], is_table=is_table) for one in opponents]
