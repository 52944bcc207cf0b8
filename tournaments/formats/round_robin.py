"""Everyone plays everyone. In co-op, everyone plays the same deals with copies of itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from engines.protocol import Table
from tournaments.formats.at_tables import DEALS_PER_ROUND, AtTables
from tournaments.formats.base import Draw
from tournaments.formats.gauntlet import Gauntlet
from tournaments.play.fixtures import Fixture, duel_pair, seating, self_play
from tournaments.play.results import Lineup, Result

CROSS_DEALS_PER_ROUND = 4
LARGEST_CROSS_PLAY_FIELD = 8


@dataclass(frozen=True, kw_only=True)
class RoundRobin(AtTables):
    """Its deals depend on the entrants' places in the field, and not on who they are."""

    kind = "round_robin"
    title = "Round Robin"
    plural = "Round robins"
    is_official = True
    is_rated = True

    rounds: int = 1
    # None for the default: in small fields only.
    cross_play: bool | None = None

    def most_matches(self, entrants: int) -> int:
        pairs = entrants * (entrants - 1) // 2
        if not self.game.is_coop:
            return self.rounds * pairs * 2
        cross = pairs * CROSS_DEALS_PER_ROUND * self._has_cross_play(entrants)
        return self.rounds * (entrants * DEALS_PER_ROUND + cross)

    def for_latecomer(self, field: Draw) -> Gauntlet:
        partners = [field.partner] if field.partner else []
        return Gauntlet(
            game=self.game,
            variant=self.variant,
            openings=self.openings,
            tables=self.tables,
            table_sizes=self.table_sizes,
            rounds=self.rounds,
            against=partners if self.game.is_coop else field.remaining,
        )

    def next_fixtures(self, field: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        play_round = self._coop_round if self.game.is_coop else self._duel_round
        # Rounds are of one length, so those that are past need not be made again.
        past, skipped = divmod(scheduled, self.most_matches(len(field.entrants)) // self.rounds or 1)
        fixtures = (fixture for number in range(past, self.rounds) for fixture in play_round(field, number))
        for fixture in islice(fixtures, skipped, None):
            yield fixture._replace(with_opening=self.openings)

    def _duel_round(self, field: Draw, number: int) -> Iterator[Fixture]:
        for one, other in _circle(len(field.entrants)):
            label, repeats = f"{number} {one} {other}", "" if self.openings else f"{one} {other}"
            pair = duel_pair(field.entrants[one], field.entrants[other], field.secret, label, repeats)
            yield from (fixture._replace(variant=self.variant) for fixture in pair)

    def _coop_round(self, field: Draw, number: int) -> Iterator[Fixture]:
        tables = self.tables_played
        # Counted on through the rounds, so that each table gets its share.
        for serial in range(number * DEALS_PER_ROUND, (number + 1) * DEALS_PER_ROUND):
            for entrant in field.entrants:
                yield self_play(entrant, tables[serial % len(tables)], field.secret, f"deal {serial}")
        variants = self._cross_play_variants
        for serial in range(CROSS_DEALS_PER_ROUND if self._has_cross_play(len(field.entrants)) else 0):
            label, lead_seat, variant = (
                f"{number} 2 {serial}",
                serial % 2,
                variants[serial // 2 % len(variants)],
            )
            for one, other in combinations(field.entrants, 2):
                seats = seating(one, other, 2, lead_seat)
                yield Fixture(seats, field.secret, label, Lineup.CROSS, lead_seat, variant)

    @property
    def _cross_play_variants(self) -> list[str]:
        """Of its own tables for two, if it has any."""
        return [variant for players, variant in self.tables if players == 2] or [self.variant]

    def _has_cross_play(self, entrants: int) -> bool:
        wanted = entrants <= LARGEST_CROSS_PLAY_FIELD if self.cross_play is None else self.cross_play
        return wanted and Table(2, self._cross_play_variants[0]) in self.game.tables


def _circle(size: int) -> Iterator[tuple[int, int]]:
    """Every pair once, in an order that keeps the numbers of matches level all along."""
    ring = size - 1 + size % 2
    for turn in range(ring):
        if ring < size:
            yield turn, ring
        for step in range(1, ring // 2 + 1):
            one, other = sorted([(turn + step) % ring, (turn - step) % ring])
            yield one, other
