"""A set number of matches between the same players, which is what `arena play` runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from tournaments.formats.base import Draw, Format
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Result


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
    # If positions are given, the matches cycle through them in place of new deals.
    starts: Sequence[Start] = ()

    def validate(self) -> None:
        """The table depends on how many bots are named, so the caller checks it."""

    def most_matches(self, entrants: int) -> int:
        return self.matches

    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        dealer = self.dealer(draw)
        for number in range(scheduled, self.matches):
            if self.starts:
                yield self._from_start(draw, number)
            else:
                yield self.mode.friendly_fixture(dealer, draw.entrants, number)

    def _from_start(self, draw: Draw, number: int) -> Fixture:
        """Duellists play a position from both sides. A team's bots take its seats in turn."""
        deal, turned = divmod(number, self.mode.entrants_per_match)
        position, players = self.starts[deal % len(self.starts)]
        seats = tuple(islice(cycle(draw.entrants), turned, turned + players))
        return Fixture(seats, draw.secret, f"position {deal}", self.mode.lineups[0], position=position)

    def standings(self, draw: Draw, results: Sequence[Result]) -> Standings:
        players = sorted(set(draw.entrants))
        return rank(self.game, self.mode.credited_to_all(results, players), players)
