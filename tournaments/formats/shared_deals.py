"""What round robins and comparisons share in co-op: the tables at which everyone gets the same deals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Self

from engines.protocol import Table
from tournaments.formats.base import Field, Format
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture, TermsError, check_tables, coop_pair, self_play
from tournaments.play.results import Result

DEALS_PER_ROUND = 12


@dataclass(frozen=True, kw_only=True)
class SharedDeals(Format):
    # With these, a deal is played in self-play alone.
    tables: Sequence[Table] = ()
    # Without, it is played at one of these sizes, or of the game's, and then again with the house partner.
    table_sizes: Sequence[int] = ()

    def __post_init__(self) -> None:
        # Stored tables are plain lists.
        object.__setattr__(self, "tables", tuple(dict.fromkeys(Table(*table) for table in self.tables)))

    @property
    def tables_played(self) -> Sequence[Table]:
        sizes = sorted(set(self.table_sizes)) or self.game.table_sizes
        return self.tables or [Table(players, self.variant) for players in sizes]

    @property
    def matches_per_deal(self) -> int:
        """For one entrant."""
        return 1 if self.tables else 2

    def by_self_play(self) -> Self:
        return (
            replace(self, tables=self.tables_played, table_sizes=(), variant="")
            if self.game.is_coop
            else self
        )

    def check(self) -> None:
        if self.tables and not self.game.is_coop:
            raise TermsError(f"{self.game.title} is a duel, so it has no tables to choose. Leave them out.")
        if self.tables and (self.table_sizes or self.variant):
            raise TermsError("The tables already say how many play, and the variant. Leave those two out.")
        for players, variant in self.tables_played:
            check_tables(self.game, [players], variant)

    def standings(self, field: Field, results: Sequence[Result]) -> Standings:
        return rank(self.game, results, field.remaining, with_partner=not self.tables)

    def _deals(self, field: Field, number: int) -> Iterator[Fixture]:
        """Those of one round."""
        if self.tables:
            # Counted on through the rounds, so that each table gets its share.
            for serial in range(number * DEALS_PER_ROUND, (number + 1) * DEALS_PER_ROUND):
                table = self.tables[serial % len(self.tables)]
                for entrant in field.entrants:
                    yield self_play(entrant, table, field.secret, f"deal {serial}")
            return
        deals = ((players, serial) for serial in count() for players, _ in self.tables_played)
        for players, serial in islice(deals, DEALS_PER_ROUND):
            label, lead_seat = f"{number} {players} {serial}", (serial + number) % players
            for entrant in field.entrants:
                for fixture in coop_pair(entrant, field.partner, players, lead_seat, field.secret, label):
                    yield fixture._replace(variant=self.variant)
