"""The terms that say at which tables a co-operative game is played."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from engines.protocol import Table
from tournaments.formats.base import Format
from tournaments.play.fixtures import SettingsError, require_tables
from tournaments.ratings.anchors import pools_of

# In a round of a round robin or a gauntlet, every entrant plays this many.
DEALS_PER_ROUND = 12


@dataclass(frozen=True, kw_only=True)
class AtTables(Format):
    # Whether the field decides the tables where none are named. Good bots always win the standard ones.
    suits_its_field: ClassVar[bool] = True

    tables: Sequence[Table] = ()
    # Without `tables`, the variant is played at these sizes, or at the game's.
    table_sizes: Sequence[int] = ()

    def __post_init__(self) -> None:
        # Stored tables are plain lists.
        object.__setattr__(self, "tables", tuple(dict.fromkeys(Table(*table) for table in self.tables)))

    @property
    def tables_played(self) -> Sequence[Table]:
        sizes = sorted(set(self.table_sizes)) or self.game.table_sizes
        return self.tables or [Table(players, self.variant) for players in sizes]

    @property
    def names_tables(self) -> bool:
        return bool(self.tables or self.table_sizes or self.variant)

    @property
    def awaits_tables(self) -> bool:
        return self.game.is_coop and self.suits_its_field and not self.names_tables

    def suited_to(self, ratings: Collection[float]) -> Self:
        return (
            replace(self, tables=pools_of(self.game)[0].tables_for(ratings)) if self.awaits_tables else self
        )

    def check(self) -> None:
        if self.tables and not self.game.is_coop:
            raise SettingsError(
                f"{self.game.title} is a duel, so it has no tables to choose. Leave them out."
            )
        if self.tables and (self.table_sizes or self.variant):
            raise SettingsError("The tables already say how many play, and the variant. Leave those two out.")
        for players, variant in self.tables_played:
            require_tables(self.game, [players], variant)
