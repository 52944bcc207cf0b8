"""These settings say at which tables a game is played. Users know a co-op table as a difficulty."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from engines.protocol import Table
from tournaments.formats.base import Format
from tournaments.formats.settings import setting
from tournaments.modes import mode_of
from tournaments.play.fixtures import SettingsError, require_tables
from tournaments.ratings.anchors import pools_of


@dataclass(frozen=True, kw_only=True)
class AtTables(Format):
    # If no tables are named, the entrants' ratings choose them, since good bots always win the standard ones.
    suits_its_field: ClassVar[bool] = True

    tables: Sequence[Table] = setting((), "difficulties")
    # Without `tables`, the variant is played at these table sizes, or else at those that the mode chooses.
    table_sizes: Sequence[int] = setting((), "numbers of players")

    def __post_init__(self) -> None:
        # Tables that were stored as JSON come back as plain lists.
        object.__setattr__(self, "tables", tuple(dict.fromkeys(Table(*table) for table in self.tables)))
        object.__setattr__(self, "table_sizes", tuple(sorted(set(self.table_sizes))))

    @property
    def tables_played(self) -> Sequence[Table]:
        sizes = self.table_sizes or mode_of(self.game).usual_sizes(self.game)
        return self.tables or [Table(players, self.variant) for players in sizes]

    @property
    def names_tables(self) -> bool:
        return bool(self.tables or self.table_sizes or self.variant)

    @property
    def awaits_tables(self) -> bool:
        return bool(self.difficulties) and self.suits_its_field and not self.names_tables

    def suited_to(self, ratings: Collection[float]) -> Self:
        return (
            replace(self, tables=pools_of(self.game)[0].tables_for(ratings)) if self.awaits_tables else self
        )

    def validate(self) -> None:
        if self.tables and not self.difficulties:
            raise SettingsError(
                f"{self.game.title} is not a co-op game, so it has no difficulties to choose. Leave them out."
            )
        if self.tables and (self.table_sizes or self.variant):
            raise SettingsError(
                "A difficulty already sets the number of players and the variant. "
                "Give either difficulties, or players and a variant."
            )
        if self.mode.has_many_rivals and len(self.table_sizes) > 1:
            raise SettingsError(
                "All games of a free-for-all have the same number of players. Give one number."
            )
        for players, variant in self.tables_played:
            require_tables(self.game, [players], variant)
