"""`arena game calibrate` measures a game's house bots, and in co-op its tables, against its anchor."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from random import Random

from tournaments.formats.base import Draw, Format
from tournaments.formats.standings import Standings
from tournaments.play.deals import derive
from tournaments.play.fixtures import Fixture, table_id
from tournaments.play.results import Result
from tournaments.ratings import CENTRE, Estimate, fit
from tournaments.ratings.anchors import RatingPool

_STAGES = 10
# So many games need next to no prior, and the usual one would shorten the scale.
_PRIOR_SD = 3000.0


@dataclass(frozen=True, kw_only=True)
class CalibrationStandings(Standings):
    estimates: Mapping[int, Estimate] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Calibration(Format):
    """The first stage pairs everyone. Later stages pair neighbours in strength, whose games tell most."""

    kind = "calibration"
    title = "Calibration"
    plural = "Calibrations"
    has_stages = True

    # This maps each house bot's name to its number as a player.
    house: Mapping[str, int]
    # This many games are played for each bot and table.
    games: int

    @cached_property
    def pool(self) -> RatingPool:
        tables = dict.fromkeys(self.mode.difficulties(self.game.tables))
        return RatingPool(self.mode.lineups[0], {self.game.anchor: CENTRE}, tables)

    @property
    def _players(self) -> list[int]:
        return [*self.house.values(), *map(table_id, self.pool.tables)]

    @property
    def _pairings(self) -> list[tuple[int, int]]:
        bots, tables = self.house.values(), list(map(table_id, self.pool.tables))
        return list(product(bots, tables)) or [
            (one, other) for one, other in product(bots, bots) if one < other
        ]

    @property
    def _turns(self) -> int:
        """In each stage, a player gets this many pairings."""
        return math.ceil(self.games / _STAGES / self.mode.games_per_pairing)

    @property
    def _first_turns(self) -> int:
        return math.ceil(self._turns * len(self._players) / len(self._pairings))

    def most_matches(self, entrants: int) -> int:
        later = (_STAGES - 1) * self._turns * len(self._players)
        return (self._first_turns * len(self._pairings) + later) * self.mode.games_per_pairing

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        secret = derive(draw.secret, f"calibration {scheduled}")
        pairings = self._pairings * self._first_turns
        if scheduled:
            pairings = list(
                self._among_neighbours(self.standings(draw, list(results)).estimates, Random(secret))
            )
        for number, pairing in enumerate(pairings):
            yield from self.pool.fixtures(self.game, *pairing, self.house, derive(secret, str(number)))

    def _among_neighbours(self, estimates: Mapping[int, Estimate], rng: Random) -> Iterator[tuple[int, int]]:
        """Each player meets those just above and just below it, so that no gap in the scale is skipped."""

        def lead(player: int, pairing: tuple[int, int]) -> float:
            return sum(estimates[one].rating - estimates[player].rating for one in pairing)

        for player in self._players:
            own = sorted((one for one in self._pairings if player in one), key=lambda one: lead(player, one))
            below = sum(lead(player, one) < 0 for one in own)
            nearest, next_nearest = own[max(0, below - 1) : below + 1], own[max(0, below - 2) : below + 2]
            yield from rng.choices(nearest + next_nearest, k=self._turns)

    def standings(self, draw: Draw, results: Sequence[Result]) -> CalibrationStandings:
        anchor = self.house[self.game.anchor]
        return CalibrationStandings(
            estimates=fit(self.pool.as_fitted(results), self._players, anchor, _PRIOR_SD)
        )
