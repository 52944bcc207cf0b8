"""A set number of matches between the same players, as `arena play` gives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from tournaments.formats.base import Draw, Format
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Lineup, Result


class Start(NamedTuple):
    position: str
    players: int


@dataclass(frozen=True, kw_only=True)
class Friendly(Format):
    """Two duellists change seats. In co-op each entrant is a seat, so one player may enter several times."""

    kind = "friendly"
    title = "Friendly"
    plural = "Friendlies"

    matches: int = 2
    # To begin at, in turn and over again, in place of new deals.
    starts: Sequence[Start] = ()

    def check(self) -> None:
        """A team's variant depends on its size, which the caller checks."""
        if not self.game.is_coop:
            super().check()

    def most_matches(self, entrants: int) -> int:
        return self.matches

    def next_fixtures(self, field: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        if self.starts:
            return (self._from_start(field, number) for number in range(scheduled, self.matches))
        if self.game.is_coop:
            table = Fixture(
                tuple(field.entrants), field.secret, "", Lineup.SELF, 0, self.variant, self.openings
            )
            return (table._replace(label=f"team {number}") for number in range(scheduled, self.matches))
        schedule = RoundRobin(
            game=self.game, variant=self.variant, openings=self.openings, rounds=self.matches
        )
        return islice(schedule.next_fixtures(field, results, scheduled), self.matches - scheduled)

    def _from_start(self, field: Draw, number: int) -> Fixture:
        """Duellists play it from both sides, and a team takes as many seats as it has, in turn."""
        deal, turned = (number, 0) if self.game.is_coop else divmod(number, 2)
        position, players = self.starts[deal % len(self.starts)]
        seats = tuple(islice(cycle(field.entrants), turned, turned + players))
        lineup = Lineup.SELF if self.game.is_coop else Lineup.DUEL
        return Fixture(seats, field.secret, f"position {deal}", lineup, position=position)

    def standings(self, field: Draw, results: Sequence[Result]) -> Standings:
        players = sorted(set(field.entrants))
        if self.game.is_coop:
            # Players who always share a table cannot be told apart, so each gets the team's results.
            results = [result._replace(first=one, second=one) for result in results for one in players]
        return rank(self.game, results, players)
