"""A set number of matches between the same players, which is what `arena play` runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tournaments.formats.base import Draw, Format
from tournaments.formats.standings import Standings, rank
from tournaments.modes import mode_of
from tournaments.play.fixtures import Fixture
from tournaments.play.results import Result


class Start(NamedTuple):
    position: str
    players: int


@dataclass(frozen=True, kw_only=True)
class Friendly(Format):
    """Rivals change seats on each deal. Where an entrant is a seat, one player may enter several times."""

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
        """Rivals play a position from every side. Bots that are fewer than its seats take them in turn."""
        deal, turned = divmod(number, mode_of(self.game, len(draw.entrants)).games_per_deal)
        position, players = self.starts[deal % len(self.starts)]
        sides = self.game.sides if players == len(self.game.sides) else range(players)
        seats = tuple(draw.entrants[(side + turned) % len(draw.entrants)] for side in sides)
        return Fixture(seats, draw.secret, f"position {deal}", self.mode.lineups[0], position=position)

    def standings(self, draw: Draw, results: Sequence[Result]) -> Standings:
        players = sorted(set(draw.entrants))
        return rank(self.game, self.mode.credited_to_all(results, players), players)
