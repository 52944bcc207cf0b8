"""A set number of matches between the same players, as `arena play` gives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tournaments.formats.base import Field, Format
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Lineup, Result


@dataclass(frozen=True, kw_only=True)
class Friendly(Format):
    """Two duellists change seats. In co-op each entrant is a seat, so one player may enter several times."""

    kind = "friendly"
    title = "Friendly"
    plural = "Friendlies"

    matches: int = 2

    def check(self) -> None:
        """A team's variant depends on its size, which the caller checks."""
        if not self.game.is_coop:
            super().check()

    def most_matches(self, entrants: int) -> int:
        return self.matches

    def next_fixtures(self, field: Field, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        if self.game.is_coop:
            table = Fixture(
                tuple(field.entrants), field.secret, "", Lineup.SELF, 0, self.variant, self.openings
            )
            return (table._replace(label=f"team {number}") for number in range(scheduled, self.matches))
        schedule = RoundRobin(
            game=self.game, variant=self.variant, openings=self.openings, rounds=self.matches
        )
        return islice(schedule.next_fixtures(field, results, scheduled), self.matches - scheduled)

    def standings(self, field: Field, results: Sequence[Result]) -> Standings:
        players = sorted(set(field.entrants))
        if self.game.is_coop:
            # Players who always share a table cannot be told apart, so each gets the team's results.
            results = [result._replace(first=one, second=one) for result in results for one in players]
        return rank(self.game, results, players)
