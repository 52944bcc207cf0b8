"""What round robins and comparisons share in co-op: the tables at which everyone gets the same deals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Self

from tournaments.formats.at_tables import AtTables
from tournaments.formats.base import Field
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture, coop_pair, self_play
from tournaments.play.results import Result

DEALS_PER_ROUND = 12


@dataclass(frozen=True, kw_only=True)
class SharedDeals(AtTables):
    """With `tables`, a deal is played in self-play alone. Without, also with the house partner."""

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
