"""The terms that say at which tables a co-operative game is played."""

from collections.abc import Sequence
from dataclasses import dataclass

from engines.protocol import Table
from tournaments.formats.base import Format
from tournaments.play.fixtures import TermsError, check_tables


@dataclass(frozen=True, kw_only=True)
class AtTables(Format):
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

    def check(self) -> None:
        if self.tables and not self.game.is_coop:
            raise TermsError(f"{self.game.title} is a duel, so it has no tables to choose. Leave them out.")
        if self.tables and (self.table_sizes or self.variant):
            raise TermsError("The tables already say how many play, and the variant. Leave those two out.")
        for players, variant in self.tables_played:
            check_tables(self.game, [players], variant)
