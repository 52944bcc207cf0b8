"""What people call a co-operative game's tables. `2:1` is two players with a limit of one.

A variant can take the limit's place, as in `3:hard`, and `3` alone is the standard game.
"""

from collections.abc import Iterable

from bots.words import counted
from engines.protocol import GameInfo, Table
from tournaments.play.fixtures import SettingsError, require_tables


def find_table(game: GameInfo, players: int, limit: int | None = None, variant: str = "") -> Table:
    require_tables(game, [players], variant)
    if limit is None:
        return Table(players, variant)
    found = {known: table for table, known in game.limits.items() if table.players == players}
    if not found:
        raise SettingsError(f"{game.title} has no limit that sets the difficulty. Leave the limit out.")
    if limit not in found:
        raise SettingsError(
            f"A game for {players} players has {min(found)} to {max(found)} {game.limited}s, not {limit}."
        )
    if variant not in ("", found[limit].variant):
        raise SettingsError(f"Give either the number of {game.limited}s or the variant, but not both.")
    return found[limit]


def find_tables(game: GameInfo, pairs: Iterable[tuple[int, int | str]]) -> list[Table]:
    return [
        find_table(game, players, limit)
        if isinstance(limit, int)
        else find_table(game, players, variant=limit)
        for players, limit in pairs
    ]


def parse_table(game: GameInfo, text: str) -> Table:
    players, _, limit = (part.strip() for part in text[:40].partition(":"))
    if not players.isdecimal():
        raise SettingsError(
            f"{text[:40]!r} is not a difficulty. Write one like {table_code(game, game.tables[-1])}, "
            f"which means {table_title(game, game.tables[-1])}."
        )
    return find_tables(game, [(int(players), int(limit) if limit.isdecimal() else limit)])[0]


def table_pair(game: GameInfo, table: Table) -> tuple[int, int | str]:
    """Returns the table in the form that `find_tables` takes."""
    return table.players, game.limits.get(table, table.variant)


def table_code(game: GameInfo, table: Table) -> str:
    """Returns the table in the form that `parse_table` takes."""
    return ":".join(map(str, table_pair(game, table))).rstrip(":")


def table_title(game: GameInfo, table: Table) -> str:
    return ", ".join(filter(None, [f"{table.players} players", limit_title(game, table)]))


def limit_title(game: GameInfo, table: Table) -> str:
    limit = game.limits.get(table)
    return counted(limit, game.limited) if limit else table.variant
