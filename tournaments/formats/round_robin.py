"""Everyone plays everyone. In co-op, everyone plays the same deals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, islice

from tournaments.formats.base import Field, Format
from tournaments.play.fixtures import Fixture, check_tables, coop_pair, duel_pair, seating
from tournaments.play.results import Lineup, Result

DEALS_PER_ROUND = 12
CROSS_DEALS_PER_ROUND = 4
LARGEST_CROSS_PLAY_FIELD = 8


@dataclass(frozen=True, kw_only=True)
class RoundRobin(Format):
    """Its deals depend on the entrants' places in the field, and not on who they are."""

    kind = "round_robin"
    title = "Round Robin"
    plural = "Round robins"
    is_official = True

    rounds: int = 1
    # Empty for all of the game's.
    table_sizes: Sequence[int] = ()
    # None for the default: in small fields only.
    cross_play: bool | None = None

    def check(self) -> None:
        check_tables(self.game, self.table_sizes, self.variant)

    def most_matches(self, entrants: int) -> int:
        pairs = entrants * (entrants - 1) // 2
        if not self.game.is_coop:
            return self.rounds * pairs * 2
        cross = pairs * CROSS_DEALS_PER_ROUND * self._has_cross_play(entrants)
        return self.rounds * (entrants * DEALS_PER_ROUND * 2 + cross)

    def next_fixtures(self, field: Field, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        play_round = self._coop_round if self.game.is_coop else self._duel_round
        # Rounds are of one length, so those that are past need not be made again.
        past, skipped = divmod(scheduled, self.most_matches(len(field.entrants)) // self.rounds or 1)
        fixtures = (fixture for number in range(past, self.rounds) for fixture in play_round(field, number))
        for fixture in islice(fixtures, skipped, None):
            yield fixture._replace(variant=self.variant, with_opening=self.openings)

    def _duel_round(self, field: Field, number: int) -> Iterator[Fixture]:
        for one, other in _circle(len(field.entrants)):
            label, repeats = f"{number} {one} {other}", "" if self.openings else f"{one} {other}"
            yield from duel_pair(field.entrants[one], field.entrants[other], field.secret, label, repeats)

    def _coop_round(self, field: Field, number: int) -> Iterator[Fixture]:
        sizes = sorted(set(self.table_sizes)) or self.game.table_sizes
        deals = ((players, serial) for serial in count() for players in sizes)
        for players, serial in islice(deals, DEALS_PER_ROUND):
            label, lead_seat = f"{number} {players} {serial}", (serial + number) % players
            for entrant in field.entrants:
                yield from coop_pair(entrant, field.partner, players, lead_seat, field.secret, label)
        for serial in range(CROSS_DEALS_PER_ROUND if self._has_cross_play(len(field.entrants)) else 0):
            for one, other in combinations(field.entrants, 2):
                seats = seating(one, other, 2, serial % 2)
                yield Fixture(seats, field.secret, f"{number} 2 {serial}", Lineup.CROSS, serial % 2)

    def _has_cross_play(self, entrants: int) -> bool:
        wanted = entrants <= LARGEST_CROSS_PLAY_FIELD if self.cross_play is None else self.cross_play
        return wanted and 2 in self.game.table_sizes


def _circle(size: int) -> Iterator[tuple[int, int]]:
    """Every pair once, in an order that keeps the numbers of matches level all along."""
    ring = size - 1 + size % 2
    for turn in range(ring):
        if ring < size:
            yield turn, ring
        for step in range(1, ring // 2 + 1):
            one, other = sorted([(turn + step) % ring, (turn - step) % ring])
            yield one, other
